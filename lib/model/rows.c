#include "model/rows.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

size_t sv_rows_row_size(const sv_rows *rows)
{
    switch (rows->storage) {
    case SV_STORAGE_HALF:
        return sizeof(float) + rows->dim * sizeof(uint16_t);
    case SV_STORAGE_INT8:
        return sizeof(float) + rows->dim;
    case SV_STORAGE_PRODUCT:
        return sizeof(float) + sv_divide_up(rows->dim, rows->part_dim);
    default:
        return rows->dim * sizeof(float);
    }
}

size_t sv_rows_codebook_size(const sv_rows *rows)
{
    return rows->storage == SV_STORAGE_PRODUCT
               ? sv_round_up(rows->dim, rows->part_dim) * SV_CENTROIDS
               : 0;
}

static sv_status allocate(sv_rows *rows, sv_error *error)
{
    rows->bytes = rows->owned = sv_allocate_aligned(rows->count, rows->stride);
    if (!rows->owned)
        return sv_fail(error, SV_ERROR_MEMORY, "out of memory for %zu rows of dimension %zu",
                       rows->count, rows->dim);
    return SV_OK;
}

sv_status sv_rows_allocate(sv_rows *rows, size_t count, size_t dim, sv_error *error)
{
    *rows = (sv_rows){.count = count, .dim = dim, .stride = sv_padded_stride(dim) * sizeof(float)};
    return allocate(rows, error);
}

sv_status sv_rows_allocate_packed(sv_rows *rows, sv_error *error)
{
    rows->stride = sv_rows_row_size(rows);
    rows->codebook = rows->owned_codebook = sv_allocate(sv_rows_codebook_size(rows), sizeof(float));
    SV_TRY(sv_check_memory(rows->codebook, "a codebook", error));
    return allocate(rows, error);
}

void sv_rows_release(sv_rows *rows)
{
    free(rows->owned);
    free(rows->owned_codebook);
    *rows = (sv_rows){};
}

sv_rows sv_rows_borrow(const sv_rows *rows)
{
    sv_rows view = *rows;
    view.owned = view.owned_codebook = nullptr;
    return view;
}

sv_status sv_rows_check_sound(const sv_rows *rows, size_t first, size_t count, sv_error *error)
{
    for (size_t row = first; row < first + count; row++)
        if (!sv_floats_are_sound(rows->bytes + row * rows->stride, rows->dim))
            return sv_fail(error, SV_ERROR_DATA,
                           "the model is damaged: row %zu holds a number that is not finite", row);
    return SV_OK;
}

static sv_status check(const sv_rows *rows, size_t first, size_t count, sv_error *error)
{
    if (first + count > rows->count)
        return sv_fail(error, SV_ERROR_DATA, "the model is damaged: it has no row %zu",
                       first + count - 1);
    SV_TRY(sv_image_check(rows->image, rows->bytes + first * rows->stride, count * rows->stride,
                          error));
    return rows->suspect ? sv_rows_check_sound(rows, first, count, error) : SV_OK;
}

sv_status sv_rows_copy(const sv_rows *rows, const uint32_t *picks, size_t count, sv_rows *copy,
                       sv_error *error)
{
    if (!rows->bytes)
        return SV_OK;
    *copy = (sv_rows){
        .count = count, .dim = rows->dim, .storage = rows->storage, .part_dim = rows->part_dim};
    SV_TRY(sv_rows_allocate_packed(copy, error));
    if (rows->storage == SV_STORAGE_PRODUCT)
        memcpy(copy->owned_codebook, rows->codebook, sv_rows_codebook_size(rows) * sizeof(float));
    for (size_t i = 0; i < count; i++) {
        const size_t row = picks ? picks[i] : i;
        SV_TRY(check(rows, row, 1, error));
        memcpy((char *)copy->owned + i * copy->stride, rows->bytes + row * rows->stride,
               copy->stride);
    }
    return SV_OK;
}

static inline void decode_parts(const sv_rows *rows, size_t part_dim, const char *row,
                                float *values)
{
    const uint8_t *codes = (const uint8_t *)row + sizeof(float);
    const float *centroids = rows->codebook;
    const float scale = sv_quantised_row_scale(row);
    size_t d = 0;
    for (; d + part_dim <= rows->dim; d += part_dim, centroids += SV_CENTROIDS * part_dim)
        memcpy(values + d, centroids + *codes++ * part_dim, part_dim * sizeof *values);
    if (d < rows->dim)
        memcpy(values + d, centroids + *codes * part_dim, (rows->dim - d) * sizeof *values);
    sv_scale(values, scale, rows->dim);
}

/* The usual part sizes are passed as constants, so that the compiler can inline their copies. */
static void decode(const sv_rows *rows, const sv_kernels *kernels, const char *row, float *values)
{
    if (rows->storage == SV_STORAGE_FLOAT)
        memcpy(values, row, rows->dim * sizeof *values);
    else if (rows->storage == SV_STORAGE_HALF)
        kernels->widen_halves(values, row + sizeof(float), sv_quantised_row_scale(row), rows->dim);
    else if (rows->storage == SV_STORAGE_INT8)
        kernels->widen_bytes(values, row + sizeof(float), sv_quantised_row_scale(row), rows->dim);
    else if (rows->part_dim == 2)
        decode_parts(rows, 2, row, values);
    else if (rows->part_dim == 4)
        decode_parts(rows, 4, row, values);
    else
        decode_parts(rows, rows->part_dim, row, values);
}

sv_status sv_rows_view(const sv_rows *rows, const sv_kernels *kernels, size_t first, size_t count,
                       float *scratch, sv_view *view, sv_error *error)
{
    SV_TRY(check(rows, first, count, error));
    const char *start = rows->bytes + first * rows->stride;
    if (sv_rows_lie_as_floats(rows)) {
        *view = (sv_view){.values = (const float *)start, .stride = rows->stride / sizeof(float)};
        return SV_OK;
    }
    for (size_t i = 0; i < count; i++)
        decode(rows, kernels, start + i * rows->stride, scratch + i * rows->dim);
    *view = (sv_view){.values = scratch, .stride = rows->dim};
    return SV_OK;
}

sv_status sv_rows_read(const sv_rows *rows, const sv_kernels *kernels, size_t first, size_t count,
                       float *values, sv_error *error)
{
    SV_TRY(check(rows, first, count, error));
    for (size_t i = 0; i < count; i++)
        decode(rows, kernels, rows->bytes + (first + i) * rows->stride, values + i * rows->dim);
    return SV_OK;
}

sv_status sv_rows_read_unit(const sv_rows *rows, const sv_kernels *kernels, size_t row, float *unit,
                            bool *is_nonzero, sv_error *error)
{
    SV_TRY(sv_rows_read(rows, kernels, row, 1, unit, error));
    const bool has_length = sv_make_unit(kernels, unit, rows->dim);
    if (is_nonzero)
        *is_nonzero = has_length;
    return SV_OK;
}

sv_status sv_rows_estimate_mean_unit(const sv_rows *rows, const sv_kernels *kernels, float *mean,
                                     sv_error *error)
{
    const size_t samples = sv_min(rows->count, 1024);
    memset(mean, 0, rows->dim * sizeof *mean);
    for (size_t i = 0; i < samples; i++) {
        float unit[SV_MOST_DIM];
        SV_TRY(sv_rows_read_unit(rows, kernels, i * rows->count / samples, unit, nullptr, error));
        sv_add_multiple(mean, 1 / (float)samples, unit, rows->dim);
    }
    return SV_OK;
}

/* The processor's own prefetching stops at the end of each page, so a long scan needs help. */
static void prefetch_range(const sv_rows *rows, size_t first, size_t count)
{
    if (first + count > rows->count)
        return;
    for (size_t at = 0; at < count * rows->stride; at += SV_CACHE_LINE)
        __builtin_prefetch(rows->bytes + first * rows->stride + at, 0, 2);
}

sv_status sv_rows_dot(const sv_rows *rows, const sv_kernels *kernels, size_t total,
                      const float *vector, float *products, sv_error *error)
{
    constexpr size_t most_rows = 8;
    constexpr size_t bytes_ahead = 8192;
    float scratch[SV_SCRATCH_FLOATS];
    const size_t rows_ahead = sv_divide_up(bytes_ahead, rows->stride);
    const size_t step = sv_min(most_rows, SV_SCRATCH_FLOATS / rows->dim);
    for (size_t first = 0; first < total; first += step) {
        const size_t count = sv_min(step, total - first);
        const float *pointers[most_rows];
        sv_view view;
        SV_TRY(sv_rows_view(rows, kernels, first, count, scratch, &view, error));
        for (size_t i = 0; i < count; i++)
            pointers[i] = view.values + i * view.stride;
        prefetch_range(rows, first + rows_ahead, count);
        kernels->dot_rows(products + first, pointers, count, vector, rows->dim);
    }
    return SV_OK;
}

void sv_rows_scale(const sv_rows *rows, size_t first, float factor)
{
    if (factor == 1)
        return;
    for (size_t row = first; row < rows->count; row++)
        sv_scale(sv_rows_at(rows, row), factor, rows->dim);
}
