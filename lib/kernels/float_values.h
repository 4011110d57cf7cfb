/*
 * The arithmetic of vector_rows.h on rows of floats. fixed_values.h explains each of these. Floats
 * need no scaling, rounding or watching, so many do nothing, and the work that feeds them vanishes.
 */
#ifndef SV_KERNELS_FLOAT_VALUES_H
#define SV_KERNELS_FLOAT_VALUES_H

#include "kernels/blocks.h"
#include "kernels/vector.h"

#define ROW_KERNELS SV_FOR_TARGET(sv_float_rows)

typedef float value;
typedef floats values;
typedef floats products;
typedef float factor;

enum {
    ROW_LANES = LANES,
    TILE_BLOCK = BLOCK,
};

INLINE floats load_as_floats(const value *address)
{
    return load(address);
}

INLINE values load_scaled(const float *array, size_t d, float scale, const float *dither)
{
    (void)dither;
    return scale * load(array + d);
}

INLINE products add_products(products sum, values a, values b)
{
    return sum + a * b;
}

INLINE floats products_as_floats(products sum)
{
    return sum;
}

INLINE void store_totals(void *address, const products sums[SV_QUAD])
{
    const quad totals = sum_each(sums[0], sums[1], sums[2], sums[3]);
    memcpy(address, &totals, sizeof totals);
}

INLINE values weigh(values row, factor weight)
{
    return row * weight;
}

INLINE values add_watching(values row, values step, values *peak)
{
    (void)peak;
    return row + step;
}

INLINE void note_peak(values peak, const float *noted)
{
    (void)peak, (void)noted;
}

INLINE void note_score_peak(const sv_tile *tile, floats peak)
{
    (void)tile, (void)peak;
}

INLINE const factor *factors_for_average(const float *weights, size_t count, const float *room)
{
    (void)count, (void)room;
    return weights;
}

INLINE const factor *factors_for_gradient(const sv_tile *tile, const float *steps, size_t count,
                                          floats totals, const float *room)
{
    (void)tile, (void)count, (void)totals, (void)room;
    return steps;
}

typedef struct stepping {
    const factor *factors;
    size_t repeats;
} stepping;

INLINE stepping plan_steps(const sv_tile *tile, const float *weights, size_t count, floats heaviest,
                           float gain, const float *room)
{
    (void)tile, (void)count, (void)heaviest, (void)gain, (void)room;
    return (stepping){.factors = weights, .repeats = 1};
}

INLINE values dither_at(const stepping *stepping, size_t d)
{
    (void)stepping, (void)d;
    return (values){0};
}

INLINE values begin_step(values row, values dither)
{
    (void)dither;
    return row;
}

INLINE values end_step(const stepping *stepping, values row, values sum, values *peak)
{
    (void)stepping, (void)row, (void)peak;
    return sum;
}

#endif
