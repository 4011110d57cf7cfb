#include "transform/axes.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>

/* An eigenvector's sign is arbitrary, so its largest component is made positive. */
static void orient(float *axis, const float *eigenvector, size_t dim)
{
    float largest = 0;
    for (size_t d = 0; d < dim; d++)
        largest = fabsf(eigenvector[d]) > fabsf(largest) ? eigenvector[d] : largest;
    for (size_t d = 0; d < dim; d++)
        axis[d] = largest < 0 ? -eigenvector[d] : eigenvector[d];
}

sv_status sv_find_axes(const sv_kernels *kernels, const float *vectors, size_t count, size_t dim,
                       size_t wanted, float **axes, sv_error *error)
{
    /* The matrix of second moments is followed by the eigensolver's scratch. */
    float *moments = sv_allocate((dim + 4) * dim, sizeof *moments);
    *axes = sv_allocate(wanted * dim, sizeof **axes);
    sv_status status = sv_check_memory(moments && *axes, "principal axes", error);
    if (status == SV_OK) {
        kernels->multiply(
            &(sv_product){.rows = dim,
                          .columns = dim,
                          .depth = count,
                          .left = {.values = vectors, .stride = dim, .transposed = true},
                          .right = {.values = vectors, .stride = dim},
                          .result = moments,
                          .result_stride = dim});
        if (!sv_find_eigenvectors(moments, dim, moments + dim * dim))
            status = sv_fail(error, SV_ERROR_DATA, "the vectors have no principal axes");
    }
    for (size_t i = 0; status == SV_OK && i < sv_min(wanted, dim); i++)
        orient(*axes + i * dim, moments + (dim - 1 - i) * dim, dim);
    free(moments);
    return status;
}

void sv_project(const sv_kernels *kernels, const float *axes, size_t count, const float *vector,
                size_t dim, float *coordinates)
{
    for (size_t i = 0; i < count; i += SV_QUAD) {
        const float *four[SV_QUAD];
        for (size_t j = 0; j < SV_QUAD; j++)
            four[j] = axes + sv_min(i + j, count - 1) * dim;
        kernels->dot_rows(coordinates + i, four, sv_min(SV_QUAD, count - i), vector, dim);
    }
}
