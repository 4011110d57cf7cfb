/*
 * The usual way to train: threads take ranges in turn, and all write to the model's rows without
 * locks. Between ranges all state is in the weights, so a run can pause there.
 */
#include "base/parallel.h"
#include "train/run.h"

typedef struct stint {
    sv_run *run;
    uint64_t first_range;
} stint;

/* A thread that lost its processor would come back with stale rows, unless the others waited. */
static void wait_for_stragglers(sv_run *run, sv_worker *worker, uint64_t range)
{
    const sv_trainer *trainer = run->trainer;
    const uint64_t longest_lead =
        2 * (uint64_t)trainer->plan.threads + sv_trainer_step_total(trainer) / 256;
    pthread_mutex_lock(&run->lock);
    worker->range = range;
    for (uint32_t i = 0; i < trainer->plan.threads; i++)
        while (range > longest_lead && trainer->workers[i]->range < range - longest_lead)
            pthread_cond_wait(&run->range_ended, &run->lock);
    pthread_mutex_unlock(&run->lock);
}

static sv_status take_range(void *context, size_t index, size_t end, uint32_t number,
                            sv_error *error)
{
    (void)end;
    const stint *stint = context;
    sv_run *run = stint->run;
    sv_trainer *trainer = run->trainer;
    sv_worker *worker = trainer->workers[number];
    wait_for_stragglers(run, worker, stint->first_range + index);
    const sv_status status = sv_train_range(worker, stint->first_range + index, error);

    pthread_mutex_lock(&run->lock);
    worker->range = UINT64_MAX;
    pthread_cond_broadcast(&run->range_ended);
    sv_worker_hand_in_loss(worker, &trainer->epoch_total);
    if (status == SV_OK)
        trainer->steps_done++;
    else
        trainer->failure = status;
    pthread_mutex_unlock(&run->lock);

    const bool is_callers_thread = number == 0;
    return status == SV_OK && is_callers_thread ? sv_run_report_if_due(run, error) : status;
}

sv_status sv_run_freely(sv_run *run, sv_error *error)
{
    const sv_trainer *trainer = run->trainer;
    const size_t left = trainer->steps_per_epoch - trainer->steps_done % trainer->steps_per_epoch;
    return sv_parallel_for(trainer->plan.threads, left, 1, take_range,
                           &(stint){run, trainer->steps_done}, error);
}
