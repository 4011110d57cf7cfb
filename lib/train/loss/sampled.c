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
    size_t shared; /* N */
    size_t fresh;  /* the size of a group: those that a tile is the first to use */
    size_t sight;  /* from a tile's oldest group to the end of the group that it prefetches */
    float weight;
} sampling;

typedef struct queue {
    float **rows;
    size_t next;
    size_t end;
    size_t steps_left; /* in the batch, so that no rows are drawn and copied in vain */
    sv_random *random;
} queue;

static sv_status prepare(sv_loss *loss, const sv_loss_setup *setup, sv_error *error)
{
    const sv_options *options = &setup->model->options;
    sampling *self = loss->state = sv_arena_take(&loss->memory, 1, sizeof *self);
    SV_TRY(sv_check_memory(self, "the table of negatives", error));
    self->shared = self->fresh = (size_t)options->negatives;
    if (options->schedule == SV_SCHEDULE_TILED) {
        const double wanted = (double)options->negatives * setup->predictions;
        const size_t for_a_quad = sv_clamp(SV_NEGATIVES_BASE + SV_NEGATIVES_SLOPE * sqrt(wanted), 1,
                                           SV_MOST_FRESH_NEGATIVES);
        loss->height = setup->shape.kernels->tile_height;
        self->fresh = for_a_quad * loss->height / SV_QUAD;
        self->shared = sv_round_up(SV_USES_OF_A_NEGATIVE * for_a_quad, self->fresh);
    }
    self->sight =
        (self->shared - self->fresh) * SV_TILES_BETWEEN_USES + (1 + SV_TILES_AHEAD) * self->fresh;
    self->weight = (float)options->negatives / (float)self->shared;

    loss->extra_rows = loss->rows_per_word = self->shared;
    loss->negatives = (double)options->negatives;
    /* The most frequent word may be drawn several times for one tile. */
    loss->row_load = self->weight * setup->predictions * (double)loss->height *
                     (1 + (double)self->shared * setup->top_share);
    loss->untrained_loss = log(2) * (1 + loss->negatives);
    return sv_sampler_init(&self->sampler, setup->word_counts, (uint32_t)loss->table.count,
                           options->negative_power, error);
}

static void release(sv_loss *loss)
{
    sv_sampler_release(&((sampling *)loss->state)->sampler);
}

static void prepare_worker(sv_loss_worker *worker)
{
    const sampling *sampling = worker->loss->state;
    queue *queue = worker->state = sv_arena_take(&worker->memory, 1, sizeof *queue);
    if (queue)
        queue->rows =
            sv_arena_take(&worker->memory, sampling->sight + DRAWN_AT_ONCE, sizeof *queue->rows);
}

static void start(sv_loss_worker *worker, sv_random *random, size_t steps)
{
    queue *queue = worker->state;
    *queue = (struct queue){.rows = queue->rows, .steps_left = steps, .random = random};
}

/* Drawing many at once lets their misses in the alias table overlap. */
static void refill(queue *queue, const sampling *sampling, sv_row_map map)
{
    const size_t left = queue->end - queue->next;
    memmove(queue->rows, queue->rows + queue->next, left * sizeof *queue->rows);
    queue->next = 0;
    queue->end = sampling->sight + sv_min(DRAWN_AT_ONCE, queue->steps_left * sampling->fresh);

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

static void take_negatives(sv_loss_worker *worker, sv_tile *tile, float **rows)
{
    const sampling *sampling = worker->loss->state;
    const size_t fresh = sampling->fresh;
    queue *queue = worker->state;
    if (queue->next + sampling->sight > queue->end)
        refill(queue, sampling, worker->rows);
    float *const *oldest = queue->rows + queue->next;
    queue->next += fresh;
    queue->steps_left -= queue->steps_left > 0;
    for (size_t i = 0; i < fresh; i++) {
        sv_tile_prefetch(tile, oldest[sampling->sight - fresh + i]);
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

static float step(sv_loss_worker *worker, sv_tile *tile, const sv_targets *targets)
{
    const sampling *sampling = worker->loss->state;
    const size_t height = tile->height;
    const sv_panel panel = {.rows = worker->panel_rows,
                            .weights = targets->weights,
                            .count = targets->count + sampling->shared};
    const sv_row_map map = worker->rows;
    for (size_t j = 0; j < targets->count; j++)
        panel.rows[j] = sv_row_map_find(&map, targets->words[j]);
    take_negatives(worker, tile, panel.rows + targets->count);

    for (size_t i = 0; i < height; i += SV_QUAD) {
        const sv_quad weight = -sampling->weight * *(const sv_quad *)(targets->masses + i);
        for (size_t j = targets->count; j < panel.count; j++)
            *(sv_quad *)(panel.weights + j * height + i) = weight;
    }
    return worker->loss->shape.kernels->sampled_gradient(tile, &panel);
}

const sv_loss_kind sv_loss_ns = {.prepare = prepare,
                                 .release = release,
                                 .prepare_worker = prepare_worker,
                                 .start = start,
                                 .prefetch = prefetch,
                                 .step = step};
