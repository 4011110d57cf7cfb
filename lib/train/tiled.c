/*
 * The tiled schedule. Neighbouring centre words are trained together: they share the rows of their
 * windows and one set of negatives, and a matrix of weights says which rows count for which centre.
 */
#include "train/quad.h"
#include "train/worker.h"

#include <string.h>

/* The positions of a tile: its centres, and all that their windows could hold. */
typedef struct span {
    size_t centre;
    size_t examples;
    size_t reach;
    size_t first;
    size_t end;
} span;

/* Four windows, seen from a position that moves along the span. */
typedef struct windows {
    sv_int_quad offset; /* of the position from each centre */
    sv_int_quad before;
    sv_int_quad after;
} windows;

static sv_int_quad at_most(const int32_t *values, int32_t limit)
{
    const sv_int_quad excess = *(const sv_int_quad *)values - limit;
    return limit + (excess & (excess < 0));
}

/* Those of the examples from `example` on, seen from the start of the span. */
static windows windows_at(const sv_stretch *stretch, span span, size_t example)
{
    const size_t centre = span.centre + example;
    return (windows){
        .offset = (int32_t)span.first - (int32_t)centre - (sv_int_quad){0, 1, 2, 3},
        .before = at_most(stretch->before + centre, (int32_t)span.reach),
        .after = at_most(stretch->after + centre, (int32_t)span.reach),
    };
}

static sv_int_quad holds_position(const windows *windows)
{
    return ~((windows->offset < -windows->before) | (windows->offset > windows->after) |
             (windows->offset == 0));
}

/* A context counts by the chance that a random reach would have taken it in. */
static void weigh_skipgram(sv_worker *worker, span span)
{
    const size_t height = worker->tile.height;
    const float step = 1 / (float)worker->plan.window;
    for (size_t i = 0; i < height; i += SV_QUAD) {
        windows windows = windows_at(&worker->stretch, span, i);
        float *weights = worker->targets.weights + i;
        sv_quad mass = {0};
        for (size_t j = span.first; j < span.end; j++, windows.offset += 1, weights += height) {
            const sv_quad offset = __builtin_convertvector(windows.offset, sv_quad);
            const sv_quad distance = (sv_quad)((sv_int_quad)offset & INT32_MAX);
            mass += *(sv_quad *)weights =
                sv_quad_where(holds_position(&windows), 1 + step - step * distance);
        }
        *(sv_quad *)(worker->masses + i) = mass;
    }
}

/* Later passes have seen the answers, so only the first says how well the model predicts. */
static void take_pass(sv_worker *worker, size_t pass, size_t examples, const uint32_t *words,
                      size_t count)
{
    const sv_loss_total total = worker->total;
    sv_loss_step(worker, examples, words, count);
    if (pass > 0)
        worker->total = total;
}

static void train_skipgram(sv_worker *worker, span span)
{
    sv_tile *tile = &worker->tile;
    for (size_t i = 0; i < tile->height; i++)
        tile->hidden[i] = i < span.examples ? worker->input_rows[span.centre + i] : worker->hidden;
    weigh_skipgram(worker, span);
    for (size_t pass = 0; pass < worker->pace.passes; pass++) {
        take_pass(worker, pass, span.examples, worker->stretch.words + span.first,
                  span.end - span.first);
        for (size_t i = 0; i < span.examples; i++)
            worker->kernels->add_to_rows(&tile->hidden[i], &worker->gains[span.centre + i], 1,
                                         tile->gradient + i * tile->width, tile->width);
    }
}

/*
 * Weighs the contexts for averaging, and in `steps` for taking the gradient back. Under fastText's
 * rule the average is flat over all the bags' rows, and each of those takes the whole gradient.
 */
static void weigh_cbow(sv_worker *worker, span span, float *steps)
{
    const size_t height = worker->tile.height;
    const size_t count = span.end - span.first;
    const float *sizes = worker->sizes + span.first;
    const float *gains = worker->gains + span.first;
    const sv_quad ones = {1, 1, 1, 1};
    for (size_t i = 0; i < height; i += SV_QUAD) {
        windows windows = windows_at(&worker->stretch, span, i);
        float *weights = worker->contexts.weights + i;
        sv_quad total = {0};
        for (size_t j = 0; j < count; j++, windows.offset += 1)
            total += *(sv_quad *)(weights + j * height) =
                sv_quad_where(holds_position(&windows), ones * sizes[j]);
        const sv_quad mass = sv_quad_where(total > 0, ones);
        const sv_quad scale = mass / (total + (ones - mass));
        const sv_quad share = worker->plan.textbook ? scale : ones;
        for (size_t j = 0; j < count; j++) {
            sv_quad *weight = (sv_quad *)(weights + j * height);
            *(sv_quad *)(steps + i + j * height) = sv_quad_where(*weight > 0, share * gains[j]);
            *weight *= scale;
        }
        *(sv_quad *)(worker->masses + i) = mass;
    }
}

/*
 * Under fastText's rule every context takes the whole step, so a word that fills a window moves
 * its mean many times too far. At a high rate the next step is then longer still, unless limited.
 */
static void limit_steps(const sv_worker *worker)
{
    const float longest = 0.3F;
    const sv_tile *tile = &worker->tile;
    for (float *step = tile->gradient; step < tile->gradient + tile->height * tile->width;
         step += tile->width) {
        const float length = sv_norm(worker->kernels, step, tile->width);
        if (length > longest)
            sv_scale(step, longest / length, tile->width);
    }
}

static void train_cbow(sv_worker *worker, span span)
{
    sv_tile *tile = &worker->tile;
    const sv_panel contexts = {worker->input_rows + span.first, worker->contexts.weights,
                               span.end - span.first};
    const sv_panel steps = {contexts.rows, worker->context_steps, contexts.count};
    weigh_cbow(worker, span, steps.weights);
    for (size_t at = 0; at < tile->height * tile->height; at += (size_t)SV_QUAD * SV_QUAD)
        memset(worker->targets.weights + at, 0, SV_QUAD * sizeof(sv_quad));
    for (size_t i = 0; i < tile->height; i++) {
        tile->hidden[i] = worker->hidden + i * worker->plan.stride;
        worker->targets.weights[i * tile->height + i] = worker->masses[i];
    }
    for (size_t pass = 0; pass < worker->pace.passes; pass++) {
        worker->kernels->average(tile, &contexts);
        take_pass(worker, pass, span.examples, worker->stretch.words + span.centre, span.examples);
        if (worker->pace.limits_steps)
            limit_steps(worker);
        worker->kernels->scatter(tile, &steps);
    }
}

static size_t back(size_t position, size_t distance)
{
    return position - sv_min(position, distance);
}

void sv_train_tiled(sv_worker *worker, sv_rates rates)
{
    const sv_plan *plan = &worker->plan;
    sv_stretch *stretch = &worker->stretch;
    const size_t count = stretch->count;
    const size_t input_reach = plan->cbow ? plan->window : 0;
    const size_t output_reach = plan->cbow ? 0 : plan->window;

    /* CBOW's tiles take each reach in turn, which leaves the processor's branches predictable. */
    size_t reach = plan->window;
    if (plan->cbow)
        reach -= sv_random_below(&worker->random, (uint32_t)plan->window);
    memset(stretch->before + count, 0, plan->height * sizeof *stretch->before);
    memset(stretch->after + count, 0, plan->height * sizeof *stretch->after);
    sv_visits_plan(worker);

    for (size_t centre = 0; centre < count; centre += plan->height) {
        const size_t next = sv_min(centre + plan->height, count);
        const size_t ahead = centre + SV_TILES_AHEAD * plan->height;
        sv_visits_announce(worker, ahead + input_reach,
                           sv_min(ahead + input_reach + plan->height, count));
        for (size_t j = ahead + output_reach;
             j < sv_min(ahead + output_reach + plan->height, count); j++)
            sv_loss_expect(worker, stretch->words[j]);

        sv_visits_arrive(worker, next + input_reach);

        if (plan->cbow)
            reach = reach == 1 ? plan->window : reach - 1;
        const span span = {centre, next - centre, reach, back(centre, reach),
                           sv_min(next + reach, count)};
        worker->tile.rate = sv_rate_at(rates, centre, count) / (float)worker->pace.passes;
        (plan->cbow ? train_cbow : train_skipgram)(worker, span);

        sv_visits_leave(worker, next == count ? count : back(next, input_reach));
    }
}
