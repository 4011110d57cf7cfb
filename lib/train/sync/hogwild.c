/*
 * Hogwild (Niu et al. 2011): threads take chunks in turn, and all write the model's rows without
 * locks. The chunks that are done when the threads stop are always the first ones, so a run can
 * pause after any of them.
 */
#include "base/error.h"
#include "base/parallel.h"
#include "train/sync/state.h"
#include "train/tuning.h"

#include <pthread.h>
#include <time.h>

typedef struct hogwild {
    sv_sync *sync;
    const sv_sync_job *job;
    uint64_t first_chunk;
    pthread_mutex_t lock; /* guards the next two */
    sv_position *position;
    uint64_t first_broken_off;
    bool is_cancelled;
} hogwild;

/*
 * Waits while another thread is far behind. A thread that the system has descheduled would
 * otherwise come back with stale hot rows and too high a learning rate.
 */
static void wait_for_stragglers(const sv_sync *sync, uint64_t chunk)
{
    const struct timespec pause = {.tv_nsec = 200000};
    const sv_plan *plan = &sync->setup.plan;
    const uint64_t longest_lead =
        2 * (uint64_t)plan->threads + (uint64_t)(SV_LONGEST_LEAD * (double)sv_plan_steps(plan));
    if (chunk <= longest_lead)
        return;
    for (uint32_t other = 0; other < plan->threads; other++)
        while (atomic_load(&sync->workers[other].chunk) < chunk - longest_lead)
            (void)nanosleep(&pause, nullptr);
}

/* Returns SV_ERROR_CANCELLED to have no more chunks dealt, whatever the reason for pausing. */
static sv_status take_chunk(void *context, size_t index, size_t, uint32_t worker, sv_error *error)
{
    hogwild *self = context;
    sv_sync *sync = self->sync;
    const uint64_t chunk = self->first_chunk + index;
    sv_loss_total loss = {};
    atomic_store(&sync->workers[worker].chunk, chunk);
    wait_for_stragglers(sync, chunk);
    const sv_status status = sv_sync_train_chunk(sync, self->job, worker, chunk, &loss, error);
    atomic_store(&sync->workers[worker].chunk, SV_NO_CHUNK);

    pthread_mutex_lock(&self->lock);
    sv_loss_total_add(&self->position->epoch_loss, loss);
    if (status == SV_OK)
        self->position->steps_done++;
    else
        self->position->failure = status;
    if (sv_peaks_exceed(&sync->workers[worker].peaks, SV_CRITICAL_PEAK))
        self->first_broken_off = sv_min(self->first_broken_off, chunk);
    const sv_position reached = *self->position;
    pthread_mutex_unlock(&self->lock);
    SV_TRY(status);

    const bool is_calling_thread = worker == 0;
    if (is_calling_thread && self->job->poll(self->job->context, &reached) != SV_CONTINUE) {
        self->is_cancelled = true;
        return SV_ERROR_CANCELLED;
    }
    return sv_peaks_exceed(&sync->workers[worker].peaks, SV_CRAMPED_PEAK) ? SV_ERROR_CANCELLED
                                                                          : SV_OK;
}

sv_status sv_hogwild_run(sv_sync *sync, const sv_sync_job *job, sv_position *position,
                         sv_error *error)
{
    const sv_plan *plan = &sync->setup.plan;
    hogwild self = {.sync = sync,
                    .job = job,
                    .first_chunk = position->steps_done,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .position = position,
                    .first_broken_off = UINT64_MAX};
    const size_t left = plan->steps_per_epoch - position->steps_done % plan->steps_per_epoch;
    sv_error cause = {.size = sizeof cause};
    const sv_status status = sv_parallel_for(plan->threads, left, 1, take_chunk, &self, &cause);
    pthread_mutex_destroy(&self.lock);
    position->steps_done = sv_min(position->steps_done, self.first_broken_off);
    if (status != SV_OK && status != SV_ERROR_CANCELLED)
        return sv_fail(error, status, "%s", cause.message);
    return self.is_cancelled ? sv_fail(error, SV_ERROR_CANCELLED, "training was cancelled") : SV_OK;
}
