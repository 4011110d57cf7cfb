/*
 * Local SGD, for deterministic and for distributed training. In a round, every thread trains its
 * chunks, all wait, the rows that are due are merged, and all wait again. Only at the end of a
 * cycle, when every row has been merged, is all the state in the tables, so only there does a run
 * pause.
 */
#include "base/error.h"
#include "base/parallel.h"
#include "train/sync/state.h"

#include <pthread.h>

typedef struct cycle {
    sv_sync *sync;
    const sv_sync_job *job;
    sv_position *position;
    uint64_t first_round;
    uint64_t first_broken_off; /* the first round in which a worker abandoned a chunk */
    pthread_barrier_t barrier;
    sv_error *error;

    /* Each is set between two barriers and read after the second, so that all threads act alike. */
    _Atomic sv_status train_status;
    atomic_bool is_cramped;
    atomic_bool is_critical;
    sv_status merge_status;
    uint64_t rounds; /* in this cycle; fewer if rows need more range, or on SV_STOP_SOON */
    sv_stop stop;
} cycle;

static void wait_for_all(cycle *cycle)
{
    (void)pthread_barrier_wait(&cycle->barrier);
}

static void train_round(cycle *cycle, uint32_t worker, uint64_t round)
{
    sv_sync *sync = cycle->sync;
    const sv_plan *plan = &sync->setup.plan;
    const unsigned __int128 chunks = plan->chunk_count;
    const uint64_t first = (uint64_t)(chunks * round / plan->steps_per_epoch);
    const uint64_t end = (uint64_t)(chunks * (round + 1) / plan->steps_per_epoch);
    sv_error error = {.size = sizeof error};
    sv_status status = SV_OK;
    for (uint64_t chunk = first + worker; status == SV_OK && chunk < end; chunk += plan->threads)
        status = sv_sync_train_chunk(sync, cycle->job, worker, chunk, &sync->workers[worker].loss,
                                     &error);
    if (status != SV_OK &&
        atomic_compare_exchange_strong(&cycle->train_status, &(sv_status){SV_OK}, status))
        sv_error_set(cycle->error, status, "%s", error.message);
    if (sv_peaks_exceed(&sync->workers[worker].peaks, SV_CRAMPED_PEAK))
        atomic_store(&cycle->is_cramped, true);
    if (sv_peaks_exceed(&sync->workers[worker].peaks, SV_CRITICAL_PEAK))
        atomic_store(&cycle->is_critical, true);
}

/* Gives every rank the same loss, and the same reasons to stop. */
static sv_status reduce_across_ranks(cycle *cycle, sv_loss_total *loss)
{
    enum {
        LOSS,
        PREDICTIONS,
        STOP,
        STOP_SOON,
        CRAMPED,
        CRITICAL
    };
    double sums[] = {
        [LOSS] = loss->loss,
        [PREDICTIONS] = loss->predictions,
        [STOP] = cycle->stop != SV_CONTINUE,
        [STOP_SOON] = cycle->stop == SV_STOP_SOON,
        [CRAMPED] = atomic_load(&cycle->is_cramped),
        [CRITICAL] = atomic_load(&cycle->is_critical),
    };
    SV_TRY(sv_comm_sum(cycle->sync->setup.comm, sums, SV_COUNT_OF(sums), cycle->error));
    *loss = (sv_loss_total){.loss = sums[LOSS], .predictions = sums[PREDICTIONS]};
    cycle->stop = sums[STOP_SOON] > 0 ? SV_STOP_SOON
                  : sums[STOP] > 0    ? SV_STOP_REPEATABLY
                                      : SV_CONTINUE;
    atomic_store(&cycle->is_cramped, sums[CRAMPED] > 0);
    atomic_store(&cycle->is_critical, sums[CRITICAL] > 0);
    return SV_OK;
}

/* The calling thread's part in a round. */
static sv_status lead_round(cycle *cycle, sv_merge merge)
{
    sv_sync *sync = cycle->sync;
    sv_loss_total loss = {};
    for (uint32_t worker = 0; worker < sync->setup.plan.threads; worker++) {
        sv_loss_total_add(&loss, sync->workers[worker].loss);
        sync->workers[worker].loss = (sv_loss_total){};
    }
    if (sync->setup.comm) {
        SV_TRY(sv_copies_merge_ranks(&sync->copies, merge, cycle->error));
        SV_TRY(reduce_across_ranks(cycle, &loss));
    }
    if (atomic_load(&cycle->is_critical))
        cycle->first_broken_off = sv_min(cycle->first_broken_off, cycle->position->steps_done);
    const uint64_t rounds_done = ++cycle->position->steps_done - cycle->first_round;
    sv_loss_total_add(&cycle->position->epoch_loss, loss);
    if (cycle->stop == SV_STOP_SOON || atomic_load(&cycle->is_cramped))
        cycle->rounds = sv_min(cycle->rounds, rounds_done + 1);
    return SV_OK;
}

static void run_worker(void *context, uint32_t worker)
{
    cycle *cycle = context;
    const sv_sync_job *job = cycle->job;
    const sv_sync_setup *setup = &cycle->sync->setup;
    const sv_copies *copies = &cycle->sync->copies;
    const bool owns_copy = worker < setup->plan.copies;
    if (owns_copy)
        job->fill_cache(job->context, worker);
    wait_for_all(cycle);

    for (uint64_t done = 1; done <= cycle->rounds; done++) {
        const uint64_t round = cycle->first_round + done - 1;
        const bool is_last = done == cycle->rounds;
        const float rate = sv_plan_rate(&setup->plan, round, sv_plan_steps(&setup->plan));
        train_round(cycle, worker, round);
        if (worker == 0) {
            const sv_stop request = job->poll(job->context, cycle->position);
            cycle->stop = request > cycle->stop ? request : cycle->stop;
        }
        wait_for_all(cycle);
        if (atomic_load(&cycle->train_status) != SV_OK)
            return;
        if (is_last) {
            if (owns_copy)
                job->flush_cache(job->context, worker, round);
            wait_for_all(cycle);
        }

        const sv_merge merge = {.rows = copies->cadence.rows,
                                .count = sv_cadence_due(&copies->cadence, is_last ? 0 : done),
                                .saturation_per_use =
                                    rate * setup->predictions * setup->plan.copy_saturation,
                                .peaks = &cycle->sync->workers[worker].peaks};
        if (!setup->comm)
            sv_copies_merge_share(copies, merge, worker);
        if (worker == 0)
            cycle->merge_status = lead_round(cycle, merge);
        wait_for_all(cycle);
        if (cycle->merge_status != SV_OK)
            return;
        if (owns_copy)
            sv_copies_drop(copies, merge, worker);
    }
}

static sv_status run_cycle(cycle *cycle, sv_error *error)
{
    const uint32_t threads = cycle->sync->setup.plan.threads;
    if (pthread_barrier_init(&cycle->barrier, nullptr, threads) != 0)
        return sv_fail(error, SV_ERROR_THREAD, "cannot make a barrier for the threads");
    const sv_status started = sv_parallel_run(threads, run_worker, cycle, error);
    pthread_barrier_destroy(&cycle->barrier);
    SV_TRY(started);
    cycle->position->steps_done = sv_min(cycle->position->steps_done, cycle->first_broken_off);
    cycle->position->failure =
        cycle->merge_status != SV_OK ? cycle->merge_status : atomic_load(&cycle->train_status);
    SV_TRY(cycle->position->failure);
    return cycle->stop == SV_CONTINUE
               ? SV_OK
               : sv_fail(error, SV_ERROR_CANCELLED, "training was cancelled");
}

sv_status sv_local_sgd_run(sv_sync *sync, const sv_sync_job *job, sv_position *position,
                           sv_error *error)
{
    const uint64_t per_epoch = sync->setup.plan.steps_per_epoch;
    const uint64_t left = per_epoch - position->steps_done % per_epoch;
    cycle cycle = {.sync = sync,
                   .job = job,
                   .position = position,
                   .first_round = position->steps_done,
                   .first_broken_off = UINT64_MAX,
                   .error = error,
                   .rounds = sv_min(left, sync->copies.cadence.cycle_rounds)};
    return run_cycle(&cycle, error);
}
