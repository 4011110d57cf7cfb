#include "transform/squares.h"

#include "base/error.h"
#include "base/parallel.h"
#include "model/rows.h"

#include <math.h>
#include <string.h>

/*
 * Both methods are accurate for eigenvalues or singular values down to this share of the largest.
 */
static constexpr double LEAST_SHARE = 1.0 / 300;

typedef struct product_job {
    const sv_squares *squares;
    sv_product product;
} product_job;

static sv_status multiply_rows(void *context, size_t first, size_t end, uint32_t, sv_error *)
{
    const product_job *job = context;
    sv_product part = job->product;
    part.rows = end - first;
    part.left.values += first * job->squares->width;
    part.result += first * job->squares->width;
    job->squares->kernels->multiply_padded(&part);
    return SV_OK;
}

/* sum += left * right */
static sv_status add_product(const sv_squares *squares, float *sum, const float *left,
                             const float *right, sv_error *error)
{
    constexpr size_t rows_per_task = 156; /* Fewer are not worth starting a thread for. */
    product_job job = {.squares = squares,
                       .product = {.columns = squares->width,
                                   .depth = squares->dim,
                                   .left = {.values = left, .stride = squares->width},
                                   .right = {.values = right, .stride = squares->width},
                                   .result = sum,
                                   .result_stride = squares->width,
                                   .accumulate = true}};
    return sv_parallel_for(squares->threads, squares->dim, rows_per_task, multiply_rows, &job,
                           error);
}

static size_t size_of(const sv_squares *squares)
{
    return squares->dim * squares->width;
}

static float *cleared_scratch(const sv_squares *squares, size_t index)
{
    return memset(squares->scratch + index * size_of(squares), 0, size_of(squares) * sizeof(float));
}

void sv_square_scale(const sv_squares *squares, float *matrix, double factor, double diagonal)
{
    sv_scale(matrix, (float)factor, size_of(squares));
    for (size_t d = 0; d < squares->dim; d++)
        matrix[d * squares->width + d] += (float)diagonal;
}

static double frobenius_norm(const sv_squares *squares, const float *matrix)
{
    double sum = 0;
    for (size_t i = 0; i < size_of(squares); i++)
        sum += (double)matrix[i] * matrix[i];
    return sqrt(sum);
}

/* A symmetric matrix's eigenvalues are at most the fourth root of their fourth powers' sum. */
static sv_status bound_eigenvalues(const sv_squares *squares, const float *matrix, double *bound,
                                   sv_error *error)
{
    float *square = cleared_scratch(squares, 0);
    SV_TRY(add_product(squares, square, matrix, matrix, error));
    *bound = sqrt(frobenius_norm(squares, square));
    return SV_OK;
}

/* ---- Whitening, by a Chebyshev series of the power, summed by Clenshaw's recurrence ---- */

static constexpr size_t TERMS = 16;

/* The kth Chebyshev coefficient of x^-strength, for x from LEAST_SHARE * most up to `most`. */
static double coefficient(size_t k, double most, double strength)
{
    double sum = 0;
    for (size_t node = 0; node < TERMS; node++) {
        const double angle = M_PI * ((double)node + 0.5) / TERMS;
        const double share = LEAST_SHARE + (1 - LEAST_SHARE) * (cos(angle) + 1) / 2;
        sum += pow(share * most, -strength) * cos((double)k * angle);
    }
    return (k == 0 ? 1 : 2) * sum / TERMS;
}

sv_status sv_square_find_whitening(const sv_squares *squares, float *matrix, double strength,
                                   sv_error *error)
{
    double trace = 0;
    for (size_t d = 0; d < squares->dim; d++)
        trace += matrix[d * squares->width + d];
    if (!(trace > 0)) {
        sv_square_scale(squares, matrix, 0, 1);
        return SV_OK;
    }
    double most = 0;
    sv_square_scale(squares, matrix, (double)squares->dim / trace, 0);
    SV_TRY(bound_eigenvalues(squares, matrix, &most, error));

    /* This takes the range of the variances to [-2, 2], which is twice the polynomials' own. */
    sv_square_scale(squares, matrix, 4 / (most * (1 - LEAST_SHARE)),
                    -2 * (1 + LEAST_SHARE) / (1 - LEAST_SHARE));
    float *older = cleared_scratch(squares, 0);
    float *newer = cleared_scratch(squares, 1);
    for (size_t k = TERMS; k-- > 0;) {
        if (k == 0) /* The last step takes the argument once, and not twice. */
            sv_square_scale(squares, matrix, 0.5, 0);
        float *next = older;
        sv_square_scale(squares, next, -1, coefficient(k, most, strength));
        SV_TRY(add_product(squares, next, matrix, newer, error));
        older = newer;
        newer = next;
    }
    memcpy(matrix, newer, size_of(squares) * sizeof *matrix);
    return SV_OK;
}

/* ---- The polar factor, by the Newton-Schulz iteration ---- */

/* Writes the transpose of a matrix times the matrix, into the third of the scratch. */
static sv_status find_gram(const sv_squares *squares, const float *matrix, float **gram,
                           sv_error *error)
{
    float *transpose = cleared_scratch(squares, 1);
    for (size_t row = 0; row < squares->dim; row++)
        for (size_t column = 0; column < squares->dim; column++)
            transpose[column * squares->width + row] = matrix[row * squares->width + column];
    *gram = cleared_scratch(squares, 2);
    return add_product(squares, *gram, transpose, matrix, error);
}

/*
 * Each step takes a singular value s to a s (3 - (a s)^2) / 2. The stretch a is such that the least
 * and the greatest end up equal, which makes the least grow fastest.
 */
sv_status sv_square_find_rotation(const sv_squares *squares, float *matrix, sv_error *error)
{
    const double norm = frobenius_norm(squares, matrix);
    if (!(norm > 0))
        return SV_OK;
    float *gram = nullptr;
    double most_squared = 0;
    sv_square_scale(squares, matrix, 1 / norm, 0);
    SV_TRY(find_gram(squares, matrix, &gram, error));
    SV_TRY(bound_eigenvalues(squares, gram, &most_squared, error));
    sv_square_scale(squares, matrix, 1 / sqrt(most_squared), 0);

    for (double least = LEAST_SHARE; least < 0.99;) {
        const double stretch = sqrt(3 / (1 + least + least * least));
        SV_TRY(find_gram(squares, matrix, &gram, error));
        sv_square_scale(squares, gram, -pow(stretch, 3) / 2, 3 * stretch / 2);
        float *next = cleared_scratch(squares, 0);
        SV_TRY(add_product(squares, next, matrix, gram, error));
        memcpy(matrix, next, size_of(squares) * sizeof *matrix);
        least *= stretch * (3 - pow(stretch * least, 2)) / 2;
    }
    return SV_OK;
}
