/*
 * The full softmax, as three matrix products. With H [examples][dim] and V [words][dim]:
 *
 *     U = H V^T                                     scores, [examples][words]
 *     S = rate * (weights - mass * softmax(U))      steps, in place of the scores
 *     gradient = S V,   and then   V += S^T H
 *
 * All of an example's predictions share its one softmax.
 */
#include "train/loss/loss.h"
#include "train/tuning.h"

#include <math.h>

static constexpr int MOST_SCORES = 8 << 20; /* that a worker holds */

static sv_status prepare(sv_loss *loss, const sv_loss_setup *setup, sv_error *)
{
    const sv_options *options = &setup->model->options;
    const double words = (double)loss->table.count;
    sv_loss_use_every_row(loss, setup);
    loss->untrained_loss = log(words);
    if (options->schedule == SV_SCHEDULE_SINGLE)
        return SV_OK;
    /* Every example in a tile pushes on every output row, and none sees the others' pushes. */
    const double stable = SV_LARGEST_SOFTMAX_STEP /
                          ((float)options->learning_rate * setup->predictions * setup->top_share);
    const size_t height =
        sv_clamp(fmin(stable, MOST_SCORES / words), SV_QUAD, SV_TALLEST_SOFTMAX_TILE);
    loss->height = height / SV_QUAD * SV_QUAD;
    return SV_OK;
}

static void prepare_worker(sv_loss_worker *worker)
{
    const sv_loss *loss = worker->loss;
    worker->state = sv_arena_take(
        &worker->memory, loss->height * sv_padded_stride(loss->table.count), sizeof(float));
}

/* Turns one example's scores into their steps, and returns its loss. */
static float find_steps(const sv_loss *loss, const sv_tile *tile, const sv_targets *targets,
                        size_t example, float *scores)
{
    const float *weights = targets->weights + example;
    const float mass = targets->masses[example];
    float total = 0;
    for (size_t j = 0; j < targets->count; j++)
        total -= weights[j * tile->height] * scores[targets->words[j]];
    total +=
        mass * loss->shape.kernels->softmax_gradient(scores, loss->table.count, -tile->rate * mass);
    for (size_t j = 0; j < targets->count; j++)
        scores[targets->words[j]] += tile->rate * weights[j * tile->height];
    return total;
}

static float step(sv_loss_worker *worker, sv_tile *tile, const sv_targets *targets)
{
    const sv_loss *loss = worker->loss;
    const sv_row_shape shape = loss->shape;
    const size_t words = loss->table.count;
    const size_t score_stride = sv_padded_stride(words);
    const size_t output_stride = shape.stride / sizeof(float);
    float *scores = worker->state;
    float *output = worker->rows.hot_count > 0 ? worker->rows.hot : worker->rows.shared;
    for (size_t i = 0; i < targets->examples; i++)
        sv_row_read(shape, tile->hidden[i], 1, tile->scratch + i * shape.width);
    const sv_operand hidden = {.values = tile->scratch, .stride = shape.width};

    shape.kernels->multiply(&(sv_product){
        .rows = targets->examples,
        .columns = words,
        .depth = shape.dim,
        .left = hidden,
        .right = {.values = output, .stride = output_stride, .transposed = true},
        .result = scores,
        .result_stride = score_stride,
    });
    float total = 0;
    for (size_t i = 0; i < targets->examples; i++)
        total += find_steps(loss, tile, targets, i, scores + i * score_stride);
    shape.kernels->multiply(&(sv_product){
        .rows = targets->examples,
        .columns = shape.width,
        .depth = words,
        .left = {.values = scores, .stride = score_stride},
        .right = {.values = output, .stride = output_stride},
        .result = tile->gradient,
        .result_stride = shape.width,
    });
    shape.kernels->multiply(&(sv_product){
        .rows = words,
        .columns = shape.width,
        .depth = targets->examples,
        .left = {.values = scores, .stride = score_stride, .transposed = true},
        .right = hidden,
        .result = output,
        .result_stride = output_stride,
        .accumulate = true,
    });
    return total;
}

const sv_loss_kind sv_loss_softmax = {
    .prepare = prepare, .prepare_worker = prepare_worker, .step = step};
