/*
 * Merging what copies of the weights have learnt, here and on other ranks. The model's own rows
 * hold what was last agreed. A row of level n is merged every 2^n rounds, so that each sees about
 * as many uses between merges, and only if some copy has touched it.
 */
#ifndef SV_TRAIN_MERGER_H
#define SV_TRAIN_MERGER_H

#include "train/trainer.h"

enum {
    SV_LEVELS = 32
};

typedef struct sv_due_row {
    uint32_t row; /* The output rows are numbered on from the input rows. */
    float uses;   /* by one copy, between two merges */
} sv_due_row;

/* The changes that have gone into a sum. */
typedef struct sv_votes {
    uint32_t count;
    float squares; /* of their lengths */
} sv_votes;

typedef struct sv_merger {
    sv_due_row *rows; /* by rising level */
    size_t level_ends[SV_LEVELS];
    uint64_t cycle_rounds;

    /* In a cluster, the sums of the rows of a batch that this rank adds up: */
    float *sums;
    sv_votes *votes;
    sv_buffer merged;
} sv_merger;

sv_status sv_merger_create(sv_trainer *trainer, sv_error *error);
void sv_merger_destroy(sv_merger *merger);

typedef struct sv_merging {
    uint64_t rounds; /* into the cycle; 0 at its end, when every row is due */
    float settling_per_use;
} sv_merging;

/* Every thread calls the first, and takes its part. Only the calling thread calls the second. */
void sv_merge_here(const sv_trainer *trainer, sv_merging merging, uint32_t thread);
sv_status sv_merge_across_ranks(const sv_trainer *trainer, sv_merging merging, sv_error *error);

#endif
