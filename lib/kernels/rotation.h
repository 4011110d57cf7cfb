/*
 * A random rotation that takes about width * log(width) steps, where a matrix would take width
 * squared. It is a fast Hadamard transform with random signs, in the form that suits any even
 * width: each round pairs the two halves of a vector and interleaves their sums and differences.
 */
#ifndef SV_KERNELS_ROTATION_H
#define SV_KERNELS_ROTATION_H

#include <stddef.h>

/* An even number, and enough for every value to reach every other by many paths. */
size_t sv_rotation_rounds(size_t width);

/* `signs` has width / 2 values of 1 or -1 for each round. `scratch` holds `width` floats. */
void sv_rotate(float *vector, size_t width, const float *signs, float *scratch);

#endif
