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
    size_t count; /* of labels */
    /*
     * [node][dim] for the hierarchical softmax, and otherwise [dim][labels, padded to whole blocks]
     */
    float *weights;
    /* [node][2] for the hierarchical softmax: the left and right children, as places in sv_tree */
    uint32_t *children;
    sv_arena memory;
} sv_label_scorer;

/* Only the hierarchical softmax uses `tree`. Release the scorer's memory even if this fails. */
sv_status sv_label_scorer_make(sv_label_scorer *scorer, const sv_model *model, const sv_tree *tree,
                               sv_error *error);

/* The bytes of scratch that one thread needs. */
size_t sv_label_scorer_scratch_size(const sv_label_scorer *scorer);

/* Writes k matches, best first. Returns how many are labels that reach the threshold. */
size_t sv_label_scorer_rank(const sv_label_scorer *scorer, const float *hidden, size_t k,
                            float threshold, void *scratch, sv_match *best);

#endif
