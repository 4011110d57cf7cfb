/* The output layer: negative sampling, and the full and the hierarchical softmax. */
#include "base/error.h"
#include "train/merge.h"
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
        sv_copy_shared(worker->kernels, tile->scratch + i * tile->width, tile->hidden[i],
                       tile->width);
    const sv_operand hidden = {tile->scratch, tile->width, false};

    worker->kernels->multiply(&(sv_product){examples,
                                            output->count,
                                            output->dim,
                                            hidden,
                                            {worker->weights.output, stride, true},
                                            worker->scores,
                                            score_stride,
                                            false});
    float loss = 0;
    for (size_t i = 0; i < examples; i++)
        loss += soften(worker, i, worker->scores + i * score_stride, words, count);
    worker->kernels->multiply(&(sv_product){examples,
                                            tile->width,
                                            output->count,
                                            {worker->scores, score_stride, false},
                                            {worker->weights.output, stride, false},
                                            tile->gradient,
                                            tile->width,
                                            false});
    worker->kernels->multiply(&(sv_product){output->count,
                                            tile->width,
                                            examples,
                                            {worker->scores, score_stride, true},
                                            hidden,
                                            worker->weights.output,
                                            stride,
                                            true});
    return loss;
}

static float step_path(sv_worker *worker)
{
    sv_tile tile = worker->tile;
    tile.gradient = worker->path_gradient;
    const float loss = worker->kernels->sampled_gradient(&tile, &worker->path);
    worker->kernels->add_to_rows(&worker->tile.gradient, &(float){1}, 1, tile.gradient,
                                 tile.height * tile.width);
    worker->tile.upcoming_count = worker->path.count = 0;
    return loss;
}

/* Each node on a word's path is a logistic choice, as a sampled row is. The tile is one quad. */
static float step_tree(sv_worker *worker, const uint32_t *words, size_t count)
{
    sv_panel *path = &worker->path;
    float loss = 0;
    memset(worker->tile.gradient, 0, SV_QUAD * worker->tile.width * sizeof(float));
    for (size_t j = 0; j < count; j++) {
        const sv_quad weight = ((const sv_quad *)worker->targets.weights)[j];
        if (weight[0] + weight[1] + weight[2] + weight[3] == 0)
            continue;
        const sv_quad by_side[] = {-weight, weight};
        for (sv_climb climb = {words[j]}; sv_tree_climb(worker->trainer->tree, &climb);) {
            if (path->count == SV_PATH_ROWS)
                loss += step_path(worker);
            path->rows[path->count] = sv_replica_row(&worker->outputs, climb.node);
            ((sv_quad *)path->weights)[path->count++] = by_side[climb.from_right];
        }
        /* Every path ends at the root, which could not take a whole window's steps at once. */
        if (!worker->plan.cbow)
            loss += step_path(worker);
    }
    return path->count > 0 ? loss + step_path(worker) : loss;
}

void sv_loss_step(sv_worker *worker, size_t examples, const uint32_t *words, size_t count)
{
    const int64_t kind = worker->trainer->model->options.loss;
    const float loss = kind == SV_LOSS_SAMPLED ? step_sampled(worker, words, count)
                       : kind == SV_LOSS_TREE  ? step_tree(worker, words, count)
                                               : step_softmax(worker, examples, words, count);
    worker->tile.upcoming_count = 0;

    float predictions = 0;
    for (size_t i = 0; i < examples; i++)
        predictions += worker->masses[i];

    worker->total.loss += loss;
    worker->total.predictions += predictions;
}

void sv_loss_expect(sv_worker *worker, uint32_t word)
{
    enum {
        NODES_IN_CACHE = 512
    }; /* those nearest to the root */
    const sv_tree *tree = worker->trainer->tree;
    if (!tree)
        sv_worker_expect(worker, sv_replica_row(&worker->outputs, word));
    for (sv_climb climb = {word};
         tree && sv_tree_climb(tree, &climb) && climb.node + NODES_IN_CACHE < tree->word_count;)
        sv_worker_expect(worker, sv_replica_row(&worker->outputs, climb.node));
}

/* A model that knows nothing takes each choice on a path as a coin toss. */
static sv_status prepare_tree(sv_trainer *trainer, sv_error *error)
{
    SV_TRY(sv_model_tree(trainer->model, &trainer->tree, error));
    double words = 0;
    double choices = 0;
    for (uint32_t word = 0; word < trainer->tree->word_count; word++) {
        const float uses = trainer->replay.uses[word];
        words += uses;
        for (sv_climb climb = {word}; sv_tree_climb(trainer->tree, &climb);) {
            trainer->output_uses[climb.node] += uses;
            choices += uses;
        }
    }
    trainer->untrained_loss = log(2) * choices / words;
    return SV_OK;
}

sv_status sv_loss_prepare(sv_trainer *trainer, sv_error *error)
{
    const sv_options *options = &trainer->model->options;
    const uint32_t words = sv_vocab_size(trainer->model->vocab);
    trainer->output_uses = sv_allocate(words, sizeof *trainer->output_uses);
    SV_TRY(sv_check_memory(trainer->output_uses, "the words' frequencies", error));
    if (options->loss == SV_LOSS_TREE)
        return prepare_tree(trainer, error);
    memcpy(trainer->output_uses, trainer->replay.uses, words * sizeof *trainer->output_uses);
    trainer->untrained_loss =
        options->loss == SV_LOSS_SOFTMAX ? log(words) : log(2) * (double)(1 + options->negatives);
    return sv_sampler_init(&trainer->sampler, trainer->replay.counts, words,
                           options->negative_power, error);
}
