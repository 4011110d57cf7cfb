/* The model that a run goes on from, and which of the run's words it has. */
#ifndef SV_TRAIN_PARENT_H
#define SV_TRAIN_PARENT_H

#include "model/model.h"

/* Zero stands for training from nothing. */
typedef struct sv_parent {
    const sv_model *model; /* only while the trainer is being set up */
    uint64_t checksum;     /* of its words' stored rows */
    uint32_t *old_ids;     /* by word; SV_NO_WORD for a new one */
    /* Whether its words' own rows mean what ours do. If not, they are solved for. */
    bool gives_own_rows;
    sv_rows vectors; /* by word, as they were, where composing them again would round differently */
} sv_parent;

static inline bool sv_parent_has(const sv_parent *parent, size_t word)
{
    return parent->old_ids && parent->old_ids[word] != SV_NO_WORD;
}

sv_status sv_parent_init(sv_parent *parent, const sv_model *model, const sv_vocab *vocab,
                         sv_error *error);
void sv_parent_release(sv_parent *parent);

#endif
