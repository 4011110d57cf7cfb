/* Turning vectors into the byte codes and sign codes that kernels/codes.h describes. */
#ifndef SV_MODEL_CODING_H
#define SV_MODEL_CODING_H

#include "base/memory.h"
#include "kernels/geometry.h"

/* Makes a place in a block hold no row: no threshold is below its score. */
void sv_block_clear_row(sv_code_block *block, size_t row);

/* The first row with the highest score, of those that a kernel marked. There must be one. */
static inline size_t sv_best_marked(const float *scores, uint64_t marks)
{
    size_t best = (size_t)__builtin_ctzll(marks);
    for (marks &= marks - 1; marks; marks &= marks - 1) {
        const size_t row = (size_t)__builtin_ctzll(marks);
        best = scores[row] > scores[best] ? row : best;
    }
    return best;
}

/* ---- Bytes: the score is the dot product of the two vectors, plus the row's offset. ---- */

static inline size_t sv_byte_block_size(size_t width)
{
    return sizeof(sv_code_block) + SV_BLOCK_ROWS * width;
}

void sv_bytes_encode_row(const sv_kernels *kernels, sv_code_block *block, size_t row,
                         const float *values, size_t width, float offset);

/* `weights` is room for `width` of them. */
sv_code_query sv_bytes_encode_query(const float *values, size_t width, int8_t *weights);

/* Raises a query's bias so far that no rounding of either side can leave a score too low. */
void sv_bytes_bound_query(sv_code_query *query, const float *values);

/* ---- Signs: step * sum + bias is the query's dot product with a row's signs, each 1 or -1. ----
 */

static inline size_t sv_sign_block_size(size_t width)
{
    return sizeof(sv_code_block) + SV_BLOCK_ROWS * width / 8;
}

/* Writes the codes alone. */
void sv_signs_encode_row(sv_code_block *block, size_t row, const float *values, size_t width);

/* `weights` is room for 4 * width of them. */
sv_code_query sv_signs_encode_query(const float *values, size_t width, int8_t *weights);

#endif
