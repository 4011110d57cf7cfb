/* Principal axes: the directions along which a set of vectors spreads most. */
#ifndef SV_TRANSFORM_AXES_H
#define SV_TRANSFORM_AXES_H

#include "kernels/kernels.h"

/*
 * Takes [count][dim] floats, about the origin, and gives [wanted][dim] that the caller frees: unit
 * axes, the widest first. Those past `dim` are zero.
 */
sv_status sv_find_axes(const sv_kernels *kernels, const float *vectors, size_t count, size_t dim,
                       size_t wanted, float **axes, sv_error *error);

/* Writes the `count` coordinates of a vector along such axes. */
void sv_project(const sv_kernels *kernels, const float *axes, size_t count, const float *vector,
                size_t dim, float *coordinates);

#endif
