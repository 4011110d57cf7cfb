#include "model/refinement.h"

#include "base/error.h"

#include <string.h>

/*
 * The matrix kernel takes as long for one vector as for several, so a single one is summed instead.
 */
static void apply_to_one(sv_view matrix, size_t dim, const sv_kernels *kernels, float *vector,
                         float shifts)
{
    const sv_row *rows[SV_MOST_DIM + 1];
    float weights[SV_MOST_DIM + 1];
    for (size_t row = 0; row <= dim; row++)
        rows[row] = matrix.values + row * matrix.stride;
    memcpy(weights, vector, dim * sizeof *weights);
    weights[dim] = shifts;
    kernels->float_rows.sum_rows(vector, rows, weights, dim + 1, dim);
}

sv_status sv_refinement_apply(const sv_rows *refinement, const sv_kernels *kernels, float *vectors,
                              size_t count, float shifts, sv_error *error)
{
    const size_t dim = refinement->count - 1;
    const size_t width = refinement->dim;
    const size_t most = SV_SCRATCH_FLOATS / width;
    sv_view matrix;
    SV_TRY(sv_rows_view(refinement, kernels, 0, dim + 1, nullptr, &matrix, error));
    if (count == 1) {
        apply_to_one(matrix, dim, kernels, vectors, shifts);
        return SV_OK;
    }
    const float *shift = matrix.values + dim * matrix.stride;
    for (size_t first = 0; first < count; first += most) {
        const size_t rows = sv_min(most, count - first);
        float *block = vectors + first * dim;
        alignas(SV_CACHE_LINE) float products[SV_SCRATCH_FLOATS];
        kernels->multiply_padded(
            &(sv_product){.rows = rows,
                          .columns = width,
                          .depth = dim,
                          .left = {.values = block, .stride = dim},
                          .right = {.values = matrix.values, .stride = matrix.stride},
                          .result = products,
                          .result_stride = width});
        for (size_t row = 0; row < rows; row++)
            for (size_t d = 0; d < dim; d++)
                block[row * dim + d] = products[row * width + d] + shifts * shift[d];
    }
    return SV_OK;
}
