/*
 * The model that a run goes on from, and how far each of its words may move.
 *
 * Left free, a word would end up where the new text alone puts it, and forget the old text. So it
 * has a plasticity p, the new text's share of all its uses, and moves in proportion to that:
 *
 * - Its input steps are scaled by the root of p, so that new words are trained among words that are
 *   nearly where they will end up.
 * - At the end it keeps the root of p of its change. Small steps alone would not do, because a
 *   frequent word takes enough of them to go anywhere, and other words move its n-grams.
 * - Its output row trains freely, for new words to learn from, and keeps p of its change.
 */
#ifndef SV_TRAIN_PARENT_H
#define SV_TRAIN_PARENT_H

#include "model/model.h"

#include <math.h>

/* Uses of a word, or of all the words that share a row. */
typedef struct sv_evidence {
    float old; /* times option oldWeight */
    float new;
} sv_evidence;

static inline float sv_plasticity(sv_evidence evidence)
{
    return evidence.old > 0 ? evidence.new / (evidence.old + evidence.new) : 1;
}

/* A run without a parent has one of these that is all zero, but for a scale of 1. */
typedef struct sv_parent {
    const sv_model *model; /* with plain vectors; only while the trainer is being set up */
    uint64_t checksum;     /* of its words' stored rows */
    uint32_t *old_ids;     /* by word; SV_NO_WORD for a new one */
    sv_evidence *evidence; /* by word */
    bool is_frozen;
    bool has_outputs;
    /* Whether its words' own rows mean what ours do. If not, they are solved for. */
    bool gives_own_rows;

    /* A word's vector in training is `scale` times the sum of the model's and `offset`. */
    float scale; /* Output rows are as much shorter. */
    float *offset;
    float *mean; /* of the old words' vectors */

    /* By word, as they were. Each but the first is absent where nothing needs it. */
    sv_rows vectors;
    sv_rows outputs;
    sv_rows refined_vectors;
    sv_rows refinement;
} sv_parent;

static inline bool sv_parent_has(const sv_parent *parent, size_t word)
{
    return parent->old_ids && parent->old_ids[word] != SV_NO_WORD;
}

/*
 * The evidence for a word's input rows. A frozen word's old evidence is infinite, so it cannot
 * move.
 */
static inline sv_evidence sv_parent_input_evidence(const sv_parent *parent, size_t word)
{
    return parent->is_frozen && sv_parent_has(parent, word) ? (sv_evidence){.old = INFINITY}
                                                            : parent->evidence[word];
}

/* The root of p, which scales both a word's input steps and the change that it keeps. */
static inline float sv_parent_input_share(const sv_parent *parent, size_t word)
{
    return sqrtf(sv_plasticity(sv_parent_input_evidence(parent, word)));
}

/*
 * `parent->model` must be set. `child` is the model to be trained, and `new_counts` has its words'
 * counts in the new text. Release the parent even if this fails.
 */
sv_status sv_parent_init(sv_parent *parent, const sv_model *child, const uint64_t *new_counts,
                         sv_error *error);

/*
 * For a run that refines. `served` is the model as it was given, of which `parent->model` is the
 * unrefined view. Keeps its refined vectors and its refinement, if it has them.
 */
sv_status sv_parent_keep_refined(sv_parent *parent, const sv_model *served, sv_error *error);
void sv_parent_release(sv_parent *parent);

/*
 * Where the parent's counts are only estimates, adds them to the child's. Otherwise the next run
 * would take the old words for rare ones, and let them move.
 */
sv_status sv_parent_pass_on_counts(const sv_parent *parent, sv_vocab *child, sv_error *error);

#endif
