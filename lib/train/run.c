/* Running the epochs: handing out chunks, reporting progress, and checking for divergence. */
#include "base/error.h"
#include "base/system.h"
#include "train/precision.h"
#include "train/tuning.h"

#include <math.h>

/* One call that trains. */
typedef struct run {
    sv_trainer *trainer;
    sv_progress_fn progress;
    void *user;
    double start_time;
    double report_time;
    uint64_t steps_at_start;
    uint64_t steps_reported;
} run;

/* It depends only on the seed and on `chunk`, so any thread can take any chunk. */
static sv_task task_of(const sv_trainer *trainer, uint64_t chunk)
{
    const sv_plan *plan = &trainer->plan;
    const sv_passages passages = {.first_code = sv_plan_chunk_start(plan, chunk),
                                  .spacing = (uint64_t)plan->chunk_count * plan->passage_length,
                                  .length = plan->passage_length,
                                  .count = plan->chunk_length / plan->passage_length};
    const uint64_t rank = trainer->comm ? trainer->comm->cluster.rank : 0;
    const uint64_t chunks = plan->chunk_count * plan->epochs;
    const float rate = sv_plan_rate(plan, chunk, chunks);
    return (sv_task){.passages = passages,
                     .random = sv_random_stream(plan->seed + (rank << 32), chunk),
                     .rate = rate,
                     .rate_fall = rate - sv_plan_rate(plan, chunk + 1, chunks)};
}

static sv_status train_chunk(void *context, uint32_t worker, uint64_t chunk, sv_loss_total *loss,
                             sv_error *error)
{
    const sv_trainer *trainer = ((const run *)context)->trainer;
    SV_TRY(sv_worker_train(trainer->workers[worker], task_of(trainer, chunk), loss, error));
    return isfinite(loss->loss) ? SV_OK : sv_trainer_fail_diverged(trainer, error);
}

static void fill_cache(void *context, uint32_t worker)
{
    const sv_trainer *trainer = ((const run *)context)->trainer;
    sv_input_fill_cache(&trainer->input, sv_sync_maps(trainer->sync, worker), 0,
                        trainer->input.cache.count);
}

static void flush_cache(void *context, uint32_t worker, uint64_t round)
{
    const sv_trainer *trainer = ((const run *)context)->trainer;
    const sv_plan *plan = &trainer->plan;
    const float rate = sv_plan_rate(plan, round, sv_plan_steps(plan));
    sv_input_flush_cache(&trainer->input, sv_sync_maps(trainer->sync, worker),
                         rate * trainer->examples.predictions, sv_random_stream(round, worker));
}

/* ---- Progress ---- */

static sv_stop report(run *run, const sv_position *position)
{
    const sv_trainer *trainer = run->trainer;
    if (!run->progress)
        return SV_CONTINUE;
    run->report_time = sv_seconds();
    /* Steps that are trained again must not make progress seem to go back. */
    const uint64_t done = run->steps_reported = sv_max(run->steps_reported, position->steps_done);
    const uint64_t steps = sv_plan_steps(&trainer->plan);
    const double steps_per_second =
        (double)(done - run->steps_at_start) / fmax(run->report_time - run->start_time, 1e-9);
    const sv_progress progress = {
        .size = sizeof progress,
        .fraction = (double)done / (double)steps,
        .words_per_second = steps_per_second *
                            (double)sv_corpus_total_tokens(trainer->replay.corpus) /
                            (double)trainer->plan.steps_per_epoch,
        .loss = sv_loss_total_mean(position->epoch_loss),
        .seconds_left = (double)(steps - done) / steps_per_second,
        .learning_rate = sv_plan_rate(&trainer->plan, done, steps),
        .bytes_sent = trainer->comm ? trainer->comm->bytes_sent : 0,
    };
    const int32_t answer = run->progress(run->user, &progress);
    if (answer == SV_CANCEL_SOON && !trainer->model->options.deterministic)
        return SV_STOP_SOON;
    return answer == 0 ? SV_CONTINUE : SV_STOP_REPEATABLY;
}

static sv_stop report_if_due(void *context, const sv_position *position)
{
    const double seconds_between_reports = 0.1;
    run *run = context;
    const bool is_due = position->steps_done > run->steps_at_start &&
                        sv_seconds() - run->report_time >= seconds_between_reports;
    return is_due ? report(run, position) : SV_CONTINUE;
}

/* In a cluster, one rank's request to stop is every rank's. */
static sv_status report_epoch(run *run, sv_error *error)
{
    sv_trainer *trainer = run->trainer;
    double requests = report(run, &trainer->position) != SV_CONTINUE;
    if (trainer->comm)
        SV_TRY(sv_comm_sum(trainer->comm, &requests, 1, error));
    return requests > 0 ? SV_ERROR_CANCELLED : SV_OK;
}

/* ---- The outcome ---- */

sv_status sv_trainer_sample_loss(const sv_trainer *trainer, double *loss, sv_error *error)
{
    enum {
        SAMPLED_CHUNKS = 8
    };
    sv_row_map maps[SV_PARAMETERS_COUNT];
    sv_peaks peaks = {};
    sv_trainer_direct_maps(trainer, maps);
    sv_worker *worker =
        sv_worker_create(sv_trainer_layers(trainer), maps, &peaks, trainer->plan.chunk_length);
    SV_TRY(sv_check_memory(worker, "the training threads", error));
    sv_loss_total total = {};
    sv_status status = SV_OK;
    for (size_t chunk = 0;
         status == SV_OK && chunk < sv_min(SAMPLED_CHUNKS, trainer->plan.chunk_count); chunk++) {
        sv_task task = task_of(trainer, chunk);
        task.rate = task.rate_fall = 0;
        status = sv_worker_train(worker, task, &total, error);
    }
    sv_worker_destroy(worker);
    double sums[] = {total.loss, total.predictions};
    if (status == SV_OK && trainer->comm)
        status = sv_comm_sum(trainer->comm, sums, SV_COUNT_OF(sums), error);
    *loss = sv_loss_total_mean((sv_loss_total){.loss = sums[0], .predictions = sums[1]});
    return status;
}

/*
 * Detects divergence that did not overflow: the last epoch's loss is well above an untrained
 * model's. A parent can predict that badly on text unlike its own, so a run that has one fails only
 * if it has also got worse than the parent.
 */
static sv_status check_outcome(sv_trainer *trainer, sv_error *error)
{
    sv_position *position = &trainer->position;
    if (position->steps_done < sv_plan_steps(&trainer->plan) ||
        sv_loss_total_mean(position->epoch_loss) <=
            SV_DIVERGED_RATIO * trainer->loss.untrained_loss)
        return SV_OK;
    double loss = INFINITY;
    if (trainer->parents_loss > 0)
        SV_TRY(sv_trainer_sample_loss(trainer, &loss, error));
    if (loss <= SV_DIVERGED_RATIO * trainer->parents_loss)
        return SV_OK;
    return position->failure = sv_trainer_fail_diverged(trainer, error);
}

static sv_status train_until_pause(run *run, sv_error *error)
{
    sv_trainer *trainer = run->trainer;
    sv_position *position = &trainer->position;
    const sv_sync_job job = {.context = run,
                             .train = train_chunk,
                             .fill_cache = fill_cache,
                             .flush_cache = flush_cache,
                             .poll = report_if_due};
    const sv_status status = sv_sync_run(trainer->sync, &job, position, error);
    if (status != SV_OK && status != SV_ERROR_CANCELLED)
        return status;
    /* One thread can fail while another pauses. */
    SV_TRY(sv_trainer_check_usable(trainer, error));
    SV_TRY(position->failure = sv_precision_make_room(trainer, error));
    return status;
}

static sv_status finish_epoch(run *run, sv_error *error)
{
    sv_trainer *trainer = run->trainer;
    sv_position *position = &trainer->position;
    const uint64_t per_epoch = trainer->plan.steps_per_epoch;
    if (position->steps_done % per_epoch == 0)
        position->epoch_loss = (sv_loss_total){};
    const uint64_t epoch_end = (position->steps_done / per_epoch + 1) * per_epoch;
    sv_status status = SV_OK;
    do
        status = train_until_pause(run, error);
    while (status == SV_OK && position->steps_done < epoch_end);
    if (position->failure != SV_OK)
        return status;
    SV_TRY(check_outcome(trainer, error));
    if (status == SV_OK)
        status = report_epoch(run, error);
    if (status == SV_ERROR_CANCELLED)
        sv_error_set(
            error, status, "training was cancelled at %d%%",
            (int)(100 * (double)position->steps_done / (double)sv_plan_steps(&trainer->plan)));
    return status;
}

static sv_status run_epochs(sv_trainer *trainer, uint32_t count, sv_progress_fn progress,
                            void *user, sv_error *error)
{
    SV_REQUIRE(trainer, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    SV_TRY(sv_corpus_check_ready(trainer->replay.corpus, error));
    if (sv_corpus_length(trainer->replay.corpus) != trainer->replay.length)
        return sv_fail(error, SV_ERROR_STATE, "the corpus has grown since the trainer was created");

    const double now = sv_seconds();
    run run = {.trainer = trainer,
               .progress = progress,
               .user = user,
               .start_time = now,
               .report_time = now,
               .steps_at_start = trainer->position.steps_done};
    for (; count > 0 && sv_trainer_epochs_left(trainer) > 0; count--)
        SV_TRY(finish_epoch(&run, error));
    return SV_OK;
}

sv_status sv_trainer_run(sv_trainer *trainer, sv_progress_fn progress, void *user, sv_error *error)
{
    return run_epochs(trainer, UINT32_MAX, progress, user, error);
}

sv_status sv_trainer_run_epoch(sv_trainer *trainer, sv_progress_fn progress, void *user,
                               sv_error *error)
{
    return run_epochs(trainer, 1, progress, user, error);
}

uint32_t sv_trainer_epochs_left(const sv_trainer *trainer)
{
    if (!trainer || !trainer->model)
        return 0;
    return (uint32_t)sv_divide_up(sv_plan_steps(&trainer->plan) - trainer->position.steps_done,
                                  trainer->plan.steps_per_epoch);
}
