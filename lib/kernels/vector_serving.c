/* The vector kernels of queries and shrinking, compiled once for each instruction set. */
#include "kernels/blocks.h"
#include "kernels/vector.h"

INLINE floats lane_numbers(void)
{
    static const float NUMBERS[SV_MOST_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
    return load(NUMBERS);
}

/* A vector that ends with the row, and so holds the floats after the last whole one. */
INLINE floats load_tail(const float *row, size_t dim)
{
    return dim < LANES ? load_some(row, dim, 0) : load(row + dim - LANES);
}

/* The same, with zeros for the floats that a whole vector has already held. */
INLINE floats only_tail(const float *row, size_t dim)
{
    const floats tail = load_tail(row, dim);
    return dim < LANES
               ? tail
               : choose((bits)(lane_numbers() >= (float)(LANES - dim % LANES)), tail, splat(0));
}

INLINE void store_sums(float *products, size_t room, const floats sums[SV_QUAD])
{
    const quad totals = sum_each(sums[0], sums[1], sums[2], sums[3]);
    if (room >= SV_QUAD)
        memcpy(products, &totals, sizeof totals);
    else
        for (size_t i = 0; i < room; i++)
            products[i] = totals[i];
}

static void dot_rows(float *products, const float *const *rows, size_t count, const float *vector,
                     size_t dim)
{
    const size_t whole = dim - dim % LANES;
    const floats tail = only_tail(vector, dim);
    for (size_t j = 0; j < count; j += SV_QUAD) {
        const float *four[SV_QUAD];
        floats sums[SV_QUAD] = {};
        UNROLLED
        for (size_t i = 0; i < SV_QUAD; i++) {
            four[i] = rows[sv_min(j + i, count - 1)];
            if (whole < dim)
                sums[i] = tail * load_tail(four[i], dim);
        }
        for (size_t d = 0; d < whole; d += LANES) {
            UNROLLED
            for (size_t i = 0; i < SV_QUAD; i++)
                sums[i] += load(vector + d) * load(four[i] + d);
        }
        store_sums(products + j, count - j, sums);
    }
}

INLINE void widen(float *values, const char *codes, size_t code_size, float scale, size_t dim)
{
    char padded[2 * LANES] = {};
    if (dim < LANES) {
        memcpy(padded, codes, dim * code_size);
        const floats all = scale * (code_size == 1 ? load_bytes(padded) : load_halves(padded));
        memcpy(values, &all, dim * sizeof *values);
        return;
    }
    for (size_t d = 0; d < dim; d += LANES) {
        const size_t at = sv_min(d, dim - LANES);
        store(values + at,
              scale * (code_size == 1 ? load_bytes(codes + at) : load_halves(codes + 2 * at)));
    }
}

static void widen_bytes(float *values, const void *codes, float scale, size_t dim)
{
    widen(values, codes, 1, scale, dim);
}

static void widen_halves(float *values, const void *codes, float scale, size_t dim)
{
    widen(values, codes, 2, scale, dim);
}

static size_t find_least(const float *values, size_t count)
{
    floats least = load(values);
    floats places = lane_numbers();
    for (size_t at = LANES; at < count; at += LANES) {
        places = choose((bits)(load(values + at) < least), lane_numbers() + (float)at, places);
        least = lesser(load(values + at), least);
    }
    const bits is_least = (bits)(least <= least_across(least));
    return (size_t)least_across(choose(is_least, places, splat((float)(count - 1))));
}

enum {
    ROWS_AT_ONCE = 6,
    /* The sums, one row of the right side and a value from the left must all stay in registers. */
    VECTORS_AT_ONCE = REGISTERS == 32 ? 4 : 2,
};

INLINE void multiply_block(size_t size, const sv_product *product, size_t row, size_t column)
{
    const float *left[ROWS_AT_ONCE];
    floats sums[ROWS_AT_ONCE][VECTORS_AT_ONCE] = {};
    const size_t row_step = product->left.transposed ? 1 : product->left.stride;
    const size_t depth_step = product->left.transposed ? product->left.stride : 1;
    UNROLLED
    for (size_t i = 0; i < ROWS_AT_ONCE; i++)
        left[i] = product->left.values + sv_min(row + i, product->rows - 1) * row_step;
    const float *right = product->right.values + column;
    for (size_t k = 0; k < product->depth; k++, right += product->right.stride) {
        floats held[VECTORS_AT_ONCE];
        UNROLLED
        for (size_t v = 0; v < size; v++)
            held[v] = load(right + v * LANES);
        UNROLLED
        for (size_t i = 0; i < ROWS_AT_ONCE; i++) {
            UNROLLED
            for (size_t v = 0; v < size; v++)
                sums[i][v] += left[i][k * depth_step] * held[v];
        }
    }
    UNROLLED
    for (size_t i = 0; i < ROWS_AT_ONCE; i++) {
        if (row + i >= product->rows)
            break;
        float *result = product->result + (row + i) * product->result_stride + column;
        UNROLLED
        for (size_t v = 0; v < size; v++)
            store(result + v * LANES,
                  product->accumulate ? sums[i][v] + load(result + v * LANES) : sums[i][v]);
    }
}

/* Neither side needs packing, which sgemm cannot avoid. */
static void multiply_padded(const sv_product *product)
{
    for (size_t column = 0, size; column < product->columns; column += size * LANES) {
        size = next_block((product->columns - column) / LANES, VECTORS_AT_ONCE);
        for (size_t row = 0; row < product->rows; row += ROWS_AT_ONCE)
            WITH_BLOCK(size, VECTORS_AT_ONCE, multiply_block, product, row, column);
    }
}

void SV_FOR_TARGET(sv_kernels_use_serving)(sv_kernels *kernels)
{
    kernels->dot_rows = dot_rows;
    kernels->widen_bytes = widen_bytes;
    kernels->widen_halves = widen_halves;
    kernels->find_least = find_least;
    kernels->multiply_padded = multiply_padded;
}
