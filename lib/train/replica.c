#include "train/replica.h"

#include <string.h>

static uint32_t count_hot_rows(const float *uses, size_t row_count, const sv_plan *plan,
                               uint64_t epochs)
{
    const size_t most = sv_min(row_count, sv_knob("HOTMAX", 256 << 10) / (plan->stride * sizeof(float)));
    /* Copying must cost less than it saves. */
    const double worth_copying = sv_knob("HOT", 3) * (double)plan->range_count;
    /* Merging averages, so one thread's part of the uses must be enough to learn the row. */
    const double well_learnt = sv_knob("LEARNT", 50) * plan->threads / (plan->rate * (double)epochs);
    uint32_t count = 0;
    while (count < most && uses[count] >= worth_copying && uses[count] >= well_learnt)
        count++;
    return count;
}

bool sv_replica_init(sv_replica *replica, const sv_rows *matrix, const float *uses,
                     const sv_plan *plan, uint64_t epochs)
{
    const uint32_t count =
        uses && plan->threads > 1 ? count_hot_rows(uses, matrix->count, plan, epochs) : 0;
    *replica = (sv_replica){
        .shared = matrix->owned,
        .own = sv_allocate_private(2 * (size_t)count, plan->stride * sizeof(float)),
        .shares = sv_allocate(count, sizeof *replica->shares),
        .stride = plan->stride,
        .count = count,
    };
    /* Changes are summed while they are small, and averaged once each alone settles the row. */
    for (uint32_t row = 0; replica->shares && row < count; row++) {
        const float settling = sv_plan_settling(plan, uses[row] / (double)plan->range_count);
        replica->shares[row] = 1 / (1 + (float)(plan->threads - 1) * settling);
    }
    return replica->own && replica->shares;
}

void sv_replica_release(sv_replica *replica)
{
    free(replica->own);
    free(replica->shares);
}

void sv_replica_refresh(sv_replica *replica)
{
    const size_t floats = replica->count * replica->stride;
    memcpy(replica->own, replica->shared, floats * sizeof(float));
    memcpy(replica->own + floats, replica->own, floats * sizeof(float));
}

void sv_replica_merge(sv_replica *replica, const sv_kernels *kernels, size_t width)
{
    for (size_t row = 0; row < replica->count; row++) {
        float *now = replica->own + row * replica->stride;
        float *shared = replica->shared + row * replica->stride;
        kernels->add_to_rows(&now, &(float){-1}, 1, now + replica->count * replica->stride, width);
        kernels->add_to_rows(&shared, &replica->shares[row], 1, now, width);
    }
}
