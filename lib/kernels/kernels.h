/*
 * The dispatch table: all arithmetic on rows.
 *
 * Plain C fills the table, OpenBLAS overrides it, and the vector kernels override that in turn.
 * A `width` is a dimension rounded up to the table's `lanes`, with zeros in the padding.
 */
#ifndef SV_KERNELS_KERNELS_H
#define SV_KERNELS_KERNELS_H

#include "subvec.h"

#include <stdbool.h>

enum {
    SV_QUAD = 4,        /* heights are multiples of this */
    SV_MOST_LANES = 16, /* the floats in the widest vector */
};

/* Scattered rows, each tied by a weight to each of a tile's `height` examples. */
typedef struct sv_panel {
    float **rows;   /* a row may stand more than once */
    float *weights; /* [count][height], with room for SV_MOST_LANES more */
    size_t count;
} sv_panel;

/* A few examples that are trained together. */
typedef struct sv_tile {
    size_t height;
    size_t width;
    float **hidden;  /* each example's hidden layer */
    float *gradient; /* [height][width]: each example's step for its hidden layer */
    float *scratch;  /* sv_tile_scratch_size floats */
    float rate;
    /* Rows that later tiles will need. Kernels may fetch them while they compute. */
    float **upcoming;
    size_t upcoming_count;
} sv_tile;

static inline size_t sv_tile_scratch_size(size_t height, size_t width, size_t most_rows)
{
    return most_rows * (height + width) + 2 * height * width + SV_MOST_LANES;
}

/* A row-major matrix inside a larger array, or the transpose of one. */
typedef struct sv_operand {
    const float *values;
    size_t stride;
    bool transposed;
} sv_operand;

/* result[rows][columns] (+)= left[rows][depth] * right[depth][columns] */
typedef struct sv_product {
    size_t rows;
    size_t columns;
    size_t depth;
    sv_operand left;
    sv_operand right;
    float *result;
    size_t result_stride;
    bool accumulate;
} sv_product;

typedef struct sv_kernels {
    const char *name;
    size_t lanes;
    size_t tile_height; /* the height at which the tile kernels run best */

    /*
     * The n-gram sum: sum = weights[0] * rows[0] + ... Any `dim`, with no padding needed. Other
     * threads may be reading `sum`, so it never holds a partial result.
     */
    void (*sum_rows)(float *sum, const float *const *rows, const float *weights, size_t count,
                     size_t dim);
    /* Its transpose: rows[j] += weights[j] * step. */
    void (*add_to_rows)(float *const *rows, const float *weights, size_t count, const float *step,
                        size_t width);

    /* products[j] = rows[j] . vector. Any `dim`. */
    void (*dot_rows)(float *products, const float *const *rows, size_t count, const float *vector,
                     size_t dim);

    /* The same for `count` rows of signed bytes, `stride` apart. */
    void (*dot_bytes)(float *products, const int8_t *rows, size_t stride, size_t count,
                      const float *vector, size_t dim);

    /* values[d] = scale * codes[d], for signed bytes and for halves that are normal or zero. */
    void (*widen_bytes)(float *values, const void *codes, float scale, size_t dim);
    void (*widen_halves)(float *values, const void *codes, float scale, size_t dim);

    /* The place of the first of the least of `count` values, a multiple of SV_MOST_LANES. */
    size_t (*find_least)(const float *values, size_t count);

    /* A bit for each value that is above its threshold. Up to 64, a multiple of SV_MOST_LANES. */
    uint64_t (*mark_above)(const float *values, const float *thresholds, size_t count);

    /* CBOW's averaging: hidden[i] = the sum over j of weights[j][i] * rows[j]. */
    void (*average)(const sv_tile *tile, const sv_panel *contexts);
    /* Its transpose: rows[j] += the sum over i of weights[j][i] * gradient[i]. */
    void (*scatter)(const sv_tile *tile, const sv_panel *contexts);

    /*
     * The negative-sampling gradient. A positive weight marks a row that the example should
     * predict, a negative weight one that it should not, and the size says how much that counts.
     * Fills the tile's gradient from the rows as they were, steps the rows, and returns the loss.
     */
    float (*sampled_gradient)(const sv_tile *tile, const sv_panel *outputs);

    /* Turns scores into `scale` times their softmax, and returns the log of the normaliser. */
    float (*softmax_gradient)(float *scores, size_t count, float scale);

    void (*multiply)(const sv_product *product);
    /*
     * The same, where neither side is transposed and the columns are a multiple of
     * SV_MOST_LANES.
     */
    void (*multiply_padded)(const sv_product *product);
} sv_kernels;

/* `choice` is a value of the option "kernels". Fails if this processor cannot run that provider. */
sv_status sv_kernels_select(int64_t choice, sv_kernels *kernels, sv_error *error);

/*
 * Replaces a symmetric matrix by its eigenvectors, one in each row, by rising eigenvalue. `scratch`
 * holds 4 * dim floats. Returns false if they do not converge.
 */
bool sv_find_eigenvectors(float *matrix, size_t dim, float *scratch);

/* Each provider overrides the entries that it does better. */
void sv_kernels_use_reference(sv_kernels *kernels);
void sv_kernels_use_openblas(sv_kernels *kernels);
void sv_kernels_use_avx2(sv_kernels *kernels);
void sv_kernels_use_avx512(sv_kernels *kernels);
void sv_kernels_use_neon(sv_kernels *kernels);

/* Overrides the entries that only queries and shrinking use. */
void sv_kernels_serve_avx2(sv_kernels *kernels);
void sv_kernels_serve_avx512(sv_kernels *kernels);
void sv_kernels_serve_neon(sv_kernels *kernels);

#endif
