#include "train/worker.h"

static size_t power_of_two_from(size_t least)
{
    size_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

/* Allocates, and remembers a failure, so that a long list of allocations is checked once. */
static void *take(bool *whole, size_t count, size_t size)
{
    void *memory = sv_allocate_private(count, size);
    *whole &= memory != NULL;
    return memory;
}

static sv_panel take_panel(bool *whole, size_t rows, size_t height)
{
    return (sv_panel){
        .rows = take(whole, rows, sizeof(float *)),
        .weights = take(whole, rows * height + SV_MOST_LANES, sizeof(float)),
    };
}

static bool allocate_scratch(sv_worker *worker)
{
    const sv_plan *plan = &worker->plan;
    const sv_model *model = worker->trainer->model;
    const size_t span = plan->height + 2 * plan->window;
    const size_t most_targets = span + plan->negatives + SV_PATH_ROWS;
    const size_t positions = plan->range_length + plan->height;
    const size_t row_size = plan->stride * sizeof(float);
    const size_t scored = model->options.loss == SV_LOSS_SOFTMAX ? model->output.count : 0;
    bool whole = true;

    worker->stretch = (sv_stretch){
        .words = take(&whole, positions, sizeof(uint32_t)),
        .before = take(&whole, positions, sizeof(int32_t)),
        .after = take(&whole, positions, sizeof(int32_t)),
    };
    worker->tile = (sv_tile){
        .height = plan->height,
        .width = plan->width,
        .hidden = take(&whole, plan->height, sizeof(float *)),
        .gradient = take(&whole, plan->height, row_size),
        .scratch = take(&whole, sv_tile_scratch_size(plan->height, plan->width, most_targets),
                        sizeof(float)),
        .upcoming = take(&whole, SV_MOST_UPCOMING * plan->height, sizeof(float *)),
    };
    worker->contexts = take_panel(&whole, span, plan->height);
    worker->context_steps = take(&whole, span * plan->height, sizeof(float));
    worker->targets = take_panel(&whole, most_targets, plan->height);
    worker->path = take_panel(&whole, SV_PATH_ROWS, plan->height);
    worker->path_gradient = take(&whole, plan->height, row_size);
    worker->masses = take(&whole, plan->height, sizeof(float));
    worker->hidden = take(&whole, plan->height, row_size);
    worker->scores = take(&whole, plan->height * sv_padded_stride(scored), sizeof(float));
    worker->negatives.drawn = take(&whole, sv_negatives_capacity(plan), sizeof(float *));
    worker->input_rows = take(&whole, positions, sizeof(float *));
    worker->sizes = take(&whole, positions, sizeof(float));
    worker->gains = take(&whole, positions, sizeof(float));
    for (size_t position = 0; whole && position < positions; position++)
        worker->sizes[position] = worker->gains[position] = 1;
    worker->visits.syncs = take(&whole, positions, sizeof(sv_sync));
    worker->visitor_mask = power_of_two_from(plan->cbow ? span : plan->height) - 1;
    worker->visitors = take(&whole, 2 * (worker->visitor_mask + 1), row_size);
    return whole;
}

static bool open_views(sv_worker *worker)
{
    const sv_trainer *trainer = worker->trainer;
    const sv_model *model = trainer->model;
    const sv_plan *plan = &worker->plan;
    const bool cached = plan->subwords && plan->tiled;
    const sv_weights *weights = &worker->weights;
    const size_t words = model->output.count;
    const float *input_uses = cached        ? trainer->cache.uses
                              : plan->tiled ? trainer->replay.uses
                                            : NULL;
    const float *output_uses =
        plan->tiled && model->options.loss != SV_LOSS_SOFTMAX ? trainer->output_uses : NULL;
    return sv_replica_init(&worker->inputs, cached ? weights->cached : weights->input,
                           cached ? trainer->cache.count : words, input_uses, false, plan) &&
           sv_replica_init(&worker->outputs, weights->output, trainer->tree ? words - 1 : words,
                           output_uses, trainer->tree != NULL, plan);
}

sv_worker *sv_worker_create(const sv_trainer *trainer, const sv_weights *weights)
{
    sv_worker *worker = sv_allocate_private(1, sizeof *worker);
    if (!worker)
        return NULL;
    worker->trainer = trainer;
    worker->kernels = &trainer->model->kernels;
    worker->weights = *weights;
    worker->plan = trainer->plan;
    worker->range = UINT64_MAX;
    if (allocate_scratch(worker) && open_views(worker))
        return worker;
    sv_worker_destroy(worker);
    return NULL;
}

void sv_worker_destroy(sv_worker *worker)
{
    if (!worker)
        return;
    void *const owned[] = {
        worker->stretch.words, worker->stretch.before,  worker->stretch.after,
        worker->tile.hidden,   worker->tile.gradient,   worker->tile.scratch,
        worker->tile.upcoming, worker->contexts.rows,   worker->contexts.weights,
        worker->targets.rows,  worker->targets.weights, worker->masses,
        worker->hidden,        worker->scores,          worker->negatives.drawn,
        worker->sizes,         worker->gains,           worker->input_rows,
        worker->visits.syncs,  worker->visitors,        worker->context_steps,
        worker->path.rows,     worker->path.weights,    worker->path_gradient,
    };
    for (size_t i = 0; i < SV_COUNT_OF(owned); i++)
        free(owned[i]);
    sv_replica_release(&worker->inputs);
    sv_replica_release(&worker->outputs);
    free(worker);
}
