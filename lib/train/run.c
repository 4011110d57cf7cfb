/* Running the epochs: training a range, reporting progress, and judging the outcome. */
#include "train/run.h"

#include "base/error.h"
#include "base/system.h"

#include <math.h>

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

/*
 * Visits an epoch's ranges in strides of the golden section. In a corpus that is sorted by topic or
 * by language, the last part would otherwise be learnt at the lowest rate and overwrite the first.
 */
static uint64_t place_of_range(const sv_trainer *trainer, uint64_t range)
{
    const uint64_t count = trainer->plan.range_count;
    uint64_t stride = (uint64_t)(0.6180339887 * (double)count) + 1;
    while (greatest_common_divisor(stride, count) != 1)
        stride++;
    const uint64_t shift = sv_scramble((uint64_t)trainer->model->options.seed + range / count);
    return (uint64_t)(((unsigned __int128)(range % count) * stride + shift) % count);
}

sv_status sv_train_range(sv_worker *worker, uint64_t range, sv_error *error)
{
    const sv_trainer *trainer = worker->trainer;
    const sv_options *options = &trainer->model->options;
    const sv_plan *plan = &worker->plan;
    const uint64_t length = trainer->replay.length;
    const uint64_t first = sv_min(place_of_range(trainer, range) * plan->range_length, length);
    const uint64_t rank = trainer->comm ? trainer->comm->cluster.rank : 0;
    worker->random = sv_random_stream((uint64_t)options->seed + (rank << 32), range);
    worker->negatives.next = worker->negatives.end = 0;
    SV_TRY(sv_replay_read(&trainer->replay, first, sv_min(plan->range_length, length - first),
                          &worker->random, &worker->stretch, error));

    const uint64_t total = plan->range_count * (uint64_t)options->epochs;
    const float rate = sv_rate_after(trainer, range, total);
    const sv_rates rates = {rate, rate - sv_rate_after(trainer, range + 1, total)};
    worker->pace = sv_plan_pace(plan, rate);
    sv_replica_refresh(&worker->inputs, worker->kernels);
    sv_replica_refresh(&worker->outputs, worker->kernels);
    (plan->tiled ? sv_train_tiled : sv_train_single)(worker, rates);
    sv_replica_merge(&worker->inputs, worker->kernels, plan, worker->pace);
    sv_replica_merge(&worker->outputs, worker->kernels, plan, worker->pace);
    return isfinite(worker->total.loss) ? SV_OK : sv_trainer_fail_diverged(trainer, error);
}

static double mean_loss(sv_loss_total total)
{
    return total.predictions > 0 ? total.loss / total.predictions : 0;
}

static sv_status report(sv_run *run, sv_error *error)
{
    const sv_trainer *trainer = run->trainer;
    if (!run->progress)
        return SV_OK;
    pthread_mutex_lock(&run->lock);
    const uint64_t done = trainer->steps_done;
    const sv_loss_total total = trainer->epoch_total;
    pthread_mutex_unlock(&run->lock);

    run->report_time = sv_seconds();
    const uint64_t steps = sv_trainer_step_total(trainer);
    const double steps_per_second =
        (double)(done - run->steps_at_start) / fmax(run->report_time - run->start_time, 1e-9);
    const sv_progress progress = {
        .size = sizeof progress,
        .fraction = (double)done / (double)steps,
        .words_per_second = steps_per_second *
                            (double)sv_corpus_total_tokens(trainer->replay.corpus) /
                            (double)trainer->steps_per_epoch,
        .loss = mean_loss(total),
        .seconds_left = (double)(steps - done) / steps_per_second,
        .learning_rate = sv_rate_after(trainer, done, steps),
        .bytes_sent = trainer->comm ? trainer->comm->bytes_sent : 0,
    };
    if (run->progress(run->user, &progress) != 0)
        return sv_fail(error, SV_ERROR_CANCELLED, "training was cancelled at %d%%",
                       (int)(100 * progress.fraction));
    return SV_OK;
}

sv_status sv_run_report_if_due(sv_run *run, sv_error *error)
{
    const double seconds_between_reports = 0.1;
    return sv_seconds() - run->report_time >= seconds_between_reports ? report(run, error) : SV_OK;
}

/* Vectors can be ruined without overflowing, but not without predicting worse than at the start. */
static sv_status check_outcome(sv_trainer *trainer, sv_error *error)
{
    const bool ended = trainer->steps_done == sv_trainer_step_total(trainer);
    if (ended && mean_loss(trainer->epoch_total) > 1.25 * trainer->untrained_loss)
        trainer->failure = sv_trainer_fail_diverged(trainer, error);
    return trainer->failure;
}

/* In a cluster, a wish to stop that one rank's host has is every rank's. */
static sv_status agree_to_stop(sv_trainer *trainer, sv_status status, sv_error *error)
{
    double wishes = status == SV_ERROR_CANCELLED;
    if (!trainer->comm)
        return status;
    SV_TRY(sv_comm_sum(trainer->comm, &wishes, 1, error));
    return wishes > 0 ? sv_fail(error, SV_ERROR_CANCELLED, "training was cancelled") : SV_OK;
}

static sv_status finish_epoch(sv_run *run, sv_error *error)
{
    sv_trainer *trainer = run->trainer;
    if (trainer->steps_done % trainer->steps_per_epoch == 0)
        trainer->epoch_total = (sv_loss_total){0};
    const sv_status status = (trainer->merger ? sv_run_in_lockstep : sv_run_freely)(run, error);
    if (trainer->failure == SV_OK)
        SV_TRY(check_outcome(trainer, error));
    return status == SV_OK ? agree_to_stop(trainer, report(run, error), error) : status;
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
    sv_run run = {trainer,
                  progress,
                  user,
                  now,
                  now,
                  trainer->steps_done,
                  PTHREAD_MUTEX_INITIALIZER,
                  PTHREAD_COND_INITIALIZER};
    sv_status status = SV_OK;
    for (; status == SV_OK && count > 0 && sv_trainer_epochs_left(trainer) > 0; count--)
        status = finish_epoch(&run, error);
    pthread_cond_destroy(&run.range_ended);
    pthread_mutex_destroy(&run.lock);
    return status;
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
    return (uint32_t)sv_divide_up(sv_trainer_step_total(trainer) - trainer->steps_done,
                                  trainer->steps_per_epoch);
}
