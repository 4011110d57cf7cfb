/*
 * The vector kernels on tiles, for either type of row: see vector_rows.h.
 *
 * With hidden rows H, a panel's rows V and its weights W, a step is three products:
 *
 *     scores = V H^T,   steps = rate * W * sigmoid(-sign(W) * scores), element by element
 *     gradient = steps^T V   (gather)
 *     V += steps H           (spread)
 *
 * Each holds a block of four examples by a few vectors in registers, and streams the panel's rows
 * past it, straight from wherever they lie. CBOW's averaging is a gather, and its transpose a
 * spread.
 */
#ifndef SV_KERNELS_VECTOR_TILES_H
#define SV_KERNELS_VECTOR_TILES_H

#include "kernels/activation.h"
#include "kernels/vector_panels.h"

/* ---- Scores ---- */

/*
 * Scores four own rows, each against its one example. Here and below, scores are stored as raw
 * `products`, which in fixed point are integers. find_steps converts them.
 */
INLINE void score_own(float *scores, sv_row *const *hidden, sv_row *const *rows, size_t width)
{
    products sums[SV_QUAD] = {};
    for (size_t d = 0; d < width; d += ROW_LANES) {
        UNROLLED
        for (size_t i = 0; i < SV_QUAD; i++)
            sums[i] = add_products(sums[i], load_values(hidden[i], d), load_values(rows[i], d));
    }
    store_totals(scores, sums);
}

/* Scores `size` shared rows against four examples. */
INLINE void score_block(size_t size, float *scores, size_t height, sv_row *const *hidden,
                        sv_row *const *rows, size_t width)
{
    products sums[TILE_BLOCK][SV_QUAD] = {};
    for (size_t d = 0; d < width; d += ROW_LANES) {
        values row[TILE_BLOCK];
        UNROLLED
        for (size_t j = 0; j < size; j++)
            row[j] = load_values(rows[j], d);
        UNROLLED
        for (size_t i = 0; i < SV_QUAD; i++) {
            const values example = load_values(hidden[i], d);
            UNROLLED
            for (size_t j = 0; j < size; j++)
                sums[j][i] = add_products(sums[j][i], example, row[j]);
        }
    }
    UNROLLED
    for (size_t j = 0; j < size; j++)
        store_totals(scores + j * height, sums[j]);
}

INLINE void score(const sv_tile *tile, const split *split, float *scores, prefetcher *prefetcher)
{
    const size_t height = split->height;
    const size_t width = tile->width;
    clear_gaps(split, scores);
    for (size_t j = 0; j < split->own_count; j += SV_QUAD) {
        prefetch_some(prefetcher);
        score_own(scores + j, tile->hidden, split->own + j, width);
    }
    for (size_t i = 0; i < height; i += SV_QUAD) {
        for (size_t j = 0, size; j < split->shared_count; j += size) {
            size = next_block(split->shared_count - j, TILE_BLOCK);
            prefetch_some(prefetcher);
            WITH_BLOCK(size, TILE_BLOCK, score_block, scores + split->shared_at + j * height + i,
                       height, tile->hidden + i, split->shared + j, width);
        }
    }
}

/* ---- Weighted sums. Each block is `size` vectors, from `d` on, of four examples. ---- */

/* Sets each example to the weighted sum of the rows. */
INLINE void gather_block(size_t size, sv_row *const *examples, size_t d, const split *split,
                         const factor *factors)
{
    values sums[SV_QUAD][TILE_BLOCK] = {};
    if (split->mean_negative) {
        UNROLLED
        for (size_t i = 0; i < SV_QUAD; i++) {
            UNROLLED
            for (size_t v = 0; v < size; v++)
                sums[i][v] = weigh(load_values(split->mean_negative, d + v * ROW_LANES),
                                   factors[split->length + i]);
        }
    }
    for (size_t j = 0; j < split->own_count; j += SV_QUAD) {
        UNROLLED
        for (size_t i = 0; i < SV_QUAD; i++) {
            UNROLLED
            for (size_t v = 0; v < size; v++)
                sums[i][v] +=
                    weigh(load_values(split->own[j + i], d + v * ROW_LANES), factors[j + i]);
        }
    }
    factors += split->shared_at;
    for (size_t j = 0; j < split->shared_count; j++, factors += split->height) {
        values row[TILE_BLOCK];
        UNROLLED
        for (size_t v = 0; v < size; v++)
            row[v] = load_values(split->shared[j], d + v * ROW_LANES);
        UNROLLED
        for (size_t i = 0; i < SV_QUAD; i++) {
            UNROLLED
            for (size_t v = 0; v < size; v++)
                sums[i][v] += weigh(row[v], factors[i]);
        }
    }
    UNROLLED
    for (size_t i = 0; i < SV_QUAD; i++) {
        UNROLLED
        for (size_t v = 0; v < size; v++)
            store_values(examples[i], d + v * ROW_LANES, sums[i][v]);
    }
}

/* Adds the weighted sum of `count` held examples to a row. */
INLINE void step_row(size_t size, value *row, size_t count, values held[][TILE_BLOCK],
                     const factor *factors, const stepping *stepping, values dither, values *peak)
{
    values sums[TILE_BLOCK];
    UNROLLED
    for (size_t v = 0; v < size; v++)
        sums[v] = begin_step(load_values(row, v * ROW_LANES), dither);
    UNROLLED
    for (size_t i = 0; i < count; i++) {
        UNROLLED
        for (size_t v = 0; v < size; v++)
            sums[v] += weigh(held[i][v], factors[i]);
    }
    UNROLLED
    for (size_t v = 0; v < size; v++)
        store_values(row, v * ROW_LANES,
                     end_step(stepping, load_values(row, v * ROW_LANES), sums[v], peak));
}

/* Adds the weighted sum of the examples to each row. */
INLINE void spread_block(size_t size, sv_row *const *examples, size_t d, const split *split,
                         const factor *factors, const stepping *stepping, values *peak)
{
    const values dither = dither_at(stepping, d);
    values held[SV_QUAD][TILE_BLOCK];
    UNROLLED
    for (size_t i = 0; i < SV_QUAD; i++) {
        UNROLLED
        for (size_t v = 0; v < size; v++)
            held[i][v] = load_values(examples[i], d + v * ROW_LANES);
    }
    for (size_t j = 0; j < split->own_count; j += SV_QUAD) {
        UNROLLED
        for (size_t i = 0; i < SV_QUAD; i++)
            step_row(size, (value *)split->own[j + i] + d, 1, held + i, factors + j + i, stepping,
                     dither, peak);
    }
    factors += split->shared_at;
    for (size_t j = 0; j < split->shared_count; j++, factors += split->height)
        step_row(size, (value *)split->shared[j] + d, SV_QUAD, held, factors, stepping, dither,
                 peak);
}

typedef enum side {
    HIDDEN,
    GRADIENT
} side;

INLINE void find_examples(const sv_tile *tile, side side, size_t first, sv_row *examples[SV_QUAD])
{
    UNROLLED
    for (size_t i = 0; i < SV_QUAD; i++)
        examples[i] = side == HIDDEN ? tile->hidden[first + i]
                                     : (value *)tile->gradient + (first + i) * tile->width;
}

INLINE void gather(const sv_tile *tile, side side, const split *split, const factor *factors,
                   prefetcher *prefetcher)
{
    const size_t width = tile->width;
    for (size_t first = 0; first < split->height; first += SV_QUAD) {
        sv_row *examples[SV_QUAD];
        find_examples(tile, side, first, examples);
        for (size_t d = 0, size; d < width; d += size * ROW_LANES) {
            size = next_block((width - d) / ROW_LANES, TILE_BLOCK);
            prefetch_some(prefetcher);
            WITH_BLOCK(size, TILE_BLOCK, gather_block, examples, d, split, factors + first);
        }
    }
}

INLINE void spread(const sv_tile *tile, side side, const split *split, stepping stepping,
                   float *noted_peak, prefetcher *prefetcher)
{
    const size_t width = tile->width;
    values peak = {};
    for (size_t repeat = 0; repeat < stepping.repeats; repeat++) {
        for (size_t first = 0; first < split->height; first += SV_QUAD) {
            sv_row *examples[SV_QUAD];
            find_examples(tile, side, first, examples);
            for (size_t d = 0, size; d < width; d += size * ROW_LANES) {
                size = next_block((width - d) / ROW_LANES, TILE_BLOCK);
                prefetch_some(prefetcher);
                WITH_BLOCK(size, TILE_BLOCK, spread_block, examples, d, split,
                           stepping.factors + first, &stepping, &peak);
            }
        }
    }
    note_peak(peak, noted_peak);
}

/* ---- The kernels on tiles ---- */

static void average(const sv_tile *tile, const sv_panel *inputs)
{
    const split split = split_panel(tile, inputs);
    gather(tile, HIDDEN, &split, factors_for_average(split.weights, split.length, split.room),
           nullptr);
}

static void scatter(const sv_tile *tile, const sv_panel *inputs)
{
    const split split = split_panel(tile, inputs);
    floats heaviest = {};
    for (size_t at = 0; at < split.length; at += LANES)
        heaviest = greater(heaviest, row_totals(&split, at, load(split.weights + at)));
    spread(tile, GRADIENT, &split,
           plan_steps(tile, split.weights, split.length, heaviest, 1, split.room),
           &tile->peaks->of[SV_INPUTS], nullptr);
}

/* What turning scores into steps finds on the way, lane by lane. */
typedef struct step_totals {
    floats loss;
    floats totals;   /* of the magnitudes of the gradient's terms */
    floats heaviest; /* of the steps' row_totals */
} step_totals;

/* Turns scores into the rows' steps, and writes each row's weight in the gradient to `terms`. */
INLINE step_totals find_steps(const sv_tile *tile, const split *split, float baseline,
                              float *scores, float *terms)
{
    const float unit = tile->units.of[SV_INPUTS] * tile->units.of[SV_OUTPUTS];
    const float rate = tile->rate;
    step_totals found = {};
    floats peak = {};
    floats mean_negative = {};
    for (size_t at = 0; at < split->length; at += LANES) {
        const floats score = products_as_floats((products)load(scores + at));
        const floats weight = load(split->weights + at);
        const floats step = rate * logistic_step(score, unit, weight, &found.loss);
        const floats taken_off = rate * baseline * lesser(weight, splat(0));
        store(scores + at, step);
        store(terms + at, step - taken_off);
        mean_negative += taken_off;
        peak = greater(peak, magnitude(score));
        found.totals += magnitude(step - taken_off);
        found.heaviest = greater(found.heaviest, row_totals(split, at, step));
    }
    store(terms + split->length, sum_quads(mean_negative));
    found.totals += magnitude(mean_negative);
    note_score_peak(tile, peak);
    return found;
}

static float sampled_gradient(const sv_tile *tile, const sv_panel *outputs)
{
    const split split = split_panel(tile, outputs);
    /* The prefetches are spread evenly over the blocks of all three products. */
    const size_t score_turns =
        split.own_count / SV_QUAD +
        sv_divide_up(split.shared_count, TILE_BLOCK) * (split.height / SV_QUAD);
    const size_t sum_turns =
        sv_divide_up(tile->width, (size_t)TILE_BLOCK * ROW_LANES) * (split.height / SV_QUAD);
    prefetcher prefetcher = start_prefetching(tile, score_turns + 2 * sum_turns);
    float *steps = room_in(&split, 0);
    float *terms = room_in(&split, 1);
    score(tile, &split, steps, &prefetcher);
    const step_totals found = find_steps(tile, &split, outputs->baseline, steps, terms);

    const factor *for_gradient =
        factors_for_gradient(tile, terms, split.length + LANES, found.totals, terms);
    const stepping stepping =
        plan_steps(tile, steps, split.length, found.heaviest,
                   tile->units.of[SV_INPUTS] / tile->units.of[SV_OUTPUTS], room_in(&split, 2));
    gather(tile, GRADIENT, &split, for_gradient, &prefetcher);
    spread(tile, HIDDEN, &split, stepping, &tile->peaks->of[SV_OUTPUTS], &prefetcher);
    return sum_across(found.loss);
}

/* A square may be too large for a sum of `products`, so this sums floats. */
static void square_gradient(const sv_tile *tile, float *squares)
{
    for (size_t first = 0; first < tile->height; first += SV_QUAD) {
        floats sums[SV_QUAD] = {};
        for (size_t d = 0; d < tile->width; d += ROW_LANES) {
            UNROLLED
            for (size_t i = 0; i < SV_QUAD; i++) {
                const values part = load_values(tile->gradient, (first + i) * tile->width + d);
                sums[i] += products_as_floats(add_products((products){0}, part, part));
            }
        }
        const quad totals = sum_each(sums[0], sums[1], sums[2], sums[3]);
        memcpy(squares + first, &totals, sizeof totals);
    }
}

#endif
