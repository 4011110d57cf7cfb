#include "kernels/geometry.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Comparing the bits as integers lets the compiler use vector instructions. */
static bool are_below_power_of_two(const void *values, size_t count, int exponent)
{
    const int32_t limit = (FLT_MAX_EXP - 1 + exponent) << (FLT_MANT_DIG - 1);
    int32_t too_large = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits = 0;
        memcpy(&bits, (const char *)values + i * sizeof bits, sizeof bits);
        too_large |= (bits & INT32_MAX) >= limit;
    }
    return !too_large;
}

bool sv_floats_are_finite(const void *values, size_t count)
{
    return are_below_power_of_two(values, count, FLT_MAX_EXP);
}

bool sv_floats_are_sound(const void *values, size_t count)
{
    return are_below_power_of_two(values, count, 50);
}

void sv_scale(float *vector, float factor, size_t dim)
{
    for (size_t d = 0; d < dim; d++)
        vector[d] *= factor;
}

void sv_add_multiple(float *sum, float factor, const float *vector, size_t dim)
{
    for (size_t d = 0; d < dim; d++)
        sum[d] += factor * vector[d];
}

float sv_dot(const sv_kernels *kernels, const float *a, const float *b, size_t dim)
{
    float product = 0;
    kernels->dot_rows(&product, &a, 1, b, dim);
    return product;
}

/* Whether a squared length is far from both ends of a float's range. */
static bool is_accurate(float square)
{
    return square >= 0x1p-80F && square <= 0x1p100F;
}

static double dot_in_double(const float *a, const float *b, size_t dim)
{
    double sum = 0;
    for (size_t d = 0; d < dim; d++)
        sum += (double)a[d] * b[d];
    return sum;
}

static double length_of(const sv_kernels *kernels, const float *vector, size_t dim)
{
    const float square = sv_dot(kernels, vector, vector, dim);
    return is_accurate(square) ? sqrtf(square) : sqrt(dot_in_double(vector, vector, dim));
}

float sv_norm(const sv_kernels *kernels, const float *vector, size_t dim)
{
    return (float)length_of(kernels, vector, dim);
}

float sv_inverse_norm(const sv_kernels *kernels, const float *vector, size_t dim)
{
    const double length = length_of(kernels, vector, dim);
    return length * FLT_MAX > 1 ? (float)(1 / length) : 0;
}

bool sv_make_unit(const sv_kernels *kernels, float *vector, size_t dim)
{
    const float square = sv_dot(kernels, vector, vector, dim);
    if (is_accurate(square)) {
        sv_scale(vector, 1 / sqrtf(square), dim);
        return true;
    }
    const double length = length_of(kernels, vector, dim);
    const bool has_direction = length > 0 && isfinite(length);
    for (size_t d = 0; d < dim; d++)
        vector[d] = has_direction ? (float)(vector[d] / length) : 0;
    return has_direction;
}

/* Rounding can take a cosine just past either end of its range. */
static float clamp_cosine(float cosine)
{
    return cosine > 1 ? 1 : cosine < -1 ? -1 : cosine;
}

static float cosine_in_double(const float *a, const float *b, size_t dim)
{
    const double squares = dot_in_double(a, a, dim) * dot_in_double(b, b, dim);
    return squares > 0 ? (float)(dot_in_double(a, b, dim) / sqrt(squares)) : 0;
}

float sv_cosine(const sv_kernels *kernels, const float *a, const float *b, size_t dim)
{
    const float a_square = sv_dot(kernels, a, a, dim);
    const float b_square = sv_dot(kernels, b, b, dim);
    if (!is_accurate(a_square) || !is_accurate(b_square))
        return cosine_in_double(a, b, dim);
    return clamp_cosine(sv_dot(kernels, a, b, dim) / (sqrtf(a_square) * sqrtf(b_square)));
}

void sv_cosines_with_units(const sv_kernels *kernels, const float *vector, const float *units,
                           size_t count, size_t dim, float *cosines)
{
    const float *rows[SV_QUAD] = {vector};
    float products[SV_QUAD];
    for (size_t i = 0; i < count; i++)
        rows[1 + i] = units + i * dim;
    kernels->dot_rows(products, rows, 1 + count, vector, dim);
    for (size_t i = 0; i < count; i++)
        cosines[i] = is_accurate(products[0]) ? clamp_cosine(products[1 + i] / sqrtf(products[0]))
                                              : cosine_in_double(vector, units + i * dim, dim);
}
