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
 */
#include "train/worker.h"

#include "base/error.h"
#include "train/quad.h"
#include "train/tuning.h"

#include <math.h>

/* What keeps a tile's step stable at the present learning rate. */
typedef struct guards {
    size_t passes;   /* A step too large to take at once is taken as this many smaller ones. */
    float most_gain; /* A word like "--------" repeats its n-grams, and so moves far for a step. */
    bool limits_steps; /* Below some rate, no step is long enough to need a limit. */
} guards;

struct sv_worker {
    sv_layers layers;
    sv_examples examples;
    sv_input_cursor input;
    sv_loss_worker loss;

    sv_tile tile;
    float *hidden;     /* [height][stride]: averages, or else a row of zeros for missing examples */
    float *scattering; /* as the examples' input weights, which become the averaging */
    float row_load;    /* the most weight that one tile puts on one row */
    guards guards;
    sv_random random;
    sv_loss_total total;
    sv_arena memory;
};

/* ---- Guards ---- */

/* The more frequent the top word, the more often it stands several times in one tile. */
static float find_row_load(const sv_layers *layers, sv_example_shape shape)
{
    const double height = (double)layers->loss->height;
    const double reach = (double)shape.reach;
    const double once = shape.averages_inputs ? fmin(height, reach + 1) : shape.predictions;
    const double in_windows = once * (1 + (height + reach) * layers->replay->top_share);
    return (float)fmax(in_windows, layers->loss->row_load);
}

/* The single schedule is the equations as written, and has no guards. */
static guards choose_guards(const sv_worker *worker, float rate)
{
    const sv_options *options = worker->layers.options;
    if (options->schedule == SV_SCHEDULE_SINGLE)
        return (guards){.passes = 1, .most_gain = INFINITY};
    const double steps = rate * worker->row_load / SV_LARGEST_TILE_STEP;
    const size_t passes = sv_clamp(ceil(steps), 1, SV_MOST_PASSES);
    const double negatives = fmax(worker->layers.loss->negatives, 5);
    return (guards){.passes = passes,
                    .most_gain = (float)fmax((double)passes / steps, SV_LEAST_GAIN_LIMIT),
                    .limits_steps = options->rule == SV_RULE_FASTTEXT &&
                                    rate * sqrt(negatives) > SV_LIMIT_STEPS_ABOVE};
}

/*
 * Under fastText's rule every context takes the whole step, so a word that fills a window moves its
 * mean many times too far. At a high rate the next step is then longer still, unless it is limited.
 */
static void limit_steps(const sv_kernels *kernels, const sv_tile *tile)
{
    for (size_t i = 0; i < tile->height; i++) {
        float *step = tile->gradient + i * tile->width;
        const float length = sv_norm(kernels, step, tile->width);
        if (length > SV_LONGEST_CBOW_STEP)
            sv_scale(step, SV_LONGEST_CBOW_STEP / length, tile->width);
    }
}

/* ---- The step ---- */

/* Later passes have seen the answers, so only the first says how well the model predicts. */
static void predict(sv_worker *worker, size_t pass)
{
    const sv_example_tile *examples = &worker->examples.tile;
    const sv_targets targets = {.examples = examples->count,
                                .words = examples->targets,
                                .count = examples->target_count,
                                .weights = examples->target_weights,
                                .masses = examples->masses};
    const float loss = worker->layers.loss->kind->step(&worker->loss, &worker->tile, &targets);
    worker->tile.upcoming_count = 0;
    if (pass > 0)
        return;
    float predictions = 0;
    for (size_t i = 0; i < examples->count; i++)
        predictions += examples->masses[i];
    sv_loss_total_add(&worker->total, (sv_loss_total){.loss = loss, .predictions = predictions});
}

static void step_directly(sv_worker *worker)
{
    const sv_kernels *kernels = worker->layers.input->shape.kernels;
    const size_t count = worker->examples.tile.count;
    const size_t first = worker->examples.tile.inputs.first;
    sv_tile *tile = &worker->tile;
    for (size_t i = 0; i < tile->height; i++)
        tile->hidden[i] = i < count ? worker->input.rows[first + i] : worker->hidden;
    for (size_t pass = 0; pass < worker->guards.passes; pass++) {
        predict(worker, pass);
        for (size_t i = 0; i < count; i++)
            kernels->add_to_rows(&tile->hidden[i], &worker->input.gains[first + i], 1,
                                 tile->gradient + i * tile->width, tile->width);
    }
}

/* Turns the examples' input weights into the averaging, and works out the scattering. */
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
        const sv_quad has_inputs = sv_quad_where(total > 0, ones);
        const sv_quad scale = has_inputs / (total + (ones - has_inputs));
        const sv_quad share = is_textbook ? scale : ones;
        float *averaging = examples->input_weights + i;
        float *scattering = worker->scattering + i;
        for (size_t j = 0; j < count; j++) {
            sv_quad *weight = (sv_quad *)(averaging + j * height);
            *(sv_quad *)(scattering + j * height) = sv_quad_where(*weight > 0, share * gains[j]);
            *weight *= scale;
        }
    }
}

static void step_by_average(sv_worker *worker)
{
    const sv_kernels *kernels = worker->layers.input->shape.kernels;
    const sv_example_tile *examples = &worker->examples.tile;
    const sv_panel averaging = {.rows = worker->input.rows + examples->inputs.first,
                                .weights = examples->input_weights,
                                .count = examples->inputs.end - examples->inputs.first};
    const sv_panel scattering = {
        .rows = averaging.rows, .weights = worker->scattering, .count = averaging.count};
    weigh_inputs(worker);
    for (size_t pass = 0; pass < worker->guards.passes; pass++) {
        kernels->average(&worker->tile, &averaging);
        predict(worker, pass);
        if (worker->guards.limits_steps)
            limit_steps(kernels, &worker->tile);
        kernels->scatter(&worker->tile, &scattering);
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
        loss->start(&worker->loss, &worker->random, batch.tiles * worker->guards.passes);

    while (examples->kind->next_tile(examples, worker->input.sizes)) {
        sv_input_prefetch(&worker->input, tile->inputs_ahead.first, tile->inputs_ahead.end,
                          &worker->tile);
        if (loss->prefetch)
            loss->prefetch(&worker->loss, tile->targets_ahead, tile->targets_ahead_count,
                           &worker->tile);
        sv_input_acquire(&worker->input, tile->inputs_reached);

        const float rate =
            task.rate - task.rate_fall * (float)tile->place / (float)examples->chunk.count;
        worker->tile.rate = rate / (float)worker->guards.passes;
        if (examples->shape.averages_inputs)
            step_by_average(worker);
        else
            step_directly(worker);
        sv_input_return(&worker->input, tile->inputs_finished);
    }
}

sv_status sv_worker_train(sv_worker *worker, sv_task task, sv_loss_total *loss, sv_error *error)
{
    sv_examples *examples = &worker->examples;
    worker->random = task.random;
    worker->guards = choose_guards(worker, task.rate);
    worker->total = (sv_loss_total){0};
    SV_TRY(sv_replay_read(worker->layers.replay, task.passages, &worker->random, &examples->chunk,
                          error));
    examples->kind->start(examples, &worker->random);
    for (sv_batch batch; examples->kind->next_batch(examples, &worker->random, &batch);)
        train_batch(worker, batch, task);
    sv_loss_total_add(loss, worker->total);
    return SV_OK;
}

/* ---- Setting up ---- */

static bool allocate_tile(sv_worker *worker, size_t span)
{
    sv_arena *memory = &worker->memory;
    const sv_loss *loss = worker->layers.loss;
    const sv_row_shape shape = loss->shape;
    const size_t height = loss->height;
    const size_t scratch = sv_tile_scratch_size(height, shape.width, span + loss->extra_rows);
    worker->tile = (sv_tile){
        .height = height,
        .width = shape.width,
        .hidden = sv_arena_take(memory, height, sizeof(float *)),
        .gradient = sv_arena_take(memory, height * shape.width, sizeof(float)),
        .scratch = sv_arena_take(memory, scratch, sizeof(float)),
        .upcoming = sv_arena_take(memory, SV_MOST_UPCOMING * height, sizeof(float *)),
    };
    worker->hidden = sv_arena_take(memory, height * shape.stride, sizeof(float));
    worker->scattering = sv_arena_take(memory, span * height, sizeof(float));
    if (memory->failed)
        return false;
    for (size_t i = 0; i < height; i++)
        worker->tile.hidden[i] = worker->hidden + i * shape.stride;
    return true;
}

sv_worker *sv_worker_create(sv_layers layers, const sv_row_map maps[SV_PARAMETERS_COUNT],
                            size_t chunk_length)
{
    sv_worker *worker = sv_allocate_private(1, sizeof *worker);
    if (!worker)
        return NULL;
    const sv_loss *loss = layers.loss;
    const sv_example_shape shape = sv_example_shape_of(layers.options);
    const size_t span = sv_example_span(shape, loss->height);
    worker->layers = layers;
    worker->row_load = find_row_load(&layers, shape);
    if (sv_examples_init(&worker->examples, layers.options, loss->height, chunk_length,
                         loss->extra_rows) &&
        sv_input_cursor_init(&worker->input, layers.input, maps, worker->examples.capacity,
                             shape.averages_inputs ? span : loss->height) &&
        sv_loss_worker_init(&worker->loss, loss, maps[SV_OUTPUT_ROWS], span) &&
        allocate_tile(worker, span))
        return worker;
    sv_worker_destroy(worker);
    return NULL;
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
