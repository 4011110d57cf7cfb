/*
 * Which rows are due to be merged in which round of local SGD. A row of level n is merged every 2^n
 * rounds, so that all rows see about as many uses between merges. A cycle of rounds ends by merging
 * every row.
 */
#ifndef SV_TRAIN_SYNC_CADENCE_H
#define SV_TRAIN_SYNC_CADENCE_H

#include "base/arena.h"
#include "train/sync/sync.h"

enum {
    SV_LEVELS = 32
};

typedef struct sv_due_row {
    uint32_t table;
    uint32_t row;
    float uses; /* by one copy, between two merges */
} sv_due_row;

typedef struct sv_cadence {
    sv_due_row *rows; /* by rising level, so that those that are due are always the first */
    size_t level_ends[SV_LEVELS];
    uint64_t cycle_rounds;
} sv_cadence;

/* Check `memory->failed` afterwards. */
void sv_cadence_init(sv_cadence *cadence, const sv_sync_setup *setup, sv_arena *memory);

/* How many rows are due after so many rounds of a cycle. With 0, all of them. */
static inline size_t sv_cadence_due(const sv_cadence *cadence, uint64_t rounds)
{
    return cadence->level_ends[__builtin_ctzll(rounds | 1ULL << (SV_LEVELS - 1))];
}

#endif
