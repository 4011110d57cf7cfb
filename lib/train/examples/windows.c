/*
 * The tiled schedule's examples. A tile is `height` neighbouring centre words. Their windows
 * overlap, so they share one span of context positions, and a matrix of weights says which position
 * counts for which centre. For centre i and position j, at a distance d = |i - j| within one
 * sentence:
 *
 *     skip-gram   input i; target j has weight (ws + 1 - d) / ws, the chance that a reach drawn
 *                 from 1 to ws would take it in
 *     CBOW        target i; input j has weight size[j] if 0 < d <= reach, where the tiles take each
 *                 reach from 1 to ws in turn
 *
 * With a fixed reach, every weight within ws is as at a distance of 1.
 *
 * A target costs the same whatever its weight, and skip-gram's at the ends of the span weigh
 * little. So one that is lighter than a set weight is taken with a chance in proportion, and then
 * at that weight, which keeps the expected gradient.
 *
 * The weights are laid out as [position][height], and worked out for four centres at a time.
 */
#include "base/error.h"
#include "train/examples/examples.h"
#include "train/parameters.h"
#include "train/quad.h"

typedef struct cursor {
    bool has_batch;
    size_t centre;     /* the next tile's first */
    size_t reach;      /* the last tile's */
    uint32_t credit;   /* the sum of the targets' chances; one is taken whenever it wraps */
    uint32_t *targets; /* those that are taken */
} cursor;

/* Four centres' windows, seen from a position that moves along the span. */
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

static windows windows_at(const sv_chunk *chunk, size_t centre, size_t position, size_t reach)
{
    return (windows){
        .offset = (int32_t)position - (int32_t)centre - (sv_int_quad){0, 1, 2, 3},
        .before = at_most(chunk->before + centre, (int32_t)reach),
        .after = at_most(chunk->after + centre, (int32_t)reach),
    };
}

static sv_int_quad holds_position(const windows *windows)
{
    return ~((windows->offset < -windows->before) | (windows->offset > windows->after) |
             (windows->offset == 0));
}

static void weigh_skipgram(sv_examples *self, sv_span centres, sv_span contexts)
{
    sv_example_tile *tile = &self->tile;
    const size_t height = self->height;
    const float step = self->shape.draws_reach ? 1 / (float)self->shape.reach : 0;
    for (size_t i = 0; i < height; i += SV_QUAD) {
        windows windows =
            windows_at(&self->chunk, centres.first + i, contexts.first, self->shape.reach);
        float *weights = tile->target_weights + i;
        sv_quad mass = {};
        for (size_t j = contexts.first; j < contexts.end; j++) {
            const sv_quad offset = __builtin_convertvector(windows.offset, sv_quad);
            const sv_quad distance = (sv_quad)((sv_int_quad)offset & INT32_MAX);
            const sv_quad weight =
                sv_quad_where(holds_position(&windows), 1 + step - step * distance);
            *(sv_quad *)weights = weight;
            mass += weight;
            windows.offset += 1;
            weights += height;
        }
        *(sv_quad *)(tile->masses + i) = mass;
    }
    tile->inputs = centres;
    tile->targets = self->chunk.words + contexts.first;
    tile->target_count = contexts.end - contexts.first;
}

/*
 * Drops light targets by systematic sampling. Each has a chance p = min(weight / lightest_target,
 * 1), and the chances are added up in a 32-bit fraction. A target is taken whenever the sum wraps,
 * and its weights are then divided by p. Which are taken cannot be predicted, so there is no
 * branch: each is written, and `count` moves on by the carry.
 */
static void thin_targets(sv_examples *self)
{
    cursor *cursor = self->state;
    sv_example_tile *tile = &self->tile;
    const float per_lightest = 1 / self->shape.lightest_target;
    const uint32_t *targets = tile->targets;
    sv_quad *weights = (sv_quad *)tile->target_weights;
    uint32_t credit = cursor->credit;
    size_t count = 0;
    for (size_t j = 0; j < tile->target_count; j++) {
        const sv_quad weight = weights[j];
        const float total = (weight[0] + weight[1]) + (weight[2] + weight[3]) + 1e-20F;
        const float share = total * per_lightest;
        const float chance = share < 1 ? share : 1;
        const uint64_t sum = credit + (uint64_t)(int64_t)(chance * 0x1p32F);
        cursor->targets[count] = targets[j];
        weights[count] = weight / chance;
        count += sum >> 32;
        credit = (uint32_t)sum;
    }
    cursor->credit = credit;
    tile->targets = cursor->targets;
    tile->target_count = count;
}

static void weigh_cbow(sv_examples *self, sv_span centres, sv_span contexts, size_t reach,
                       const float *sizes)
{
    sv_example_tile *tile = &self->tile;
    const size_t height = self->height;
    const sv_quad ones = {1, 1, 1, 1};
    for (size_t i = 0; i < height; i += SV_QUAD) {
        windows windows = windows_at(&self->chunk, centres.first + i, contexts.first, reach);
        float *weights = tile->input_weights + i;
        sv_quad total = {};
        for (size_t j = contexts.first; j < contexts.end; j++) {
            const sv_quad weight = sv_quad_where(holds_position(&windows), ones * sizes[j]);
            *(sv_quad *)weights = weight;
            total += weight;
            windows.offset += 1;
            weights += height;
        }
        *(sv_quad *)(tile->input_totals + i) = total;
        *(sv_quad *)(tile->masses + i) = sv_quad_where(total > 0, ones);
    }
    /* Each centre predicts itself alone, and nothing if it has no context. */
    for (size_t at = 0; at < height * height; at += (size_t)SV_QUAD * SV_QUAD)
        memset(tile->target_weights + at, 0, SV_QUAD * sizeof(sv_quad));
    for (size_t i = 0; i < height; i++)
        tile->target_weights[i * height + i] = tile->masses[i];
    tile->inputs = contexts;
    tile->targets = self->chunk.words + centres.first;
    tile->target_count = centres.end - centres.first;
    tile->has_own_targets = tile->target_count == height;
}

static size_t back(size_t position, size_t distance)
{
    return position - sv_min(position, distance);
}

/* The positions that a later tile will use first, if it looks `reach` past its centres. */
static sv_span span_ahead(const sv_examples *self, size_t centre, size_t reach)
{
    const size_t first = sv_min(centre + SV_TILES_AHEAD * self->height + reach, self->chunk.count);
    return (sv_span){.first = first, .end = sv_min(first + self->height, self->chunk.count)};
}

/* Windows end with their sentences, so a long reach costs nothing on short lines. */
static sv_span span_of_windows(const sv_chunk *chunk, sv_span centres, size_t reach)
{
    return (sv_span){.first = centres.first - sv_min(reach, (size_t)chunk->before[centres.first]),
                     .end = centres.end + sv_min(reach, (size_t)chunk->after[centres.end - 1])};
}

static bool next_tile(sv_examples *self, const float *sizes)
{
    cursor *cursor = self->state;
    sv_example_tile *tile = &self->tile;
    const size_t count = self->chunk.count;
    if (cursor->centre == count)
        return false;
    const sv_span centres = {.first = cursor->centre,
                             .end = sv_min(cursor->centre + self->height, count)};
    cursor->centre = centres.end;

    const bool cbow = self->shape.averages_inputs;
    const size_t input_reach = cbow ? self->shape.reach : 0;
    const sv_span targets_ahead = span_ahead(self, centres.first, cbow ? 0 : self->shape.reach);
    tile->count = centres.end - centres.first;
    tile->place = centres.first;
    tile->inputs_reached = centres.end + input_reach;
    tile->inputs_finished = centres.end == count ? count : back(centres.end, input_reach);
    tile->inputs_ahead = span_ahead(self, centres.first, input_reach);
    tile->targets_ahead = self->chunk.words + targets_ahead.first;
    tile->targets_ahead_count = targets_ahead.end - targets_ahead.first;

    /* The reaches are taken in turn, since random ones would cause branch mispredictions. */
    if (cbow && self->shape.draws_reach)
        cursor->reach = cursor->reach == 1 ? self->shape.reach : cursor->reach - 1;
    const sv_span contexts = span_of_windows(&self->chunk, centres, cursor->reach);
    if (cbow)
        weigh_cbow(self, centres, contexts, cursor->reach, sizes);
    else
        weigh_skipgram(self, centres, contexts);
    if (self->shape.lightest_target > 0 && self->height == SV_QUAD)
        thin_targets(self);
    return true;
}

/* The whole chunk is one batch. */
static bool next_batch(sv_examples *self, sv_random *, sv_batch *batch)
{
    cursor *cursor = self->state;
    const bool has_batch = cursor->has_batch;
    cursor->has_batch = false;
    *batch = (sv_batch){.inputs = self->chunk.words,
                        .count = self->chunk.count,
                        .tiles = sv_divide_up(self->chunk.count, self->height)};
    return has_batch;
}

static sv_status read_chunk(sv_examples *self, sv_example_source source, sv_passages passages,
                            sv_random *random, sv_error *error)
{
    SV_TRY(sv_replay_read(source.replay, passages, random, &self->chunk, error));
    sv_chunk *chunk = &self->chunk;
    cursor *cursor = self->state;
    *cursor = (struct cursor){.has_batch = true,
                              .reach = self->shape.reach,
                              .credit = (uint32_t)sv_random_next(random),
                              .targets = cursor->targets};
    if (self->shape.averages_inputs && self->shape.draws_reach)
        cursor->reach -= sv_random_below(random, (uint32_t)self->shape.reach);
    /* The last tile's missing centres have no context. */
    memset(chunk->before + chunk->count, 0, self->height * sizeof *chunk->before);
    memset(chunk->after + chunk->count, 0, self->height * sizeof *chunk->after);
    return SV_OK;
}

static void prepare(sv_examples *self)
{
    cursor *cursor = self->state = sv_arena_take(&self->memory, 1, sizeof *cursor);
    if (cursor)
        cursor->targets = sv_arena_take(&self->memory, sv_example_span(self->shape, self->height),
                                        sizeof(uint32_t));
}

const sv_example_kind sv_examples_in_windows = {
    .prepare = prepare, .read = read_chunk, .next_batch = next_batch, .next_tile = next_tile};
