/*
 * The single schedule: one example at a time, with its own negatives and nothing cached. It is the
 * equations as written, and the oracle for the tiled schedule.
 */
#include "train/merge.h"
#include "train/worker.h"

#include <string.h>

static void read_word(const sv_worker *worker, uint32_t word, float *vector)
{
    if (worker->plan.subwords)
        sv_weights_pull(&worker->weights, word, vector);
    else
        sv_copy_shared(worker->kernels, vector, sv_replica_row(&worker->inputs, word),
                       worker->plan.width);
}

/* Adds `scale` times the gradient to every row in the word's bag. */
static void step_word(const sv_worker *worker, uint32_t word, float scale)
{
    const sv_trainer *trainer = worker->trainer;
    const float *gradient = worker->tile.gradient;
    if (worker->plan.subwords) {
        sv_weights_push(&worker->weights, word, scale * trainer->bags.of_word[word].gain, gradient);
    } else if (!sv_trainer_freezes(trainer, word)) {
        float *row = sv_replica_row(&worker->inputs, word);
        worker->kernels->add_to_rows(&row, &scale, 1, gradient, worker->plan.width);
    }
}

/* The tile's first example is the only one with any weight. */
static void predict(sv_worker *worker, uint32_t target)
{
    memset(worker->targets.weights, 0, worker->tile.height * sizeof(float));
    worker->targets.weights[0] = worker->masses[0] = 1;
    sv_loss_step(worker, 1, &target, 1);
}

static void train_skipgram(sv_worker *worker, size_t centre, size_t first, size_t end)
{
    const uint32_t *words = worker->stretch.words;
    for (size_t context = first; context < end; context++) {
        if (context == centre)
            continue;
        read_word(worker, words[centre], worker->hidden);
        predict(worker, words[context]);
        step_word(worker, words[centre], 1);
    }
}

static void train_cbow(sv_worker *worker, size_t centre, size_t first, size_t end)
{
    const sv_plan *plan = &worker->plan;
    const uint32_t *words = worker->stretch.words;
    const float *rows[2 * SV_MOST_WINDOW];
    float weights[2 * SV_MOST_WINDOW];
    size_t count = 0;
    float total = 0;
    for (size_t context = first; context < end; context++) {
        if (context == centre)
            continue;
        float *vector = worker->visitors + count * plan->stride;
        read_word(worker, words[context], vector);
        const bool by_size = plan->subwords && !plan->textbook;
        total += weights[count] = by_size ? worker->trainer->bags.of_word[words[context]].size : 1;
        rows[count++] = vector;
    }
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        weights[i] /= total;
    worker->kernels->sum_rows(worker->hidden, rows, weights, count, plan->width);
    predict(worker, words[centre]);
    for (size_t context = first; context < end; context++)
        if (context != centre)
            step_word(worker, words[context], plan->textbook ? 1 / (float)count : 1);
}

void sv_train_single(sv_worker *worker, sv_rates rates)
{
    const sv_stretch *stretch = &worker->stretch;
    for (size_t i = 0; i < worker->tile.height; i++)
        worker->tile.hidden[i] = worker->hidden + i * worker->plan.stride;
    for (size_t centre = 0; centre < stretch->count; centre++) {
        worker->tile.rate = sv_rate_at(rates, centre, stretch->count);
        const size_t reach = 1 + sv_random_below(&worker->random, (uint32_t)worker->plan.window);
        const size_t first = centre - sv_min(reach, (size_t)stretch->before[centre]);
        const size_t end = centre + sv_min(reach, (size_t)stretch->after[centre]) + 1;
        (worker->plan.cbow ? train_cbow : train_skipgram)(worker, centre, first, end);
    }
}
