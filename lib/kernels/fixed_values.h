/*
 * The arithmetic of vector_rows.h on rows in 16-bit fixed point.
 *
 * A score is a dot product, summed exactly in 32 bits. A weighted sum of rows is summed in 16 bits,
 * from weights that are fractions of 2^15, with each product rounded to the nearest integer. For
 * each sum the weights are first scaled so that their magnitudes add up to nearly 1. That makes the
 * products as large as they can be, whatever the learning rate, while no sum can be larger than the
 * largest value that went into it. So sums do not overflow.
 *
 * The scale is taken out again when a step is added to a row, by a shift. At a low rate the step is
 * then a small part of one unit, which rounding to the nearest would lose every time. So random
 * bits are added before the shift (dither), and each step is kept in expectation.
 *
 * Only a row's own values, and the scores, can outgrow their range. The kernels note how near each
 * has come, in sv_peaks, and the trainer makes room before one gets there.
 */
#ifndef SV_KERNELS_FIXED_VALUES_H
#define SV_KERNELS_FIXED_VALUES_H

#include "kernels/simd_shorts.h"
#include "kernels/vector.h"

#define ROW_KERNELS SV_FOR_TARGET(sv_fixed_rows)

typedef int16_t value;
typedef shorts values; /* ROW_LANES of them */
typedef ints products; /* a dot product on its way to being summed */
/*
 * A factor is a weight as a 16-bit fraction. It is stored twice, because x86 can broadcast 32 bits
 * as it loads them, but not 16.
 */
typedef uint32_t __attribute__((may_alias)) factor;

enum {
    ROW_LANES = 2 * LANES,
    TILE_BLOCK = REGISTERS == 32 ? 4 : 2,
    LARGEST_FACTOR = INT16_MAX,
    MOST_SHIFT = 12,  /* The dither must leave room for the sum. */
    MOST_REPEATS = 16 /* A step that needs more would ruin any row. */
};

/* LANES values. */
INLINE floats load_as_floats(const value *address)
{
    return __builtin_convertvector(load_widening(address), floats);
}

/* Floats from `d` on, times `scale` and plus any dither, to the nearest. */
INLINE values load_scaled(const float *array, size_t d, float scale, const float *dither)
{
    const floats low = scale * load(array + d) + (dither ? load(dither + d) : splat(0));
    const floats high =
        scale * load(array + d + LANES) + (dither ? load(dither + d + LANES) : splat(0));
    return narrow(round_to_ints(low), round_to_ints(high));
}

INLINE products add_products(products sum, values a, values b)
{
    return multiply_widening(sum, a, b);
}

INLINE floats products_as_floats(products sum)
{
    return __builtin_convertvector(sum, floats);
}

/* Finishes four dot products, and stores them as four lanes of `products`. */
INLINE void store_totals(void *address, const products sums[SV_QUAD])
{
    const quad_bits totals = sum_each_of_ints(sums[0], sums[1], sums[2], sums[3]);
    memcpy(address, &totals, sizeof totals);
}

INLINE values weigh(values row, factor weight)
{
    return multiply_high(row, (values)(weight + (bits){0}));
}

/* ---- Tracking how much of the range is used ---- */

INLINE values add_tracking_peak(values row, values step, values *peak)
{
    const values sum = add_saturating(row, step);
    *peak = greater_magnitude(*peak, sum);
    return sum;
}

/* A peak is seldom passed, so this first asks the quicker question of whether it is. */
INLINE void raise_peak(floats shares, float *noted)
{
    if (mark_greater(shares, splat(*noted)))
        *noted = -least_across(-shares);
}

INLINE void note_peak(values peak, float *noted)
{
    if (!noted)
        return;
    const floats even = products_as_floats((ints)((bits)peak & 0xFFFFU));
    const floats odd = products_as_floats((ints)((bits)peak >> 16));
    raise_peak(greater(even, odd) / (float)SV_FIXED_RANGE, noted);
}

INLINE void note_score_peak(const sv_tile *tile, floats peak)
{
    raise_peak(peak * 0x1p-31F, &tile->peaks->score);
}

/* ---- Weights as factors ---- */

/* `count` is a whole number of vectors, here and below. */
INLINE const factor *make_factors(const float *weights, size_t count, floats scales, float *room)
{
    for (size_t at = 0; at < count; at += LANES)
        store(room + at, (floats)repeat_low_halves(round_to_ints(load(weights + at) * scales)));
    return (const factor *)room;
}

INLINE const factor *factors_for_average(const float *weights, size_t count, float *room)
{
    return make_factors(weights, count, splat(LARGEST_FACTOR), room);
}

/*
 * Each example's steps are scaled apart, and its gradient keeps the scale. The lanes of `totals`
 * hold sums of the steps' magnitudes, for each example in turn.
 */
INLINE const factor *factors_for_gradient(const sv_tile *tile, const float *steps, size_t count,
                                          floats totals, float *room)
{
    totals = sum_quads(totals) + 1e-30F; /* An example may have no steps. */
    const floats scales = totals * (tile->units.of[SV_OUTPUTS] / tile->units.of[SV_INPUTS]);
    memcpy(tile->gradient_scales, &scales, sizeof(quad));
    return make_factors(steps, count, (float)LARGEST_FACTOR / totals, room);
}

/* ---- Stepping rows ---- */

typedef struct stepping {
    const factor *factors; /* the weights, times 2^shift / repeats */
    size_t repeats;        /* Weights that add up to more than 1 are applied a part at a time. */
    int shift;
    uint32_t dither;
} stepping;

INLINE int exponent_of(float number)
{
    return (int)(((bits)splat(number))[0] >> 23) - 127;
}

/*
 * Prepares to add `gain` times the weights to rows, where the magnitudes of one row's weights add
 * up to at most `heaviest`. Factors must add up to less than 1. So small weights are scaled up by
 * 2^shift, for precision, and large ones are divided into a power of two of repeated steps. If that
 * would take more than MOST_REPEATS, no step is taken, and the trainer is told through the peaks.
 */
INLINE stepping plan_steps(const sv_tile *tile, const float *weights, size_t count, floats heaviest,
                           float gain, float *room)
{
    const float margin = 1.001F; /* so that no factor rounds up to 2^15 */
    const int excess = 1 + exponent_of(-least_across(-heaviest) * gain * margin);
    stepping plan = {.repeats = 1, .dither = tile->dither};
    if (excess <= 0) {
        plan.shift = -excess < MOST_SHIFT ? -excess : MOST_SHIFT;
        gain *= (float)(1 << plan.shift);
    } else if (excess <= exponent_of(MOST_REPEATS)) {
        plan.repeats <<= excess;
        gain /= (float)plan.repeats;
    } else {
        plan.repeats = 0;
        tile->peaks->score = 1;
    }
    plan.factors = make_factors(weights, count, splat(gain * (float)SV_FIXED_RANGE), room);
    return plan;
}

/*
 * Dither that is uniform below 2^shift in each lane. It is one 16-bit draw times a different odd
 * number for each lane, which is uniform because that multiplication is a bijection. All of a
 * panel's rows can share it: that correlates their rounding errors, but biases none.
 */
INLINE values dither_at(const stepping *stepping, size_t d)
{
    static const uint16_t ODD[] = {1,  3,  5,  7,  9,  11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31,
                                   33, 35, 37, 39, 41, 43, 45, 47, 49, 51, 53, 55, 57, 59, 61, 63};
    short_bits odd;
    memcpy(&odd, ODD, sizeof odd);
    const uint16_t draw = (uint16_t)((stepping->dither + d) * 0x9E3779B1U >> 16);
    return (values)(odd * draw >> 1 >> (15 - stepping->shift));
}

/* A row's step starts from this, has its weighted terms added, and is then given to end_step. */
INLINE values begin_step(values, values dither)
{
    return dither;
}

INLINE values end_step(const stepping *stepping, values row, values sum, values *peak)
{
    return add_tracking_peak(row, sum >> stepping->shift, peak);
}

#endif
