/*
 * The tiled schedule. Neighbouring centre words are trained together: they share the rows of their
 * windows and one set of negatives, and a matrix of weights says which rows count for which centre.
 */
#include "train/quad.h"
#include "train/visits.h"

#include <string.h>

/* The positions of a tile: its centres, and all that their windows could hold. */
typedef struct span {
    size_t centre;
    size_t examples;
    size_t first;
    size_t end;
} span;

/* Four windows, seen from a position that moves along the span. */
typedef struct windows {
    sv_int_quad offset; /* of the position from each centre */
    sv_int_quad before;
    sv_int_quad after;
} windows;

static windows windows_at(const sv_stretch *stretch, size_t centre, size_t position)
{
    return (windows){
        .offset = (int32_t)position - (int32_t)centre - (sv_int_quad){0, 1, 2, 3},
        .before = *(const sv_int_quad *)(stretch->before + centre),
        .after = *(const sv_int_quad *)(stretch->after + centre),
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
        windows windows = windows_at(&worker->stretch, span.centre + i, span.first);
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

static void train_skipgram(sv_worker *worker, span span, size_t passes)
{
    sv_tile *tile = &worker->tile;
    for (size_t i = 0; i < tile->height; i++)
        tile->hidden[i] = i < span.examples ? worker->input_rows[span.centre + i] : worker->hidden;
    weigh_skipgram(worker, span);
    for (size_t pass = 0; pass < passes; pass++) {
        sv_loss_step(worker, span.examples, worker->stretch.words + span.first,
                     span.end - span.first);
        for (size_t i = 0; i < span.examples; i++) {
            const float gain = worker->plan.subwords ? worker->visits[span.centre + i].bag.gain : 1;
            worker->kernels->add_to_rows(&tile->hidden[i], &gain, 1,
                                         tile->gradient + i * tile->width, tile->width);
        }
    }
}

/*
 * Weighs the contexts for averaging, and in `steps` for taking the gradient back. Under fastText's
 * rule the average is flat over all the bags' rows, and each of those takes the whole gradient.
 */
static void weigh_cbow(sv_worker *worker, span span, float *steps)
{
    const sv_plan *plan = &worker->plan;
    const size_t height = worker->tile.height;
    const size_t count = span.end - span.first;
    const sv_quad ones = {1, 1, 1, 1};
    for (size_t i = 0; i < height; i += SV_QUAD) {
        windows windows = windows_at(&worker->stretch, span.centre + i, span.first);
        float *weights = worker->contexts.weights + i;
        sv_quad total = {0};
        for (size_t j = 0; j < count; j++, windows.offset += 1) {
            const sv_bag bag = plan->subwords ? worker->visits[span.first + j].bag
                                              : (sv_bag){.size = 1, .gain = 1};
            const sv_quad held = sv_quad_where(holds_position(&windows), ones);
            total += *(sv_quad *)(weights + j * height) = held * (plan->textbook ? 1 : bag.size);
            *(sv_quad *)(steps + i + j * height) = held * bag.gain;
        }
        const sv_quad mass = sv_quad_where(total > 0, ones);
        const sv_quad scale = mass / (total + (ones - mass));
        for (size_t j = 0; j < count; j++) {
            *(sv_quad *)(weights + j * height) *= scale;
            if (plan->textbook)
                *(sv_quad *)(steps + i + j * height) *= scale;
        }
        *(sv_quad *)(worker->masses + i) = mass;
    }
}

static void train_cbow(sv_worker *worker, span span, size_t passes)
{
    sv_tile *tile = &worker->tile;
    const sv_panel contexts = {worker->input_rows + span.first, worker->contexts.weights,
                               span.end - span.first};
    const sv_panel steps = {contexts.rows, worker->context_steps, contexts.count};
    weigh_cbow(worker, span, steps.weights);
    memset(worker->targets.weights, 0, tile->height * tile->height * sizeof(float));
    for (size_t i = 0; i < tile->height; i++) {
        tile->hidden[i] = worker->hidden + i * worker->plan.stride;
        worker->targets.weights[i * tile->height + i] = worker->masses[i];
    }
    for (size_t pass = 0; pass < passes; pass++) {
        worker->kernels->average(tile, &contexts);
        sv_loss_step(worker, span.examples, worker->stretch.words + span.centre, span.examples);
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
    const size_t passes = sv_plan_passes(plan, rates.start);
    const size_t input_reach = plan->cbow ? plan->window : 0;
    const size_t output_reach = plan->cbow ? 0 : plan->window;

    sv_stretch_limit(stretch, plan->window, plan->cbow ? &worker->random : NULL);
    memset(stretch->before + count, 0, plan->height * sizeof *stretch->before);
    memset(stretch->after + count, 0, plan->height * sizeof *stretch->after);
    sv_visits_plan(worker);

    for (size_t centre = 0, arrived = 0, left = 0; centre < count; centre += plan->height) {
        const size_t next = sv_min(centre + plan->height, count);
        const size_t ahead = centre + SV_TILES_AHEAD * plan->height;
        sv_visits_announce(worker, ahead + input_reach,
                           sv_min(ahead + input_reach + plan->height, count));
        for (size_t j = ahead + output_reach; j < sv_min(ahead + output_reach + plan->height, count);
             j++)
            sv_worker_expect(worker, sv_replica_row(&worker->outputs, stretch->words[j]));

        const size_t arriving = sv_min(next + input_reach, count);
        sv_visits_arrive(worker, arrived, arriving);
        arrived = arriving;

        const span span = {centre, next - centre, back(centre, plan->window),
                           sv_min(next + plan->window, count)};
        worker->tile.rate = sv_rate_at(rates, centre, count) / (float)passes;
        (plan->cbow ? train_cbow : train_skipgram)(worker, span, passes);

        const size_t leaving = next == count ? count : back(next, input_reach);
        sv_visits_leave(worker, left, leaving);
        left = leaving;
    }
}
