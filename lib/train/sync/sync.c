/* Giving each worker its maps, and choosing between Hogwild and local SGD. */
#include "base/error.h"
#include "train/sync/state.h"

static void make_maps(sv_sync *sync, uint32_t number)
{
    const sv_sync_setup *setup = &sync->setup;
    const sv_plan *plan = &setup->plan;
    const bool shares_rows = plan->threads > 1 && plan->copies <= 1;
    sv_sync_worker *worker = &sync->workers[number];
    atomic_init(&worker->chunk, SV_NO_CHUNK);
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++) {
        const sv_parameters *table = &setup->tables[id];
        worker->maps[id] = plan->copies > 0 ? sync->copies.maps[plan->copies > 1 ? number : 0][id]
                                            : sv_row_map_direct(table->rows, setup->shape);
        worker->maps[id].peak = &worker->peaks.of[table->kind];
        if (shares_rows)
            sv_hot_rows_add(&worker->maps[id], table, plan->chunk_share, &sync->memory);
    }
}

sv_status sv_sync_create(const sv_sync_setup *setup, sv_sync **created, sv_error *error)
{
    sv_sync *sync = *created = sv_allocate(1, sizeof *sync);
    SV_TRY(sv_check_memory(sync, "the training threads", error));
    sync->setup = *setup;
    if (setup->plan.copies > 0)
        SV_TRY(sv_copies_init(&sync->copies, &sync->setup, error));
    sync->workers = sv_arena_take(&sync->memory, setup->plan.threads, sizeof *sync->workers);
    SV_TRY(sv_check_memory(sync->workers, "the training threads", error));
    for (uint32_t worker = 0; worker < setup->plan.threads; worker++)
        make_maps(sync, worker);
    return sv_check_memory(!sync->memory.failed, "the training threads", error);
}

void sv_sync_destroy(sv_sync *sync)
{
    if (!sync)
        return;
    sv_copies_release(&sync->copies);
    sv_arena_release(&sync->memory);
    free(sync);
}

const sv_row_map *sv_sync_maps(const sv_sync *sync, uint32_t worker)
{
    return sync->workers[worker].maps;
}

sv_peaks *sv_sync_peaks(const sv_sync *sync, uint32_t worker)
{
    return &sync->workers[worker].peaks;
}

sv_status sv_sync_run(sv_sync *sync, const sv_sync_job *job, sv_position *position, sv_error *error)
{
    if (sync->setup.plan.copies > 0)
        return sv_local_sgd_run(sync, job, position, error);
    return sv_hogwild_run(sync, job, position, error);
}
