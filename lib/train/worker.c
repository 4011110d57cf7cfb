/*
 * The arrays of a tile, for `height` examples i and their inputs j:
 *
 *     hidden      [height][width]    h_i = sum over j of averaging[j][i] * row_j, or else row_i
 *     gradient    [height][width]    g_i = -rate * d(loss) / d(h_i), from the loss
 *     averaging   [inputs][height]   the input's size, over the sum of the example's sizes
 *     scattering  [inputs][height]   row_j += sum over i of scattering[j][i] * g_i
 *
 * Under the textbook rule, scattering is averaging times the word's gain, which is the true
 * gradient. Under fastText's rule it is the gain alone: every input takes the whole step.
 * In fixed point each g_i comes with a scale of its own, which is folded into the scattering.
 */
#include "train/worker.h"

#include "base/error.h"
#include "train/guards.h"

#include <math.h>

struct sv_worker {
    sv_layers layers;
    sv_examples examples;
    sv_input_cursor input;
    sv_loss_worker loss;

    sv_tile tile;
    sv_row *hidden; /* for each example, its average, or else a row of zeros if it is missing */
    float *shares;  /* [inputs][height]: the scattering, before the gradient's scales */
    float *scattering;
    float *squares; /* [height]: of the gradient */
    sv_guards guards;
    sv_random random;
    sv_loss_total total;
    sv_arena memory;
};

/* ---- The step ---- */

/*
 * Has the loss step the output rows and fill in the gradient. Only the first pass counts towards
 * the reported loss, because later ones have already been trained on these examples.
 */
static void predict(sv_worker *worker, size_t pass)
{
    const sv_example_tile *examples = &worker->examples.tile;
    const sv_targets targets = {.examples = examples->count,
                                .words = examples->targets,
                                .count = examples->target_count,
                                .weights = examples->target_weights,
                                .masses = examples->masses,
                                .are_own = examples->has_own_targets};
    worker->tile.dither = (uint32_t)sv_random_next(&worker->random);
    const float loss = worker->layers.loss->kind->step(&worker->loss, &worker->tile, &targets);
    worker->tile.upcoming_count = 0;
    if (pass > 0)
        return;
    float predictions = 0;
    for (size_t i = 0; i < examples->count; i++)
        predictions += examples->masses[i];
    sv_loss_total_add(&worker->total, (sv_loss_total){.loss = loss, .predictions = predictions});
}

/* Example i's hidden layer is input i itself, so only the diagonal of the shares is ever set. */
static void take_inputs_directly(sv_worker *worker)
{
    const size_t count = worker->examples.tile.count;
    const size_t first = worker->examples.tile.inputs.first;
    const size_t height = worker->tile.height;
    for (size_t i = 0; i < height; i++) {
        worker->tile.hidden[i] = i < count ? worker->input.rows[first + i] : worker->hidden;
        worker->shares[i * height + i] = i < count ? worker->input.gains[first + i] : 0;
    }
}

/* Turns the examples' input weights into the averaging, and works out the shares. */
static void weigh_inputs(sv_worker *worker)
{
    const sv_example_tile *examples = &worker->examples.tile;
    const size_t height = worker->tile.height;
    const size_t count = examples->inputs.end - examples->inputs.first;
    const float *gains = worker->input.gains + examples->inputs.first;
    const bool is_textbook = worker->layers.options->rule == SV_RULE_TEXTBOOK;
    const sv_quad ones = {1, 1, 1, 1};
    for (size_t i = 0; i < height; i += SV_QUAD) {
        const sv_quad total = *(const sv_quad *)(examples->input_totals + i);
        /* 1 / total, or 0 for an example with no inputs, without dividing by zero. */
        const sv_quad has_inputs = sv_quad_where(total > 0, ones);
        const sv_quad scale = has_inputs / (total + (ones - has_inputs));
        const sv_quad share = is_textbook ? scale : ones;
        float *averaging = examples->input_weights + i;
        float *shares = worker->shares + i;
        for (size_t j = 0; j < count; j++) {
            sv_quad *weight = (sv_quad *)(averaging + j * height);
            *(sv_quad *)(shares + j * height) = sv_quad_where(*weight > 0, share * gains[j]);
            *weight *= scale;
        }
    }
}

/* Back-propagates the gradient to the input rows: row_j += sum over i of scattering[j][i] * g_i. */
static void scatter_steps(const sv_worker *worker, sv_panel inputs)
{
    const sv_row_kernels *kernels = worker->layers.input->shape.rows;
    const size_t height = worker->tile.height;
    const bool limits = worker->guards.limits_steps;
    if (limits)
        kernels->square_gradient(&worker->tile, worker->squares);
    inputs.weights = worker->scattering;
    for (size_t i = 0; i < height; i += SV_QUAD) {
        sv_quad scales = *(const sv_quad *)(worker->tile.gradient_scales + i);
        if (limits)
            scales = sv_guards_limit_steps(*(const sv_quad *)(worker->squares + i), scales,
                                           worker->tile.units.of[SV_INPUTS]);
        const float *shares = worker->shares;
        for (size_t at = i; at < inputs.count * height; at += height)
            *(sv_quad *)(inputs.weights + at) = *(const sv_quad *)(shares + at) * scales;
    }
    kernels->scatter(&worker->tile, &inputs);
}

/*
 * Where examples share no inputs, the averaging and the scattering would be mostly zeros. So each
 * example sums its own rows, and they share its step evenly, which is the true gradient.
 */
static void step_with_own_inputs(sv_worker *worker, float rate)
{
    const sv_example_tile *examples = &worker->examples.tile;
    const sv_row_shape shape = worker->layers.input->shape;
    const float *ones = worker->input.sizes;
    for (size_t i = 0, first = examples->inputs.first; i < examples->count;
         first = examples->input_ends[i++]) {
        const size_t count = examples->input_ends[i] - first;
        float *hidden = worker->tile.hidden[i];
        shape.rows->sum_rows(hidden, (const sv_row *const *)worker->input.rows + first, ones, count,
                             shape.width);
        sv_scale(hidden, 1 / (float)count, shape.width);
    }
    worker->tile.rate = rate;
    predict(worker, 0);
    for (size_t i = 0, first = examples->inputs.first; i < examples->count;
         first = examples->input_ends[i++]) {
        const size_t count = examples->input_ends[i] - first;
        float *step = (float *)worker->tile.gradient + i * shape.width;
        const float length = sv_norm(shape.kernels, step, shape.width);
        sv_scale(step, fminf(1 / (float)count, SV_LONGEST_FEATURE_STEP / length), shape.width);
        shape.rows->add_to_rows(worker->input.rows + first, ones, count, step, nullptr, shape.width,
                                nullptr);
    }
}

static void step_with_shared_inputs(sv_worker *worker, float rate)
{
    const sv_example_tile *examples = &worker->examples.tile;
    const bool averages = worker->layers.examples.averages_inputs;
    const sv_panel inputs = {
        .rows = worker->input.rows + examples->inputs.first,
        .weights = examples->input_weights,
        .count = examples->inputs.end - examples->inputs.first,
        .own_count = !averages && examples->count == worker->tile.height ? examples->count : 0};
    if (averages)
        weigh_inputs(worker);
    else
        take_inputs_directly(worker);
    const size_t passes = worker->guards.most_passes > 1
                              ? sv_guards_count_passes(&worker->layers, examples, rate)
                              : 1;
    worker->tile.rate = rate / (float)passes;
    for (size_t pass = 0; pass < passes; pass++) {
        if (averages)
            worker->layers.input->shape.rows->average(&worker->tile, &inputs);
        predict(worker, pass);
        scatter_steps(worker, inputs);
    }
}

static void train_batch(sv_worker *worker, sv_batch batch, sv_task task)
{
    sv_examples *examples = &worker->examples;
    const sv_example_tile *tile = &examples->tile;
    const sv_loss_kind *loss = worker->layers.loss->kind;
    sv_input_begin(&worker->input, batch.inputs, batch.count, &worker->random,
                   worker->guards.most_gain, task.rate * examples->shape.predictions);
    if (loss->start)
        loss->start(&worker->loss, &worker->random, batch.tiles * worker->guards.most_passes);

    const float fall_per_word = task.rate_fall / (float)sv_max(examples->chunk.count, 1);
    while (!sv_peaks_exceed(worker->tile.peaks, SV_CRITICAL_PEAK) &&
           examples->kind->next_tile(examples, worker->input.sizes)) {
        sv_input_prefetch(&worker->input, tile->inputs_ahead.first, tile->inputs_ahead.end,
                          &worker->tile);
        if (loss->prefetch)
            loss->prefetch(&worker->loss, tile->targets_ahead, tile->targets_ahead_count,
                           &worker->tile);
        sv_input_acquire(&worker->input, tile->inputs_reached);
        const float rate = task.rate - fall_per_word * (float)tile->place;
        (tile->input_ends ? step_with_own_inputs : step_with_shared_inputs)(worker, rate);
        sv_input_return(&worker->input, tile->inputs_finished);
    }
}

sv_status sv_worker_train(sv_worker *worker, sv_task task, sv_loss_total *loss, sv_error *error)
{
    sv_examples *examples = &worker->examples;
    worker->random = task.random;
    worker->guards = sv_guards_choose(&worker->layers, task.rate);
    worker->total = (sv_loss_total){};
    SV_TRY(examples->kind->read(examples, worker->layers.source, task.passages, &worker->random,
                                error));
    for (sv_batch batch; examples->kind->next_batch(examples, &worker->random, &batch);)
        train_batch(worker, batch, task);
    sv_loss_total_add(loss, worker->total);
    return SV_OK;
}

/* ---- Setting up ---- */

static bool allocate_tile(sv_worker *worker, size_t span, sv_peaks *peaks)
{
    sv_arena *memory = &worker->memory;
    const sv_loss *loss = worker->layers.loss;
    const sv_row_shape shape = loss->shape;
    const size_t height = loss->height;
    const size_t scratch = sv_tile_scratch_size(height, shape.width, span + loss->extra_rows);
    worker->tile = (sv_tile){
        .height = height,
        .width = shape.width,
        .hidden = sv_arena_take(memory, height, sizeof(sv_row *)),
        .gradient = sv_arena_take(memory, height, sv_row_size(shape)),
        .gradient_scales = sv_arena_take(memory, height, sizeof(float)),
        .scratch = sv_arena_take_unset(memory, scratch, sizeof(float)),
        .units = shape.units,
        .peaks = peaks,
        .upcoming = sv_arena_take(memory, SV_MOST_UPCOMING * height, sizeof(sv_row *)),
    };
    worker->hidden = sv_arena_take(memory, height, shape.stride);
    worker->shares = sv_arena_take(memory, span * height, sizeof(float));
    worker->scattering = sv_arena_take(memory, span * height + SV_MOST_LANES, sizeof(float));
    worker->squares = sv_arena_take(memory, height, sizeof(float));
    if (memory->failed)
        return false;
    for (size_t i = 0; i < height; i++) {
        worker->tile.hidden[i] = sv_row_at(worker->hidden, i, shape.stride);
        worker->tile.gradient_scales[i] = 1;
    }
    return true;
}

sv_worker *sv_worker_create(sv_layers layers, const sv_row_map maps[SV_PARAMETERS_COUNT],
                            sv_peaks *peaks, size_t chunk_length)
{
    sv_worker *worker = sv_allocate_private(1, sizeof *worker);
    if (!worker)
        return nullptr;
    const sv_loss *loss = layers.loss;
    const sv_example_shape shape = layers.examples;
    const size_t span = sv_example_span(shape, loss->height);
    worker->layers = layers;
    if (sv_examples_init(&worker->examples, shape, loss->height, chunk_length, loss->extra_rows) &&
        sv_input_cursor_init(&worker->input, layers.input, maps, worker->examples.capacity,
                             shape.averages_inputs ? span : loss->height) &&
        sv_loss_worker_init(&worker->loss, loss, maps[SV_OUTPUT_ROWS], span) &&
        allocate_tile(worker, span, peaks))
        return worker;
    sv_worker_destroy(worker);
    return nullptr;
}

void sv_worker_destroy(sv_worker *worker)
{
    if (!worker)
        return;
    sv_examples_release(&worker->examples);
    sv_input_cursor_release(&worker->input);
    sv_loss_worker_release(&worker->loss);
    sv_arena_release(&worker->memory);
    free(worker);
}
