/*
 * Running the epochs. Threads take ranges of the corpus in turn. What a range does depends only on
 * the seed and its number, and between ranges all state is in the matrices, so a run can pause there.
 */
#include "base/error.h"
#include "base/parallel.h"
#include "base/system.h"
#include "train/worker.h"

#include <math.h>
#include <pthread.h>

static const double SECONDS_BETWEEN_REPORTS = 0.1;

typedef struct run {
    sv_trainer *trainer;
    sv_progress_fn progress;
    void *user;
    double start_time;
    double report_time;
    uint64_t ranges_at_start;
    uint64_t round_start;
    pthread_mutex_t lock; /* guards the trainer's totals, and the workers' ranges */
    pthread_cond_t range_ended;
} run;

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

static float rate_after(const sv_trainer *trainer, uint64_t ranges)
{
    return trainer->plan.rate * (float)(1 - (double)ranges / (double)sv_trainer_range_total(trainer));
}

static sv_status train_range(sv_worker *worker, uint64_t range, sv_error *error)
{
    const sv_trainer *trainer = worker->trainer;
    const sv_plan *plan = &worker->plan;
    const uint64_t length = trainer->replay.length;
    const uint64_t first = sv_min(place_of_range(trainer, range) * plan->range_length, length);
    worker->random = sv_random_stream((uint64_t)trainer->model->options.seed, range);
    worker->total = (sv_loss_total){0};
    worker->negatives.next = worker->negatives.end = 0;
    SV_TRY(sv_replay_read(&trainer->replay, first, sv_min(plan->range_length, length - first),
                          &worker->random, &worker->stretch, error));

    const float rate = rate_after(trainer, range);
    const sv_rates rates = {rate, rate - rate_after(trainer, range + 1)};
    worker->pace = sv_plan_pace(plan, rate);
    sv_replica_refresh(&worker->inputs);
    sv_replica_refresh(&worker->outputs);
    (plan->tiled ? sv_train_tiled : sv_train_single)(worker, rates);
    sv_replica_merge(&worker->inputs, worker->kernels, plan, worker->pace);
    sv_replica_merge(&worker->outputs, worker->kernels, plan, worker->pace);
    return isfinite(worker->total.loss) ? SV_OK : sv_trainer_fail_diverged(trainer, error);
}

static double mean_loss(sv_loss_total total)
{
    return total.predictions > 0 ? total.loss / total.predictions : 0;
}

static sv_status report(run *run, sv_error *error)
{
    const sv_trainer *trainer = run->trainer;
    if (!run->progress)
        return SV_OK;
    pthread_mutex_lock(&run->lock);
    const uint64_t done = trainer->ranges_done;
    const sv_loss_total total = trainer->epoch_total;
    pthread_mutex_unlock(&run->lock);

    run->report_time = sv_seconds();
    const double ranges_per_second =
        (double)(done - run->ranges_at_start) / fmax(run->report_time - run->start_time, 1e-9);
    const sv_progress progress = {
        .size = sizeof progress,
        .fraction = (double)done / (double)sv_trainer_range_total(trainer),
        .words_per_second = ranges_per_second * (double)trainer->replay.corpus->tokens /
                            (double)trainer->plan.range_count,
        .loss = mean_loss(total),
        .seconds_left = (double)(sv_trainer_range_total(trainer) - done) / ranges_per_second,
        .learning_rate = rate_after(trainer, done),
    };
    if (run->progress(run->user, &progress) != 0)
        return sv_fail(error, SV_ERROR_CANCELLED, "training was cancelled at %d%%",
                       (int)(100 * progress.fraction));
    return SV_OK;
}

/* A thread that lost its processor would come back with stale rows, unless the others waited. */
static void wait_for_stragglers(run *run, sv_worker *worker, uint64_t range)
{
    const sv_trainer *trainer = run->trainer;
    const uint64_t longest_lead = 2 * (uint64_t)trainer->plan.threads + sv_trainer_range_total(trainer) / 256;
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
    run *run = context;
    sv_trainer *trainer = run->trainer;
    sv_worker *worker = trainer->workers[number];
    wait_for_stragglers(run, worker, run->round_start + index);
    const sv_status status = train_range(worker, run->round_start + index, error);

    pthread_mutex_lock(&run->lock);
    worker->range = UINT64_MAX;
    pthread_cond_broadcast(&run->range_ended);
    if (status == SV_OK) {
        trainer->ranges_done++;
        trainer->epoch_total.loss += worker->total.loss;
        trainer->epoch_total.predictions += worker->total.predictions;
    } else {
        trainer->failure = status;
    }
    pthread_mutex_unlock(&run->lock);

    const bool is_callers_thread = number == 0;
    if (status == SV_OK && is_callers_thread &&
        sv_seconds() - run->report_time >= SECONDS_BETWEEN_REPORTS)
        return report(run, error);
    return status;
}

/* Vectors can be ruined without overflowing, but not without predicting worse than at the start. */
static sv_status check_outcome(sv_trainer *trainer, sv_error *error)
{
    const bool ended = trainer->ranges_done == sv_trainer_range_total(trainer);
    if (ended && mean_loss(trainer->epoch_total) > 1.25 * sv_loss_untrained(trainer->model))
        trainer->failure = sv_trainer_fail_diverged(trainer, error);
    return trainer->failure;
}

static sv_status finish_epoch(run *run, sv_error *error)
{
    sv_trainer *trainer = run->trainer;
    const sv_plan *plan = &trainer->plan;
    const size_t done_in_epoch = trainer->ranges_done % plan->range_count;
    if (done_in_epoch == 0)
        trainer->epoch_total = (sv_loss_total){0};
    run->round_start = trainer->ranges_done;
    const sv_status status =
        sv_parallel_for(plan->threads, plan->range_count - done_in_epoch, 1, take_range, run, error);
    if (trainer->failure == SV_OK)
        SV_TRY(check_outcome(trainer, error));
    return status == SV_OK ? report(run, error) : status;
}

sv_status sv_trainer_run(sv_trainer *trainer, sv_progress_fn progress, void *user, sv_error *error)
{
    SV_REQUIRE(trainer, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    SV_TRY(sv_corpus_check_whole(trainer->replay.corpus, error));
    if (sv_corpus_length(trainer->replay.corpus) != trainer->replay.length)
        return sv_fail(error, SV_ERROR_STATE, "the corpus has grown since the trainer was created");

    const double now = sv_seconds();
    run run = {
        .trainer = trainer,
        .progress = progress,
        .user = user,
        .start_time = now,
        .report_time = now,
        .ranges_at_start = trainer->ranges_done,
        .lock = PTHREAD_MUTEX_INITIALIZER, .range_ended = PTHREAD_COND_INITIALIZER,
    };
    sv_status status = SV_OK;
    while (status == SV_OK && trainer->ranges_done < sv_trainer_range_total(trainer))
        status = finish_epoch(&run, error);
    pthread_mutex_destroy(&run.lock);
    return status;
}
