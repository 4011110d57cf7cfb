/*
 * The dispatch table: all arithmetic on rows.
 *
 * Plain C fills the table, OpenBLAS overrides it, and the vector kernels override that in turn.
 */
#ifndef SV_KERNELS_KERNELS_H
#define SV_KERNELS_KERNELS_H

#include "kernels/codes.h"
#include "kernels/rows.h"
#include "subvec.h"

/* A row-major matrix inside a larger array, or the transpose of one. */
typedef struct sv_operand {
    const float *values;
    size_t stride;
    bool transposed;
} sv_operand;

static inline const float *sv_operand_at(const sv_operand *matrix, size_t row, size_t column)
{
    return matrix->values +
           (matrix->transposed ? column * matrix->stride + row : row * matrix->stride + column);
}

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

/*
 * Takes scores as [count][SV_MOST_LANES], with a column for each example. Replaces each by its
 * probability times the column's scale. Gives for each column the loss that it would have if the
 * scores of its targets were left out.
 */
typedef void (*sv_activation_fn)(float *scores, size_t count, const float *scales, float *losses);

typedef struct sv_kernels {
    const char *name;
    sv_row_kernels float_rows;
    sv_row_kernels fixed_rows;

    /* products[j] = rows[j] . vector. Any `dim`. */
    void (*dot_rows)(float *products, const float *const *rows, size_t count, const float *vector,
                     size_t dim);

    /* values[d] = scale * codes[d], for signed bytes and for halves that are normal or zero. */
    void (*widen_bytes)(float *values, const void *codes, float scale, size_t dim);
    void (*widen_halves)(float *values, const void *codes, float scale, size_t dim);

    /* The place of the first of the least of `count` values, a multiple of SV_MOST_LANES. */
    size_t (*find_least)(const float *values, size_t count);

    sv_score_block_fn score_bytes;
    sv_score_block_fn score_signs;

    /* Turns scores into `scale` times their softmax, and returns the log of the normaliser. */
    float (*softmax_gradient)(float *scores, size_t count, float scale);

    /* Their losses are log(sum of exp(score)), and the sum of log(1 + exp(score)). */
    sv_activation_fn softmax_columns;
    sv_activation_fn sigmoid_columns;

    void (*multiply)(const sv_product *product);
    /* The same, where the right side is not transposed and its rows are padded to whole vectors. */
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

#endif
