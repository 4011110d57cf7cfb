/*
 * Deterministic and distributed training. Each copy of the weights trains a round on its own, and
 * then the rows that are due are merged in a fixed order. A cycle of rounds ends by merging every
 * row, and only then is all state in the model, so only there does a run pause.
 */
#include "base/error.h"
#include "base/parallel.h"
#include "train/merger.h"
#include "train/run.h"

#include <stdatomic.h>

typedef struct cycle {
    sv_run *run;
    uint64_t first_round;
    uint64_t rounds;
    pthread_barrier_t barrier;
    /* Set before a barrier and read after it, so that every thread stops at the same place. */
    _Atomic sv_status train_status;
    sv_status merge_status;
    sv_error *error;
    bool cancelled;
} cycle;

static sv_status train_round(sv_worker *worker, uint32_t number, uint64_t round, sv_error *error)
{
    const sv_trainer *trainer = worker->trainer;
    const unsigned __int128 ranges = trainer->plan.range_count;
    const uint64_t first = (uint64_t)(ranges * round / trainer->steps_per_epoch);
    const uint64_t end = (uint64_t)(ranges * (round + 1) / trainer->steps_per_epoch);
    for (uint64_t range = first + number; range < end; range += trainer->plan.threads)
        SV_TRY(sv_train_range(worker, range, error));
    return SV_OK;
}

static void meet(cycle *cycle)
{
    (void)pthread_barrier_wait(&cycle->barrier);
}

static void count_round(cycle *cycle)
{
    sv_trainer *trainer = cycle->run->trainer;
    for (uint32_t i = 0; i < trainer->plan.threads; i++)
        sv_worker_hand_in_loss(trainer->workers[i], &trainer->epoch_total);
    trainer->steps_done++;
    cycle->cancelled = cycle->cancelled || sv_run_report_if_due(cycle->run, NULL) != SV_OK;
}

static void take_part(void *context, uint32_t number)
{
    cycle *cycle = context;
    const sv_trainer *trainer = cycle->run->trainer;
    const sv_weights *own_copy = number < trainer->plan.copies ? &trainer->weights[number] : NULL;
    for (uint64_t done = 1; done <= cycle->rounds; done++) {
        const uint64_t round = cycle->first_round + done - 1;
        sv_error error = {.size = sizeof error};
        const sv_status status = train_round(trainer->workers[number], number, round, &error);
        if (status != SV_OK &&
            atomic_compare_exchange_strong(&cycle->train_status, &(sv_status){SV_OK}, status))
            sv_error_set(cycle->error, status, "%s", error.message);
        meet(cycle);
        if (atomic_load(&cycle->train_status) != SV_OK)
            return;

        const float rate = sv_rate_after(trainer, round, sv_trainer_step_total(trainer));
        const sv_merging merging = {done == cycle->rounds ? 0 : done,
                                    sv_plan_pace(&trainer->plan, rate).settling_per_use};
        if (done == cycle->rounds) {
            for (uint32_t row = 0; own_copy && row < trainer->cache.count; row++)
                sv_weights_sync(own_copy, trainer->cache.words[row], merging.settling_per_use);
            meet(cycle);
        }
        if (!trainer->comm)
            sv_merge_here(trainer, merging, number);
        else if (number == 0)
            cycle->merge_status = sv_merge_across_ranks(trainer, merging, cycle->error);
        if (number == 0)
            count_round(cycle);
        meet(cycle);
        if (cycle->merge_status != SV_OK)
            return;
    }
    if (own_copy)
        sv_weights_load_cache(own_copy);
}

/* Gives every rank the same totals, and the same wish to stop. */
static sv_status compare_notes(cycle *cycle, sv_loss_total before, sv_error *error)
{
    sv_trainer *trainer = cycle->run->trainer;
    const sv_loss_total now = trainer->epoch_total;
    double notes[] = {now.loss - before.loss, now.predictions - before.predictions,
                      cycle->cancelled};
    SV_TRY(sv_comm_sum(trainer->comm, notes, SV_COUNT_OF(notes), error));
    trainer->epoch_total = (sv_loss_total){before.loss + notes[0], before.predictions + notes[1]};
    cycle->cancelled = notes[2] > 0;
    return SV_OK;
}

static sv_status run_cycle(cycle *cycle, sv_error *error)
{
    sv_trainer *trainer = cycle->run->trainer;
    const sv_loss_total before = trainer->epoch_total;
    if (pthread_barrier_init(&cycle->barrier, NULL, trainer->plan.threads) != 0)
        return sv_fail(error, SV_ERROR_THREAD, "cannot make a barrier for the threads");
    const sv_status started = sv_parallel_run(trainer->plan.threads, take_part, cycle, error);
    pthread_barrier_destroy(&cycle->barrier);
    SV_TRY(started);
    trainer->failure =
        cycle->merge_status != SV_OK ? cycle->merge_status : atomic_load(&cycle->train_status);
    if (trainer->failure == SV_OK && trainer->comm)
        trainer->failure = compare_notes(cycle, before, error);
    SV_TRY(trainer->failure);
    return cycle->cancelled ? sv_fail(error, SV_ERROR_CANCELLED, "training was cancelled") : SV_OK;
}

sv_status sv_run_in_lockstep(sv_run *run, sv_error *error)
{
    const sv_trainer *trainer = run->trainer;
    do {
        const uint64_t left =
            trainer->steps_per_epoch - trainer->steps_done % trainer->steps_per_epoch;
        cycle cycle = {run, trainer->steps_done, sv_min(left, trainer->merger->cycle_rounds),
                       .error = error};
        SV_TRY(run_cycle(&cycle, error));
    } while (trainer->steps_done % trainer->steps_per_epoch != 0);
    return SV_OK;
}
