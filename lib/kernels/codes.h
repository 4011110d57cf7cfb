/*
 * Rows in a few bits each, laid out for scanning. A search scores these first, and reads the real
 * vector only of a row that scores well.
 *
 * Rows come in blocks of 64. A block's codes are transposed, so that one load holds the same
 * dimensions of many rows and no sum ever crosses a vector's lanes. The layout is the same for
 * every instruction set, because an index stores it in a file. The score of row i is
 *
 *     scales[i] * (step * sum[i] + bias) + offsets[i]
 *
 * where sum[i] is a whole number that comes from the row's codes and the query's weights.
 */
#ifndef SV_KERNELS_CODES_H
#define SV_KERNELS_CODES_H

#include <stddef.h>
#include <stdint.h>

constexpr size_t SV_BLOCK_ROWS = 64;

typedef struct sv_code_block {
    float scales[SV_BLOCK_ROWS];
    float offsets[SV_BLOCK_ROWS];
    uint8_t codes[];
} sv_code_block;

typedef struct sv_code_query {
    const int8_t *weights;
    size_t width; /* the dimensions that are coded */
    float step;
    float bias;
    const void *upcoming; /* NULL, or the next block, which kernels may fetch while they compute */
} sv_code_query;

/* Writes a block's scores, and returns a bit for each that is above `threshold`. */
typedef uint64_t (*sv_score_block_fn)(float *scores, const sv_code_block *block,
                                      const sv_code_query *query, float threshold);

/*
 * Byte codes have an unsigned byte for each dimension, and the width is a multiple of four. The sum
 * is the dot product of those bytes with the weights. No weight is larger than this, so that two
 * products fit in 16 bits.
 */
constexpr int SV_MOST_BYTE_WEIGHT = 63;

static inline size_t sv_byte_code_place(size_t row, size_t dimension)
{
    return dimension / 4 * 4 * SV_BLOCK_ROWS + 4 * row + dimension % 4;
}

/*
 * Sign codes have a bit for each dimension, and the width is a multiple of eight. For each four
 * dimensions the weights are a table of 16 entries, none negative. A row's four bits choose an
 * entry, and the sum is of the chosen entries. It must fit in 16 bits.
 */
constexpr size_t SV_SIGN_TABLE_SIZE = 16;

/*
 * The place of the byte that holds a dimension's bit. Rows are interleaved so that they come out in
 * order when a kernel widens its sums from 8 bits to 32.
 */
static inline size_t sv_sign_code_place(size_t row, size_t dimension)
{
    return dimension / 8 * SV_BLOCK_ROWS + row % 16 * 4 + row / 16;
}

#endif
