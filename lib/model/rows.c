#include "model/rows.h"

#include "base/error.h"

#include <string.h>

sv_status sv_rows_allocate(sv_rows *rows, size_t count, size_t dim, sv_error *error)
{
    const size_t stride = sv_padded_stride(dim) * sizeof(float);
    float *values = sv_allocate_aligned(count, stride);
    if (!values)
        return sv_fail(error, SV_ERROR_MEMORY, "out of memory for %zu rows of dimension %zu", count,
                       dim);
    *rows = (sv_rows){(const char *)values, count, dim, stride, values};
    return SV_OK;
}

void sv_rows_release(sv_rows *rows)
{
    free(rows->owned);
    *rows = (sv_rows){0};
}

sv_status sv_rows_view(const sv_rows *rows, size_t first, size_t count, float *scratch,
                       sv_view *view, sv_error *error)
{
    (void)count, (void)scratch, (void)error;
    *view = (sv_view){(const float *)(rows->bytes + first * rows->stride),
                      rows->stride / sizeof(float)};
    return SV_OK;
}

sv_status sv_rows_read(const sv_rows *rows, size_t first, size_t count, float *values,
                       sv_error *error)
{
    sv_view view;
    SV_TRY(sv_rows_view(rows, first, count, values, &view, error));
    for (size_t i = 0; i < count && view.values != values; i++)
        memcpy(values + i * rows->dim, view.values + i * view.stride, rows->dim * sizeof(float));
    return SV_OK;
}
