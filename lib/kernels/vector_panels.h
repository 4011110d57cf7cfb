/* How the vector kernels on tiles find a panel's rows and weights, and fetch later tiles' rows. */
#ifndef SV_KERNELS_VECTOR_PANELS_H
#define SV_KERNELS_VECTOR_PANELS_H

#include "kernels/blocks.h"

INLINE values load_values(const sv_row *row, size_t d)
{
    values result;
    memcpy(&result, (const value *)row + d, sizeof result);
    return result;
}

INLINE void store_values(sv_row *row, size_t d, values stored)
{
    memcpy((value *)row + d, &stored, sizeof stored);
}

/* ---- Prefetching ---- */

/* Fetches upcoming rows a few at a time. All at once, they would fill the queue and stall. */
typedef struct prefetcher {
    sv_row *const *next;
    sv_row *const *end;
    size_t rows_per_turn;
    size_t row_size;
} prefetcher;

INLINE prefetcher start_prefetching(const sv_tile *tile, size_t turns)
{
    return (prefetcher){.next = tile->upcoming,
                        .end = tile->upcoming + tile->upcoming_count,
                        .rows_per_turn = sv_divide_up(tile->upcoming_count, turns),
                        .row_size = tile->width * sizeof(value)};
}

INLINE void prefetch_some(prefetcher *prefetcher)
{
    if (!prefetcher)
        return;
    for (size_t n = prefetcher->rows_per_turn; n > 0 && prefetcher->next < prefetcher->end; n--) {
        const char *row = *prefetcher->next++;
        for (size_t at = 0; at < prefetcher->row_size; at += SV_CACHE_LINE)
            __builtin_prefetch(row + at, 1, 3);
    }
}

/* ---- Panels ---- */

/*
 * A panel, split into its two kinds of row. An own row has a weight for one example only (see
 * own_count in sv_panel), and a shared row has one for every example. The weights are packed as
 *
 *     [ one for each own row | zeros ][ `height` for each shared row | zeros ]
 *     0                               shared_at                              length
 *
 * where the zeros fill up a whole vector. The scores, the steps and the factors have the same
 * layout.
 */
typedef struct split {
    sv_row *const *own;
    size_t own_count;
    sv_row *const *shared;
    size_t shared_count;
    const sv_row *mean_negative; /* Its steps are a vector of their own, after all the others. */
    size_t height;
    size_t shared_at; /* where the shared rows' weights start */
    size_t length;    /* of all the weights, made up to whole vectors */
    const float *weights;
    float *room; /* for four such arrays; the last holds `weights` if they had to be packed */
} split;

/* One of the four scratch arrays. Each has a spare vector at its end, for the mean negative. */
INLINE float *room_in(const split *split, size_t index)
{
    return split->room + index * (split->length + LANES);
}

/* Zeroes the last vector of each part, so that the padding is zero once the array is filled. */
INLINE void clear_gaps(const split *split, float *array)
{
    if (split->own_count % LANES != 0)
        store(array + split->shared_at - LANES, splat(0));
    if (split->shared_count > 0)
        store(array + split->length - LANES, splat(0));
}

INLINE split split_panel(const sv_tile *tile, const sv_panel *panel)
{
    const size_t height = tile->height;
    const size_t own_count = height == SV_QUAD ? panel->own_count : 0;
    split split = {.own = panel->rows,
                   .own_count = own_count,
                   .shared = panel->rows + own_count,
                   .shared_count = panel->count - own_count,
                   .mean_negative = panel->mean_negative,
                   .height = height,
                   .shared_at = sv_round_up(own_count, LANES),
                   .weights = panel->weights,
                   .room = tile->scratch};
    split.length = split.shared_at + sv_round_up(split.shared_count * height, LANES);
    clear_past_end(panel->weights, panel->count * height);
    if (own_count == 0)
        return split;

    float *packed = room_in(&split, 3);
    const float *weights = panel->weights;
    store(packed + split.shared_at - LANES, splat(0));
    /* Four own rows have a diagonal matrix of weights, so adding up its rows gives the diagonal. */
    for (size_t j = 0; j < own_count; j += SV_QUAD, weights += SV_QUAD * SV_QUAD) {
        quad four[SV_QUAD];
        memcpy(four, weights, sizeof four);
        const quad diagonal = four[0] + four[1] + four[2] + four[3];
        memcpy(packed + j, &diagonal, sizeof diagonal);
    }
    for (size_t at = split.shared_at; at < split.length; at += LANES, weights += LANES)
        store(packed + at, load(weights));
    split.weights = packed;
    return split;
}

/* From the vector of weights at `at`, the sum of each row's magnitudes. Fixed point needs it. */
INLINE floats row_totals(const split *split, size_t at, floats weights)
{
    const floats sizes = magnitude(weights);
    if (at < split->shared_at)
        return sizes;
    const floats pairs = sizes + swap_lanes(sizes, 1);
    return pairs + swap_lanes(pairs, 2);
}

#endif
