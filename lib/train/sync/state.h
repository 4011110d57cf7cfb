/* What the files of this folder share. */
#ifndef SV_TRAIN_SYNC_STATE_H
#define SV_TRAIN_SYNC_STATE_H

#include "train/sync/copies.h"
#include "train/sync/hot_rows.h"
#include "train/sync/sync.h"

#include <stdatomic.h>

typedef struct sv_sync_worker {
    alignas(SV_CACHE_LINE) _Atomic uint64_t chunk; /* that it is at work on, or SV_NO_CHUNK */
    sv_row_map maps[SV_PARAMETERS_COUNT];
    alignas(SV_CACHE_LINE) sv_peaks peaks; /* apart from `chunk`, which other threads read */
    sv_loss_total loss;                    /* under local SGD, of the present round */
} sv_sync_worker;

#define SV_NO_CHUNK UINT64_MAX

struct sv_sync {
    sv_sync_setup setup;
    sv_sync_worker *workers;
    sv_copies copies; /* only under local SGD */
    sv_arena memory;
};

/* Has the job train a chunk, between copying the worker's hot rows and merging them. */
sv_status sv_sync_train_chunk(sv_sync *sync, const sv_sync_job *job, uint32_t worker,
                              uint64_t chunk, sv_loss_total *loss, sv_error *error);

/* The two forms of sv_sync_run. */
sv_status sv_hogwild_run(sv_sync *sync, const sv_sync_job *job, sv_position *position,
                         sv_error *error);
sv_status sv_local_sgd_run(sv_sync *sync, const sv_sync_job *job, sv_position *position,
                           sv_error *error);

#endif
