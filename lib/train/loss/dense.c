/*
 * The two losses that score every output row. A prediction of target t costs
 *
 *     softmax       -v_t . h + log(sum over j of exp(v_j . h))
 *     one-vs-all    -v_t . h + sum over j of log(1 + exp(v_j . h))
 *
 * Under the second, each row is a logistic choice of its own, so an example may have several
 * targets for a mass of 1. With H [examples][dim] and V [rows][dim], a step is three products:
 *
 *     U = V H^T                                     scores, [rows][examples]
 *     S = rate * (weights - mass * P(U))            steps, where P is the softmax or the sigmoid
 *     gradient = S^T V,   and then   V += S H
 */
#include "train/loss/loss.h"
#include "train/tuning.h"

#include <math.h>

enum {
    COLUMNS = SV_MOST_LANES, /* of the scores, and so the most examples in a tile */
    /* The last two products take this much of V at a time, which stays in the nearest cache. */
    BYTES_AT_ONCE = 16 << 10,
    ROWS_IN_A_KERNEL = 6,
};

typedef struct scratch {
    float *scores;     /* [rows][COLUMNS] */
    float *hidden;     /* [COLUMNS][width] */
    float *transposed; /* [dim][COLUMNS] */
} scratch;

static void use_every_row(sv_loss *loss, const sv_loss_setup *setup)
{
    const sv_options *options = &setup->model->options;
    const size_t count = loss->table.count;
    /* Every row is stepped, but far only when its word is likely, so it counts its word's uses. */
    loss->table = (sv_parameters){.count = count, .uses = setup->word_uses, .is_dense = true};
    loss->rows_per_word = count;
    /* A classifier's few rows would pass between the processors' caches at every step. */
    if (options->model == SV_CLASSIFIER && count * loss->shape.stride <= SV_MOST_DENSE_COPY_BYTES)
        loss->table.hot_end = SV_HOT_FIRST;
}

/*
 * Every example in a tile steps every output row without seeing the others' steps. So a tile is
 * only as tall as keeps their sum safe for the most frequent target's row.
 */
static void choose_height(sv_loss *loss, const sv_loss_setup *setup)
{
    const sv_options *options = &setup->model->options;
    const double largest =
        options->model == SV_CLASSIFIER ? SV_LARGEST_LABEL_STEP : SV_LARGEST_SOFTMAX_STEP;
    const double stable =
        largest / (options->learning_rate * setup->predictions * setup->top_share);
    if (options->schedule == SV_SCHEDULE_TILED)
        loss->height = sv_clamp(stable, SV_QUAD, COLUMNS) / SV_QUAD * SV_QUAD;
}

static sv_status prepare_softmax(sv_loss *loss, const sv_loss_setup *setup, sv_error *)
{
    use_every_row(loss, setup);
    choose_height(loss, setup);
    loss->untrained_loss = log((double)loss->table.count);
    return SV_OK;
}

static sv_status prepare_one_vs_all(sv_loss *loss, const sv_loss_setup *setup, sv_error *)
{
    use_every_row(loss, setup);
    if (setup->model->options.model == SV_CLASSIFIER)
        choose_height(loss, setup);
    loss->negatives = (double)loss->table.count - 1;
    loss->row_load = SV_QUAD;
    loss->untrained_loss = log(2) * (double)loss->table.count;
    return SV_OK;
}

static void prepare_worker(sv_loss_worker *worker)
{
    const sv_loss *loss = worker->loss;
    scratch *self = worker->state = sv_arena_take(&worker->memory, 1, sizeof *self);
    if (!self)
        return;
    self->scores = sv_arena_take(&worker->memory, loss->table.count, COLUMNS * sizeof(float));
    self->hidden = sv_arena_take(&worker->memory, loss->shape.width, COLUMNS * sizeof(float));
    self->transposed = sv_arena_take(&worker->memory, loss->shape.dim, COLUMNS * sizeof(float));
}

static void find_scores(const sv_loss *loss, const scratch *self, sv_operand output,
                        const sv_tile *tile, size_t examples)
{
    const sv_row_shape shape = loss->shape;
    for (size_t i = 0; i < examples; i++) {
        float *hidden = self->hidden + i * shape.width;
        sv_row_read(shape, tile->hidden[i], 1, hidden);
        for (size_t d = 0; d < shape.dim; d++)
            self->transposed[d * COLUMNS + i] = hidden[d];
    }
    shape.kernels->multiply_padded(&(sv_product){
        .rows = loss->table.count,
        .columns = COLUMNS,
        .depth = shape.dim,
        .left = output,
        .right = {.values = self->transposed, .stride = COLUMNS},
        .result = self->scores,
        .result_stride = COLUMNS,
    });
}

/* Turns the scores into their steps, and returns the loss. */
static float find_steps(const sv_loss *loss, sv_activation_fn activate, const sv_tile *tile,
                        const sv_targets *targets, float *scores)
{
    float scales[COLUMNS] = {};
    float losses[COLUMNS];
    float total = 0;
    for (size_t j = 0; j < targets->count; j++)
        for (size_t i = 0; i < targets->examples; i++)
            total -= targets->weights[j * tile->height + i] *
                     scores[(size_t)targets->words[j] * COLUMNS + i];
    for (size_t i = 0; i < targets->examples; i++)
        scales[i] = -tile->rate * targets->masses[i];
    activate(scores, loss->table.count, scales, losses);
    for (size_t i = 0; i < targets->examples; i++)
        total += targets->masses[i] * losses[i];
    for (size_t j = 0; j < targets->count; j++)
        for (size_t i = 0; i < targets->examples; i++)
            scores[(size_t)targets->words[j] * COLUMNS + i] +=
                tile->rate * targets->weights[j * tile->height + i];
    return total;
}

static float step(sv_loss_worker *worker, sv_activation_fn activate, sv_tile *tile,
                  const sv_targets *targets)
{
    const sv_loss *loss = worker->loss;
    const sv_row_shape shape = loss->shape;
    const scratch *self = worker->state;
    const size_t stride = shape.stride / sizeof(float);
    float *output = worker->rows.hot_count > 0 ? worker->rows.hot : worker->rows.shared;
    find_scores(loss, self, (sv_operand){.values = output, .stride = stride}, tile,
                targets->examples);
    const float total = find_steps(loss, activate, tile, targets, self->scores);

    const size_t rows_at_once = sv_round_up(BYTES_AT_ONCE / shape.stride, ROWS_IN_A_KERNEL);
    for (size_t first = 0; first < loss->table.count; first += rows_at_once) {
        const size_t rows = sv_min(rows_at_once, loss->table.count - first);
        const float *steps = self->scores + first * COLUMNS;
        shape.kernels->multiply_padded(&(sv_product){
            .rows = targets->examples,
            .columns = shape.width,
            .depth = rows,
            .left = {.values = steps, .stride = COLUMNS, .transposed = true},
            .right = {.values = output + first * stride, .stride = stride},
            .result = tile->gradient,
            .result_stride = shape.width,
            .accumulate = first > 0,
        });
        shape.kernels->multiply_padded(&(sv_product){
            .rows = rows,
            .columns = shape.width,
            .depth = targets->examples,
            .left = {.values = steps, .stride = COLUMNS},
            .right = {.values = self->hidden, .stride = shape.width},
            .result = output + first * stride,
            .result_stride = stride,
            .accumulate = true,
        });
    }
    return total;
}

static float step_softmax(sv_loss_worker *worker, sv_tile *tile, const sv_targets *targets)
{
    return step(worker, worker->loss->shape.kernels->softmax_columns, tile, targets);
}

static float step_one_vs_all(sv_loss_worker *worker, sv_tile *tile, const sv_targets *targets)
{
    return step(worker, worker->loss->shape.kernels->sigmoid_columns, tile, targets);
}

const sv_loss_kind sv_loss_softmax = {
    .prepare = prepare_softmax, .prepare_worker = prepare_worker, .step = step_softmax};
const sv_loss_kind sv_loss_ova = {
    .prepare = prepare_one_vs_all, .prepare_worker = prepare_worker, .step = step_one_vs_all};
