/*
 * From a classifier's hidden layer to its most probable labels. The arithmetic follows fastText's
 * step for step, so that the probabilities agree with its own to the last digit.
 */
#ifndef SV_MODEL_LABEL_SCORER_H
#define SV_MODEL_LABEL_SCORER_H

#include "base/arena.h"
#include "model/tree.h"

/* Zero is empty. */
typedef struct sv_label_scorer {
    int64_t loss;
    size_t dim;
    size_t count;       /* of labels */
    float *weights;     /* under hs [node][dim]; otherwise [dim][count, made up to whole blocks] */
    uint32_t *children; /* under hs [node][2]: the places, as sv_tree has them, to left and right */
    sv_arena memory;
} sv_label_scorer;

/* The tree is read only under hs. Release the scorer's memory even if this fails. */
sv_status sv_label_scorer_make(sv_label_scorer *scorer, const sv_model *model, const sv_tree *tree,
                               sv_error *error);

/* The bytes of scratch that one thread needs. */
size_t sv_label_scorer_scratch_size(const sv_label_scorer *scorer);

/* Writes k matches, best first, and returns how many of them are labels that reach the threshold.
 */
size_t sv_label_scorer_rank(const sv_label_scorer *scorer, const float *hidden, size_t k,
                            float threshold, void *scratch, sv_match *best);

#endif
