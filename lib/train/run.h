/* One call that trains, and the two ways in which its threads can share the work. */
#ifndef SV_TRAIN_RUN_H
#define SV_TRAIN_RUN_H

#include "train/worker.h"

#include <pthread.h>

typedef struct sv_run {
    sv_trainer *trainer;
    sv_progress_fn progress;
    void *user;
    double start_time;
    double report_time;
    uint64_t steps_at_start;
    pthread_mutex_t lock; /* guards the trainer's totals, and the workers' ranges */
    pthread_cond_t range_ended;
} sv_run;

/* The learning rate once a fraction of the run is done. */
static inline float sv_rate_after(const sv_trainer *trainer, uint64_t done, uint64_t total)
{
    return trainer->plan.rate * (float)(1 - (double)done / (double)total);
}

/* What this does depends only on the seed and on `range`, which counts on through the epochs. */
sv_status sv_train_range(sv_worker *worker, uint64_t range, sv_error *error);

/* Calls the host if it is time to. Only for the calling thread. */
sv_status sv_run_report_if_due(sv_run *run, sv_error *error);

/* These train to the end of the epoch, unless they fail or are cancelled. */
sv_status sv_run_freely(sv_run *run, sv_error *error);
sv_status sv_run_in_lockstep(sv_run *run, sv_error *error);

#endif
