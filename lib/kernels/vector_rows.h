/*
 * The vector kernels on single rows, and the table of all the kernels for one type of row.
 *
 * They are written once. A file includes float_values.h or fixed_values.h and then this, and is
 * compiled for each instruction set.
 */
#ifndef SV_KERNELS_VECTOR_ROWS_H
#define SV_KERNELS_VECTOR_ROWS_H

#include "kernels/vector_tiles.h"

INLINE void sum_block(size_t size, float *sum, size_t d, const sv_row *const *rows,
                      const float *weights, size_t count)
{
    floats sums[ROW_BLOCK] = {};
    for (size_t j = 0; j < count; j++) {
        UNROLLED
        for (size_t v = 0; v < size; v++)
            sums[v] += weights[j] * load_as_floats((const value *)rows[j] + d + v * LANES);
    }
    UNROLLED
    for (size_t v = 0; v < size; v++)
        store(sum + d + v * LANES, sums[v]);
}

static void sum_rows(float *sum, const sv_row *const *rows, const float *weights, size_t count,
                     size_t dim)
{
    if (dim < LANES) {
        floats total = {};
        for (size_t j = 0; j < count; j++) {
            value padded[LANES] = {};
            total += weights[j] * load_as_floats(memcpy(padded, rows[j], dim * sizeof(value)));
        }
        memcpy(sum, &total, dim * sizeof *sum);
        return;
    }
    /* The last block is moved back to end with the row, and may work some sums out again. */
    for (size_t d = 0, size; d < dim; d += size * LANES) {
        size = sv_min(sv_min(sv_divide_up(dim - d, LANES), dim / LANES), ROW_BLOCK);
        WITH_BLOCK(size, ROW_BLOCK, sum_block, sum, sv_min(d, dim - size * LANES), rows, weights,
                   count);
    }
}

/* A bag's rows mostly have the same weight, so the scaled step is kept from one to the next. */
INLINE void add_block(size_t size, sv_row *const *rows, const float *weights, size_t count,
                      const float *step, const float *dither, size_t d, values *peak)
{
    for (size_t j = 0; j < count;) {
        const float weight = weights[j];
        values held[ROW_BLOCK];
        UNROLLED
        for (size_t v = 0; v < size; v++)
            held[v] = load_scaled(step, d + v * ROW_LANES, weight, dither);
        do {
            value *row = (value *)rows[j] + d;
            UNROLLED
            for (size_t v = 0; v < size; v++)
                store_values(row, v * ROW_LANES,
                             add_tracking_peak(load_values(row, v * ROW_LANES), held[v], peak));
        } while (++j < count && weights[j] == weight);
    }
}

static void add_to_rows(sv_row *const *rows, const float *weights, size_t count, const float *step,
                        const float *dither, size_t width, float *noted_peak)
{
    values peak = {};
    for (size_t d = 0, size; d < width; d += size * ROW_LANES) {
        size = sv_min((width - d) / ROW_LANES, ROW_BLOCK);
        WITH_BLOCK(size, ROW_BLOCK, add_block, rows, weights, count, step, dither, d, &peak);
    }
    note_peak(peak, noted_peak);
}

static void write_row(sv_row *row, const float *written, size_t width, float *noted_peak)
{
    values peak = {};
    for (size_t d = 0; d < width; d += ROW_LANES)
        store_values(row, d,
                     add_tracking_peak((values){0}, load_scaled(written, d, 1, nullptr), &peak));
    note_peak(peak, noted_peak);
}

const sv_row_kernels ROW_KERNELS = {
    .value_size = sizeof(value),
    .lanes = ROW_LANES,
    .tile_height = SV_QUAD,
    .sum_rows = sum_rows,
    .add_to_rows = add_to_rows,
    .write_row = write_row,
    .average = average,
    .scatter = scatter,
    .sampled_gradient = sampled_gradient,
    .square_gradient = square_gradient,
};

#endif
