/* A matrix of a model, read a block of rows at a time, whatever its storage. */
#ifndef SV_MODEL_ROWS_H
#define SV_MODEL_ROWS_H

#include "io/image.h"
#include "kernels/geometry.h"
#include "options/options.h"

#include <string.h>

enum {
    SV_CENTROIDS = 256, /* in the codebook of each part, under product quantisation */
    SV_SCRATCH_FLOATS = 2 * SV_MOST_DIM, /* the size of a stack buffer for decoded rows */
};

/* A zeroed struct stands for a matrix that the model lacks. */
typedef struct sv_rows {
    const char *bytes;
    size_t count;
    size_t dim;
    size_t stride; /* in bytes */
    void *owned;   /* the same memory, if it is ours to write and free */

    int64_t storage;
    size_t part_dim;       /* Under product quantisation, a code stands for this many floats: */
    const float *codebook; /* [part][SV_CENTROIDS][part_dim] */
    float *owned_codebook;

    const sv_image *image; /* the file whose checksums cover the rows, if any */
    bool suspect;          /* No checksum covers the rows, so reading checks their values. */
} sv_rows;

/* The floats from one row to the next, when rows are padded to whole cache lines. */
static inline size_t sv_padded_stride(size_t dim)
{
    return sv_round_up(dim, SV_LINE_FLOATS);
}

/* A quantised row is a float scale, which may be misaligned, followed by the codes. */
static inline float sv_quantised_row_scale(const char *row)
{
    float scale = 0;
    memcpy(&scale, row, sizeof scale);
    return scale;
}

/* The bytes of a row without padding, and the floats in the codebook. */
size_t sv_rows_row_size(const sv_rows *rows);
size_t sv_rows_codebook_size(const sv_rows *rows);

/* Makes room for padded rows of floats, which the caller must fill. */
sv_status sv_rows_allocate(sv_rows *rows, size_t count, size_t dim, sv_error *error);

/* The same, unpadded and with a codebook, for rows whose count, dim and storage are set. */
sv_status sv_rows_allocate_packed(sv_rows *rows, sv_error *error);
void sv_rows_release(sv_rows *rows);

/* Copies the rows that `picks` lists, or with NULL the first ones, in their own storage. */
sv_status sv_rows_copy(const sv_rows *rows, const uint32_t *picks, size_t count, sv_rows *copy,
                       sv_error *error);

/* A second view of the same rows, which owns nothing. */
sv_rows sv_rows_borrow(const sv_rows *rows);

/* A row of a matrix of floats that was allocated. */
static inline float *sv_rows_at(const sv_rows *rows, size_t row)
{
    return (float *)rows->owned + row * (rows->stride / sizeof(float));
}

/* Scales the rows from `first` on, of floats that were allocated. */
void sv_rows_scale(const sv_rows *rows, size_t first, float factor);

static inline void sv_rows_prefetch(const sv_rows *rows, size_t row)
{
    /* After this many bytes, the processor's own prefetcher has seen the pattern. */
    constexpr size_t most_bytes = 512;
    for (size_t at = 0; at < sv_min(rows->stride, most_bytes); at += SV_CACHE_LINE)
        __builtin_prefetch(rows->bytes + row * rows->stride + at);
}

/* Fails if any of these rows of floats does not pass sv_floats_are_sound. */
sv_status sv_rows_check_sound(const sv_rows *rows, size_t first, size_t count, sv_error *error);

/* Whether the rows can be used in place as floats. Those of a mapped .bin may be misaligned. */
static inline bool sv_rows_lie_as_floats(const sv_rows *rows)
{
    return rows->storage == SV_STORAGE_FLOAT && (uintptr_t)rows->bytes % sizeof(float) == 0;
}

typedef struct sv_view {
    const float *values;
    size_t stride; /* in floats */
} sv_view;

/* Gives rows as floats: in place if possible, or else decoded into count * dim of `scratch`. */
sv_status sv_rows_view(const sv_rows *rows, const sv_kernels *kernels, size_t first, size_t count,
                       float *scratch, sv_view *view, sv_error *error);

/* Writes count * dim floats. */
sv_status sv_rows_read(const sv_rows *rows, const sv_kernels *kernels, size_t first, size_t count,
                       float *values, sv_error *error);

/* Reads one row and scales it to unit length, unless it is zero. `is_nonzero` may be NULL. */
sv_status sv_rows_read_unit(const sv_rows *rows, const sv_kernels *kernels, size_t row, float *unit,
                            bool *is_nonzero, sv_error *error);

/* Estimates the mean of the rows' unit vectors, from an evenly spaced sample. */
sv_status sv_rows_estimate_mean_unit(const sv_rows *rows, const sv_kernels *kernels, float *mean,
                                     sv_error *error);

/* Writes the dot product of `vector` with each of the first `total` rows. */
sv_status sv_rows_dot(const sv_rows *rows, const sv_kernels *kernels, size_t total,
                      const float *vector, float *products, sv_error *error);

#endif
