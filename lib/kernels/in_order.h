/*
 * Dot products that round each product and add them from first to last, as a plain loop does. They
 * give fastText's bits, which fused or reordered arithmetic would not, and so have no provider.
 */
#ifndef SV_KERNELS_IN_ORDER_H
#define SV_KERNELS_IN_ORDER_H

#include <stddef.h>

constexpr size_t SV_COLUMNS_AT_ONCE = 32;

float sv_dot_in_order(const float *a, const float *b, size_t dim);

/*
 * The dot products of `vector` with each of the `count` columns of a matrix of `dim` rows. `count`
 * must be a multiple of SV_COLUMNS_AT_ONCE.
 */
void sv_dot_columns_in_order(float *products, const float *matrix, size_t count,
                             const float *vector, size_t dim);

#endif
