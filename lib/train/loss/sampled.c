/*
 * Negative sampling. With hidden rows h_i, output rows v_j and weights w[j][i], a tile's loss is
 *
 *     sum over targets j of     w[j][i] log(1 + exp(-v_j . h_i))
 *   + sum over negatives n of   mass[i] (neg / N) log(1 + exp(v_n . h_i))
 *
 * All of a tile's examples share its N negatives, whose weight neg / N leaves each prediction with
 * `neg` of them in expectation. Under the single schedule, N is `neg`.
 *
 * Fetching a row costs more than using it, so each group of negatives that is drawn serves several
 * tiles. Those lie some way apart, because neighbouring tiles have like contexts and would push the
 * row the same way. So the draws form a queue, of which a tile takes groups at even spacing.
 *
 * With s = sigmoid(v . h), a negative steps h by -s v. In skip-gram most negatives have much the
 * same s, so most of the noise in that comes from which v was drawn. A control variate replaces
 * that part by its expectation: with a baseline b near the mean of s, h steps by -(s - b) v - b
 * mean(v), which is the same on average. Fewer negatives then do as well. CBOW's sigmoids differ
 * too much for it. The rows' own steps must not be treated likewise: two running means would chase
 * each other.
 */
#include "base/error.h"
#include "train/loss/loss.h"
#include "train/loss/sampler.h"
#include "train/quad.h"
#include "train/tuning.h"

#include <math.h>

enum {
    DRAWN_AT_ONCE = 512,
    DRAWS_AHEAD = 32 /* at which the alias table is prefetched */
};

typedef struct sampling {
    sv_sampler sampler;
    size_t shared;     /* N */
    size_t fresh;      /* the size of a group: those that a tile is the first to use */
    size_t queue_span; /* from a tile's oldest group to the end of the group that it prefetches */
    float weight;
    bool has_baseline;
    /* There are few labels, so one would often be drawn as its own negative. */
    bool ignores_own_labels;
} sampling;

typedef struct queue {
    sv_row **rows;
    size_t next;
    size_t end;
    size_t steps_left; /* in the batch, so that no rows are drawn and copied in vain */
    sv_random *random;
} queue;

/*
 * The control variate: b and mean(v) above. It starts afresh in each batch, so that a chunk's
 * result does not depend on which chunks the thread trained before.
 */
typedef struct baseline {
    float level;
    float *mean;
    sv_row *mean_row; /* the same, for the kernel */
    size_t steps;
    sv_loss_total total;
} baseline;

typedef struct drawing {
    queue queue;
    baseline baseline;
} drawing;

static sv_status prepare(sv_loss *loss, const sv_loss_setup *setup, sv_error *error)
{
    const sv_options *options = &setup->model->options;
    sampling *self = loss->state = sv_arena_take(&loss->memory, 1, sizeof *self);
    SV_TRY(sv_check_memory(self, "the table of negatives", error));
    SV_TRY(sv_sampler_init(&self->sampler, setup->word_counts, (uint32_t)loss->table.count,
                           options->negative_power, error));
    self->shared = self->fresh = (size_t)options->negatives;
    if (options->schedule == SV_SCHEDULE_TILED) {
        const double wanted = (double)options->negatives * setup->predictions;
        loss->height = setup->shape.rows->tile_height;
        self->has_baseline = options->model == SV_SKIPGRAM && loss->height == SV_QUAD &&
                             self->sampler.variety >= SV_LEAST_VARIETY_FOR_BASELINE;
        const double share = self->has_baseline ? SV_NEGATIVES_WITH_BASELINE : 1;
        const size_t for_a_quad =
            sv_clamp(share * (SV_NEGATIVES_BASE + SV_NEGATIVES_SLOPE * sqrt(wanted)),
                     SV_FEWEST_FRESH_NEGATIVES, SV_MOST_FRESH_NEGATIVES);
        self->fresh = for_a_quad * loss->height / SV_QUAD;
        self->shared = sv_round_up(SV_USES_OF_A_NEGATIVE * for_a_quad, self->fresh);
    }
    self->queue_span =
        (self->shared - self->fresh) * SV_TILES_BETWEEN_USES + (1 + SV_TILES_AHEAD) * self->fresh;
    self->ignores_own_labels = options->model == SV_CLASSIFIER;
    self->weight = (float)options->negatives / (float)self->shared;

    loss->extra_rows = loss->rows_per_word = self->shared;
    loss->thinning = SV_SAMPLED_THINNING;
    loss->negatives = (double)options->negatives;
    /* The most frequent word may be drawn several times for one tile. */
    loss->row_load =
        self->weight * (double)loss->height * (1 + (double)self->shared * setup->top_share);
    loss->untrained_loss = log(2) * (1 + loss->negatives);
    return SV_OK;
}

static void release(sv_loss *loss)
{
    sv_sampler_release(&((sampling *)loss->state)->sampler);
}

static void prepare_worker(sv_loss_worker *worker)
{
    const sampling *sampling = worker->loss->state;
    drawing *self = worker->state = sv_arena_take(&worker->memory, 1, sizeof *self);
    if (!self)
        return;
    self->queue.rows =
        sv_arena_take(&worker->memory, sampling->queue_span + DRAWN_AT_ONCE, sizeof(sv_row *));
    self->baseline.mean = sv_arena_take(&worker->memory, worker->loss->shape.width, sizeof(float));
    self->baseline.mean_row = sv_arena_take(&worker->memory, 1, worker->loss->shape.stride);
}

static void start(sv_loss_worker *worker, sv_random *random, size_t steps)
{
    drawing *self = worker->state;
    self->queue = (queue){.rows = self->queue.rows, .steps_left = steps, .random = random};
    self->baseline = (baseline){.mean = self->baseline.mean, .mean_row = self->baseline.mean_row};
}

/* Drawing many at once lets their misses in the alias table overlap. */
static void refill(queue *queue, const sampling *sampling, sv_row_map map)
{
    const size_t left = queue->end - queue->next;
    memmove(queue->rows, queue->rows + queue->next, left * sizeof *queue->rows);
    queue->next = 0;
    queue->end = sampling->queue_span + sv_min(DRAWN_AT_ONCE, queue->steps_left * sampling->fresh);

    const sv_sampler sampler = sampling->sampler;
    sv_random random = {sv_random_next(queue->random)};
    sv_random ahead = random;
    for (size_t i = 0; i < DRAWS_AHEAD; i++)
        __builtin_prefetch(&sampler.slots[sv_sampler_slot(&sampler, sv_random_next(&ahead))]);
    for (size_t i = left; i < queue->end; i++) {
        __builtin_prefetch(&sampler.slots[sv_sampler_slot(&sampler, sv_random_next(&ahead))]);
        queue->rows[i] = sv_row_map_find(&map, sv_sampler_at(&sampler, sv_random_next(&random)));
    }
}

static void take_negatives(sv_loss_worker *worker, sv_tile *tile, sv_row **rows)
{
    const sampling *sampling = worker->loss->state;
    const size_t fresh = sampling->fresh;
    queue *queue = &((drawing *)worker->state)->queue;
    if (queue->next + sampling->queue_span > queue->end)
        refill(queue, sampling, worker->rows);
    sv_row *const *oldest = queue->rows + queue->next;
    queue->next += fresh;
    queue->steps_left -= queue->steps_left > 0;
    for (size_t i = 0; i < fresh; i++) {
        sv_tile_prefetch(tile, oldest[sampling->queue_span - fresh + i]);
        for (size_t group = 0; group < sampling->shared; group += fresh)
            rows[group + i] = oldest[group * SV_TILES_BETWEEN_USES + i];
    }
}

static void prefetch(sv_loss_worker *worker, const uint32_t *words, size_t count, sv_tile *tile)
{
    const sv_row_map map = worker->rows;
    for (size_t j = 0; j < count; j++)
        sv_tile_prefetch(tile, sv_row_map_peek(&map, words[j]));
}

/*
 * Updates the running mean of the negatives, and the level b. It must see the negatives before
 * their step, which pushes them all the same way and would bias the mean.
 */
static void update_baseline(baseline *baseline, const sv_loss *loss, sv_row *const *negatives,
                            size_t count)
{
    const sv_row_shape shape = loss->shape;
    const size_t samples =
        sv_min(1 + baseline->steps / SV_STEPS_BETWEEN_SAMPLES, SV_SAMPLES_IN_A_MEAN);
    const float share = 1 / (float)samples;
    float weights[SV_USES_OF_A_NEGATIVE * SV_MOST_FRESH_NEGATIVES];
    float part[SV_MOST_DIM];
    for (size_t j = 0; j < count; j++)
        weights[j] = share / (float)count;
    shape.rows->sum_rows(part, (const sv_row *const *)negatives, weights, count, shape.width);
    for (size_t d = 0; d < shape.width; d++)
        baseline->mean[d] = baseline->mean[d] * (1 - share) + part[d];
    shape.rows->write_row(baseline->mean_row, baseline->mean, shape.width, nullptr);

    const double level =
        SV_BASELINE_FOR_A_LOSS * sv_loss_total_mean(baseline->total) / loss->negatives;
    baseline->level = (float)fmin(level, 0.5);
}

static float step_with_baseline(sv_loss_worker *worker, const sv_tile *tile,
                                const sv_targets *targets, sv_panel panel)
{
    baseline *baseline = &((drawing *)worker->state)->baseline;
    if (baseline->steps % SV_STEPS_BETWEEN_SAMPLES == 0)
        update_baseline(baseline, worker->loss, panel.rows + targets->count,
                        panel.count - targets->count);
    baseline->steps++;
    panel.mean_negative = baseline->mean_row;
    panel.baseline = baseline->level;
    const float loss = worker->loss->shape.rows->sampled_gradient(tile, &panel);
    const float *masses = targets->masses;
    const float predictions = masses[0] + masses[1] + masses[2] + masses[3];
    sv_loss_total_add(&baseline->total, (sv_loss_total){.loss = loss, .predictions = predictions});
    return loss;
}

/* A classifier's target i is example i's label. A negative that is that label gets no weight. */
static void ignore_own_labels(const sv_panel *panel, size_t target_count, size_t height)
{
    for (size_t i = 0; i < target_count; i++)
        for (size_t j = target_count; j < panel->count; j++)
            if (panel->rows[j] == panel->rows[i])
                panel->weights[j * height + i] = 0;
}

static float step(sv_loss_worker *worker, sv_tile *tile, const sv_targets *targets)
{
    const sampling *sampling = worker->loss->state;
    const size_t height = tile->height;
    const sv_panel panel = {.rows = worker->panel_rows,
                            .weights = targets->weights,
                            .count = targets->count + sampling->shared,
                            .own_count = targets->are_own ? height : 0};
    const sv_row_map map = worker->rows;
    for (size_t j = 0; j < targets->count; j++)
        panel.rows[j] = sv_row_map_find(&map, targets->words[j]);
    take_negatives(worker, tile, panel.rows + targets->count);

    for (size_t i = 0; i < height; i += SV_QUAD) {
        const sv_quad weight = -sampling->weight * *(const sv_quad *)(targets->masses + i);
        for (size_t j = targets->count; j < panel.count; j++)
            *(sv_quad *)(panel.weights + j * height + i) = weight;
    }
    if (sampling->ignores_own_labels)
        ignore_own_labels(&panel, targets->count, height);
    if (sampling->has_baseline)
        return step_with_baseline(worker, tile, targets, panel);
    return worker->loss->shape.rows->sampled_gradient(tile, &panel);
}

const sv_loss_kind sv_loss_ns = {.prepare = prepare,
                                 .release = release,
                                 .prepare_worker = prepare_worker,
                                 .start = start,
                                 .prefetch = prefetch,
                                 .step = step};
