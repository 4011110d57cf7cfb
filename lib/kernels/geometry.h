/*
 * Lengths and angles of single vectors. They are right for any finite floats: where a square would
 * overflow or vanish in single precision, the work is done again in double precision.
 */
#ifndef SV_KERNELS_GEOMETRY_H
#define SV_KERNELS_GEOMETRY_H

#include "kernels/kernels.h"

/* Whether no float is infinite or NaN. This and the next take floats at any alignment. */
bool sv_floats_are_finite(const void *values, size_t count);

/* Whether floats are below 2^50, so that sums of their products cannot overflow. */
bool sv_floats_are_sound(const void *values, size_t count);

void sv_scale(float *vector, float factor, size_t dim);
void sv_add_multiple(float *sum, float factor, const float *vector, size_t dim);
float sv_dot(const sv_kernels *kernels, const float *a, const float *b, size_t dim);
float sv_norm(const sv_kernels *kernels, const float *vector, size_t dim);

/* 1 / norm, or 0 if no float can hold that. */
float sv_inverse_norm(const sv_kernels *kernels, const float *vector, size_t dim);

/* Scales a vector to length 1. One that has no direction becomes zeros, and gives false. */
bool sv_make_unit(const sv_kernels *kernels, float *vector, size_t dim);

/* It is 0 if either vector is all zeros. */
float sv_cosine(const sv_kernels *kernels, const float *a, const float *b, size_t dim);

/* The same, in one pass, between `vector` and up to three unit vectors that lie end to end. */
void sv_cosines_with_units(const sv_kernels *kernels, const float *vector, const float *units,
                           size_t count, size_t dim, float *cosines);

#endif
