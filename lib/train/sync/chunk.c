/* One worker's turn at a chunk, under either way of synchronising. */
#include "train/sync/state.h"

sv_status sv_sync_train_chunk(sv_sync *sync, const sv_sync_job *job, uint32_t worker,
                              uint64_t chunk, sv_loss_total *loss, sv_error *error)
{
    const sv_sync_setup *setup = &sync->setup;
    const sv_plan *plan = &setup->plan;
    const sv_row_map *maps = sync->workers[worker].maps;
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++)
        sv_hot_rows_copy(&maps[id], setup->shape);

    const sv_status status = job->train(job->context, worker, chunk, loss, error);

    const float rate = sv_plan_rate(plan, chunk, plan->chunk_count * plan->epochs);
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++)
        sv_hot_rows_merge(&maps[id], &setup->tables[id], setup->shape,
                          rate * setup->predictions * plan->chunk_share);
    return status;
}
