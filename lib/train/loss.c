/* The output layer: negative sampling and the full softmax. */
#include "train/quad.h"
#include "train/worker.h"

#include <math.h>
#include <string.h>

/* Shared negatives are weighted so that each prediction still has `neg` of them in expectation. */
static float step_sampled(sv_worker *worker, const uint32_t *words, size_t count)
{
    const size_t height = worker->tile.height;
    const size_t negatives = worker->plan.negatives;
    sv_panel *targets = &worker->targets;
    for (size_t j = 0; j < count; j++)
        targets->rows[j] = sv_replica_row(&worker->outputs, words[j]);
    sv_negatives_next(worker, targets->rows + count);
    targets->count = count + negatives;

    for (size_t i = 0; i < height; i += SV_QUAD) {
        const sv_quad weight = -worker->plan.negative_weight * *(sv_quad *)(worker->masses + i);
        for (float *at = targets->weights + count * height + i, *end = at + negatives * height;
             at < end; at += height)
            *(sv_quad *)at = weight;
    }
    return worker->kernels->sampled_gradient(&worker->tile, targets);
}

/* Turns one example's scores into their steps. All of its predictions share the one softmax. */
static float soften(sv_worker *worker, size_t example, float *scores, const uint32_t *words,
                    size_t count)
{
    const sv_tile *tile = &worker->tile;
    const float *weights = worker->targets.weights + example;
    const float mass = worker->masses[example];
    float loss = 0;
    for (size_t j = 0; j < count; j++)
        loss -= weights[j * tile->height] * scores[words[j]];
    loss += mass * worker->kernels->softmax_gradient(scores, worker->trainer->model->output.count,
                                                     -tile->rate * mass);
    for (size_t j = 0; j < count; j++)
        scores[words[j]] += tile->rate * weights[j * tile->height];
    return loss;
}

static float step_softmax(sv_worker *worker, size_t examples, const uint32_t *words, size_t count)
{
    const sv_tile *tile = &worker->tile;
    const sv_rows *output = &worker->trainer->model->output;
    const size_t stride = worker->plan.stride;
    const size_t score_stride = sv_padded_stride(output->count);
    for (size_t i = 0; i < examples; i++)
        memcpy(tile->scratch + i * tile->width, tile->hidden[i], tile->width * sizeof(float));
    const sv_operand hidden = {tile->scratch, tile->width, false};

    worker->kernels->multiply(&(sv_product){examples, output->count, output->dim, hidden,
                                            {output->owned, stride, true}, worker->scores,
                                            score_stride, false});
    float loss = 0;
    for (size_t i = 0; i < examples; i++)
        loss += soften(worker, i, worker->scores + i * score_stride, words, count);
    worker->kernels->multiply(&(sv_product){examples, tile->width, output->count,
                                            {worker->scores, score_stride, false},
                                            {output->owned, stride, false}, tile->gradient,
                                            tile->width, false});
    worker->kernels->multiply(&(sv_product){output->count, tile->width, examples,
                                            {worker->scores, score_stride, true}, hidden,
                                            output->owned, stride, true});
    return loss;
}

void sv_loss_step(sv_worker *worker, size_t examples, const uint32_t *words, size_t count)
{
    if (worker->trainer->model->options.loss == SV_LOSS_SOFTMAX)
        worker->total.loss += step_softmax(worker, examples, words, count);
    else
        worker->total.loss += step_sampled(worker, words, count);
    worker->tile.upcoming_count = 0;

    float predictions = 0;
    for (size_t i = 0; i < examples; i++)
        predictions += worker->masses[i];
    worker->total.predictions += predictions;
}

double sv_loss_untrained(const sv_model *model)
{
    if (model->options.loss == SV_LOSS_SOFTMAX)
        return log(sv_vocab_size(model->vocab));
    return log(2) * (double)(1 + model->options.negatives);
}
