/* A matrix of a model, read a block of rows at a time, whatever its storage. */
#ifndef SV_MODEL_ROWS_H
#define SV_MODEL_ROWS_H

#include "base/memory.h"
#include "subvec.h"

/* Zero is a matrix that the model lacks. */
typedef struct sv_rows {
    const char *bytes;
    size_t count;
    size_t dim;
    size_t stride; /* in bytes */
    float *owned;  /* the same memory, if it is ours to write and free */
} sv_rows;

/* The floats from one row to the next, when rows are padded to whole cache lines. */
static inline size_t sv_padded_stride(size_t dim)
{
    return sv_round_up(dim, SV_LINE_FLOATS);
}

/* Makes room for padded rows of floats, which the caller must fill. */
sv_status sv_rows_allocate(sv_rows *rows, size_t count, size_t dim, sv_error *error);
void sv_rows_release(sv_rows *rows);

/* A row of a matrix that was allocated. */
static inline float *sv_rows_at(const sv_rows *rows, size_t row)
{
    return rows->owned + row * (rows->stride / sizeof(float));
}

typedef struct sv_view {
    const float *values;
    size_t stride; /* in floats */
} sv_view;

/* Shows rows as floats: where they lie if possible, or else in `scratch`, count * dim floats. */
sv_status sv_rows_view(const sv_rows *rows, size_t first, size_t count, float *scratch,
                       sv_view *view, sv_error *error);

/* Writes count * dim floats. */
sv_status sv_rows_read(const sv_rows *rows, size_t first, size_t count, float *values,
                       sv_error *error);

#endif
