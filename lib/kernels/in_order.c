#include "kernels/in_order.h"

#include "kernels/simd.h"

float sv_dot_in_order(const float *a, const float *b, size_t dim)
{
    float sum = 0;
    for (size_t d = 0; d < dim; d++)
        sum += a[d] * b[d];
    return sum;
}

/* Each column has a lane to itself, so vectors change no column's order. */
void sv_dot_columns_in_order(float *products, const float *matrix, size_t count,
                             const float *vector, size_t dim)
{
    constexpr size_t VECTORS = SV_COLUMNS_AT_ONCE / LANES;
    for (size_t first = 0; first < count; first += SV_COLUMNS_AT_ONCE) {
        floats sums[VECTORS] = {};
        for (size_t d = 0; d < dim; d++) {
            UNROLLED
            for (size_t v = 0; v < VECTORS; v++)
                sums[v] += vector[d] * load(matrix + d * count + first + v * LANES);
        }
        memcpy(products + first, sums, sizeof sums);
    }
}
