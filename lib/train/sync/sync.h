/*
 * Synchronising: when workers see each other's changes.
 *
 * Under Hogwild, threads write the model's own rows without locks, but for copies of the hottest.
 * Under local SGD, each thread or rank trains a round on a copy, and then the copies are merged in
 * a fixed order. The threads of one rank share its copy by Hogwild, unless they are deterministic.
 */
#ifndef SV_TRAIN_SYNC_SYNC_H
#define SV_TRAIN_SYNC_SYNC_H

#include "train/row_map.h"
#include "train/sync/plan.h"

typedef struct sv_sync sv_sync;

typedef struct sv_sync_setup {
    sv_plan plan;
    sv_row_shape shape;
    const sv_parameters *tables; /* SV_PARAMETERS_COUNT of them, filled, which are kept */
    float predictions;           /* that one use of a row takes part in */
    uint64_t tokens;             /* in an epoch, over all ranks */
    sv_comm *comm;               /* NULL outside a cluster */
} sv_sync_setup;

/* Destroy it even if this fails. */
sv_status sv_sync_create(const sv_sync_setup *setup, sv_sync **created, sv_error *error);
void sv_sync_destroy(sv_sync *sync);

/* A worker's map for each table. */
const sv_row_map *sv_sync_maps(const sv_sync *sync, uint32_t worker);

/* Where those maps note how large the worker's values have grown. */
sv_peaks *sv_sync_peaks(const sv_sync *sync, uint32_t worker);

/* How far a run has come. */
typedef struct sv_position {
    uint64_t steps_done;
    sv_loss_total epoch_loss;
    sv_status failure; /* the error that left the model unusable, if any */
} sv_position;

typedef enum sv_stop {
    SV_CONTINUE,
    SV_STOP_REPEATABLY, /* where a run would stop anyway, so that going on gives the same bits */
    SV_STOP_SOON,
} sv_stop;

/* The work to be shared out. Each function but `poll` runs on the worker's own thread. */
typedef struct sv_sync_job {
    void *context;
    sv_status (*train)(void *context, uint32_t worker, uint64_t chunk, sv_loss_total *loss,
                       sv_error *error);
    /*
     * A copy's subword cache is filled at the start of a cycle, and flushed before its last merge.
     */
    void (*fill_cache)(void *context, uint32_t worker);
    void (*flush_cache)(void *context, uint32_t worker, uint64_t round);
    /* Runs on the calling thread, between steps. */
    sv_stop (*poll)(void *context, const sv_position *position);
} sv_sync_job;

/*
 * Trains on, at most to the end of the epoch. It pauses soon after `poll` asks it to, and then
 * returns SV_ERROR_CANCELLED. It also pauses when a worker's rows pass SV_CRAMPED_PEAK. If they
 * passed SV_CRITICAL_PEAK, the position goes back to the first step that a worker abandoned.
 * Whenever it returns with no `failure`, the tables hold the whole state of the run.
 */
sv_status sv_sync_run(sv_sync *sync, const sv_sync_job *job, sv_position *position,
                      sv_error *error);

#endif
