/*
 * Dot products that round each product and add them from first to last, as a plain loop does. They
 * give fastText's bits, which fused or reordered arithmetic would not, and so have no provider.
 */
#ifndef SV_KERNELS_IN_ORDER_H
#define SV_KERNELS_IN_ORDER_H

#include <stddef.h>

constexpr size_t SV_COLUMNS_AT_ONCE = 32;

float sv_dot_in_order(const float *a, const float *b, size_t dim);

/* Of `vector` with each column of a matrix of `dim` rows. `count` is a multiple of the above. */
void sv_dot_columns_in_order(float *products, const float *matrix, size_t count,
                             const float *vector, size_t dim);

#endif
