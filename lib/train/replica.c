#include "train/replica.h"

#include "train/merge.h"

#include <string.h>

static uint32_t count_hot_rows(const float *uses, size_t row_count, bool is_tree,
                               const sv_plan *plan)
{
    /* Copying must cost less than it saves, and the copies must stay in the core's own cache. */
    enum {
        LEAST_USES_PER_RANGE = 3,
        MOST_BYTES = 256 << 10
    };
    const size_t most = sv_min(row_count, MOST_BYTES / (plan->stride * sizeof(float)));
    uint32_t count = 0;
    while (count < most && uses[is_tree ? row_count - 1 - count : count] * plan->range_share >=
                               LEAST_USES_PER_RANGE)
        count++;
    return count;
}

bool sv_replica_init(sv_replica *replica, float *matrix, size_t row_count, const float *uses,
                     bool is_tree, const sv_plan *plan)
{
    const bool contended = uses && plan->threads > 1 && plan->copies <= 1;
    const uint32_t count = contended ? count_hot_rows(uses, row_count, is_tree, plan) : 0;
    *replica = (sv_replica){
        .shared = matrix,
        .first = is_tree ? (uint32_t)row_count - count : 0,
        .own = sv_allocate_private(2 * (size_t)count, plan->stride * sizeof(float)),
        .uses = uses,
        .stride = plan->stride,
        .count = count,
    };
    return replica->own != NULL;
}

void sv_replica_release(sv_replica *replica)
{
    free(replica->own);
}

void sv_replica_refresh(sv_replica *replica, const sv_kernels *kernels)
{
    const size_t floats = replica->count * replica->stride;
    if (floats > 0)
        sv_copy_shared(kernels, replica->own, replica->shared + replica->first * replica->stride,
                       floats);
    memcpy(replica->own + floats, replica->own, floats * sizeof(float));
}

void sv_replica_merge(sv_replica *replica, const sv_kernels *kernels, const sv_plan *plan,
                      sv_pace pace)
{
    const float settling_per_use = pace.settling_per_use * plan->range_share;
    for (size_t row = 0; row < replica->count; row++) {
        const float *now = replica->own + row * replica->stride;
        const float *base = now + replica->count * replica->stride;
        float *shared = replica->shared + (replica->first + row) * replica->stride;
        float change[SV_MOST_DIM];
        sv_find_change(kernels, change, base, now, plan->width);
        const float share =
            sv_merge_share(kernels, change, base, shared,
                           settling_per_use * replica->uses[replica->first + row], plan->width);
        kernels->add_to_rows(&shared, &share, 1, change, plan->width);
    }
}
