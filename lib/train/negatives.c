#include "train/worker.h"

#include <string.h>

enum {
    TILES_BETWEEN_USES = 8,
    DRAWN_AT_ONCE = 512,
    DRAWS_AHEAD = 32
};

/* From a tile's oldest group to the end of the group that it asks to have fetched. */
static size_t in_sight(const sv_plan *plan)
{
    return (plan->negatives - plan->fresh_negatives) * TILES_BETWEEN_USES +
           (1 + SV_TILES_AHEAD) * plan->fresh_negatives;
}

size_t sv_negatives_capacity(const sv_plan *plan)
{
    return in_sight(plan) + DRAWN_AT_ONCE;
}

/* Drawing many at once lets their misses in the alias table overlap. */
static void refill(sv_worker *worker)
{
    sv_negatives *queue = &worker->negatives;
    const size_t left = queue->end - queue->next;
    memmove(queue->drawn, queue->drawn + queue->next, left * sizeof *queue->drawn);
    queue->next = 0;
    queue->end = sv_negatives_capacity(&worker->plan);

    const sv_sampler sampler = worker->trainer->sampler;
    sv_random random = {sv_random_next(&worker->random)};
    sv_random scout = random;
    for (size_t i = left; i < queue->end + DRAWS_AHEAD; i++) {
        __builtin_prefetch(&sampler.slots[sv_sampler_slot(&sampler, sv_random_next(&scout))]);
        if (i >= left + DRAWS_AHEAD)
            queue->drawn[i - DRAWS_AHEAD] =
                sv_replica_row(&worker->outputs, sv_sampler_at(&sampler, sv_random_next(&random)));
    }
}

void sv_negatives_next(sv_worker *worker, float **rows)
{
    const sv_plan *plan = &worker->plan;
    const size_t fresh = plan->fresh_negatives;
    const size_t sight = in_sight(plan);
    sv_negatives *queue = &worker->negatives;
    if (queue->next + sight > queue->end)
        refill(worker);
    float *const *group = queue->drawn + queue->next;
    queue->next += fresh;
    for (size_t i = 0; i < fresh; i++) {
        sv_worker_expect(worker, group[sight - fresh + i]);
        for (size_t j = 0; j < plan->negatives; j += fresh)
            rows[j + i] = group[j * TILES_BETWEEN_USES + i];
    }
}
