/*
 * A worker's view of a matrix, in which the hottest rows are its own copies. They would otherwise
 * bounce between cores. What the copies learn is merged back after each range.
 */
#ifndef SV_TRAIN_REPLICA_H
#define SV_TRAIN_REPLICA_H

#include "model/rows.h"
#include "train/plan.h"

typedef struct sv_replica {
    float *shared;
    float *own; /* `count` rows from `first`, and after them the same as they were copied */
    const float *uses;
    size_t stride;
    uint32_t first;
    uint32_t count;
} sv_replica;

/*
 * `uses` gives each row's uses in an epoch. The hottest come first, or in a tree last. With NULL,
 * no row is copied.
 */
bool sv_replica_init(sv_replica *replica, float *matrix, size_t row_count, const float *uses,
                     bool is_tree, const sv_plan *plan);
void sv_replica_release(sv_replica *replica);

void sv_replica_refresh(sv_replica *replica, const sv_kernels *kernels);
void sv_replica_merge(sv_replica *replica, const sv_kernels *kernels, const sv_plan *plan,
                      sv_pace pace);

/* The one way in which training finds a row. */
static inline float *sv_replica_row(const sv_replica *replica, uint32_t row)
{
    float *const homes[] = {replica->shared, replica->own}; /* A branch would be a coin toss. */
    const uint32_t hot = row - replica->first < replica->count;
    return homes[hot] + (row - hot * replica->first) * replica->stride;
}

#endif
