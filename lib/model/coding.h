/* Turning vectors into the byte codes and sign codes that kernels/codes.h describes. */
#ifndef SV_MODEL_CODING_H
#define SV_MODEL_CODING_H

#include "base/memory.h"
#include "kernels/geometry.h"

/* Marks a row as unused. It then scores minus infinity, which passes no threshold. */
void sv_block_clear_row(sv_code_block *block, size_t row);

/* Of the rows whose bits are set in `marks`, which must not be 0, the first with the top score. */
static inline size_t sv_best_marked(const float *scores, uint64_t marks)
{
    size_t best = (size_t)__builtin_ctzll(marks);
    for (marks &= marks - 1; marks; marks &= marks - 1) {
        const size_t row = (size_t)__builtin_ctzll(marks);
        best = scores[row] > scores[best] ? row : best;
    }
    return best;
}

/* ---- Byte codes: a row's score estimates its dot product with the query, plus its offset. ---- */

static inline size_t sv_byte_block_size(size_t width)
{
    return sizeof(sv_code_block) + SV_BLOCK_ROWS * width;
}

void sv_bytes_encode_row(const sv_kernels *kernels, sv_code_block *block, size_t row,
                         const float *values, size_t width, float offset);

/* The result points into `weights`, which needs room for `width` values. */
sv_code_query sv_bytes_encode_query(const float *values, size_t width, int8_t *weights);

/*
 * Raises a query's bias by the largest error that quantising the query and a row can cause, so that
 * scores become upper bounds. `values` is the query before it was encoded.
 */
void sv_bytes_bound_query(sv_code_query *query, const float *values);

/* ---- Sign codes: step * sum + bias is the query's dot product with a row's signs. ---- */

static inline size_t sv_sign_block_size(size_t width)
{
    return sizeof(sv_code_block) + SV_BLOCK_ROWS * width / 8;
}

/* Writes a row's bits. The caller sets its scale and its offset. */
void sv_signs_encode_row(sv_code_block *block, size_t row, const float *values, size_t width);

/* The result points into `weights`, which needs room for 4 * width values. */
sv_code_query sv_signs_encode_query(const float *values, size_t width, int8_t *weights);

#endif
