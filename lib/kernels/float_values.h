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

INLINE values load_scaled(const float *array, size_t d, float scale, const float *)
{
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

INLINE values add_tracking_peak(values row, values step, values *)
{
    return row + step;
}

INLINE void note_peak(values, const float *)
{
}

INLINE void note_score_peak(const sv_tile *, floats)
{
}

INLINE const factor *factors_for_average(const float *weights, size_t, const float *)
{
    return weights;
}

INLINE const factor *factors_for_gradient(const sv_tile *, const float *steps, size_t, floats,
                                          const float *)
{
    return steps;
}

typedef struct stepping {
    const factor *factors;
    size_t repeats;
} stepping;

INLINE stepping plan_steps(const sv_tile *, const float *weights, size_t, floats, float,
                           const float *)
{
    return (stepping){.factors = weights, .repeats = 1};
}

INLINE values dither_at(const stepping *, size_t)
{
    return (values){0};
}

INLINE values begin_step(values row, values)
{
    return row;
}

INLINE values end_step(const stepping *, values, values sum, values *)
{
    return sum;
}

#endif
