/* Principal axes: the directions along which a set of vectors spreads most. */
#ifndef SV_TRANSFORM_AXES_H
#define SV_TRANSFORM_AXES_H

#include "kernels/kernels.h"

/*
 * Finds the first `wanted` principal axes of [count][dim] vectors, without centring them. Gives
 * [wanted][dim] unit vectors in order of falling variance, which the caller frees. Any axes beyond
 * the first `dim` are zero.
 */
sv_status sv_find_axes(const sv_kernels *kernels, const float *vectors, size_t count, size_t dim,
                       size_t wanted, float **axes, sv_error *error);

/* Writes the `count` coordinates of a vector along such axes. */
void sv_project(const sv_kernels *kernels, const float *axes, size_t count, const float *vector,
                size_t dim, float *coordinates);

#endif
