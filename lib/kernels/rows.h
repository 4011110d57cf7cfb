/*
 * The kernels that work on the rows of a model in training, for one type of row.
 *
 * A row holds floats, or 16-bit fixed point: integers that count some small unit. Fixed point
 * halves both the bytes to fetch and the instructions to run. Only these kernels know which they
 * are given. To their callers a row is opaque, and its values come and go as floats that count the
 * same unit, which for a row of floats is 1.
 *
 * A `width` is a dimension rounded up to the table's `lanes`, with zeros in the padding.
 */
#ifndef SV_KERNELS_ROWS_H
#define SV_KERNELS_ROWS_H

#include <stddef.h>
#include <stdint.h>

enum {
    SV_QUAD = 4,        /* a tile's height is a multiple of this */
    SV_MOST_LANES = 16, /* the floats in the widest vector */
};

constexpr int SV_FIXED_RANGE = 32768; /* No value in fixed point is this far from zero. */

typedef void sv_row;

static inline sv_row *sv_row_at(sv_row *first, size_t index, size_t stride_in_bytes)
{
    return (char *)first + index * stride_in_bytes;
}

/* Rows of these kinds grow to different sizes, so in fixed point each has a unit of its own. */
typedef enum sv_row_kind {
    SV_INPUTS, /* the rows that tiles take their hidden layers from */
    SV_OUTPUTS,
    SV_BAG_ROWS, /* which no tile sees */
    SV_ROW_KINDS
} sv_row_kind;

/* What a value of 1 in a row stands for. Each is a power of two. */
typedef struct sv_units {
    float of[SV_ROW_KINDS];
} sv_units;

/*
 * The largest magnitudes that fixed-point kernels have produced, as shares of what would fit. They
 * only ever raise these, and kernels for floats leave them alone.
 */
typedef struct sv_peaks {
    float of[SV_ROW_KINDS];
    float score; /* also 1 after a step that was too large to take */
} sv_peaks;

/* A panel: rows from anywhere in memory, each with a weight for each of a tile's examples. */
typedef struct sv_panel {
    sv_row **rows;  /* a row may stand more than once */
    float *weights; /* [count][height], with room for SV_MOST_LANES more */
    size_t count;
    /*
     * Among this many of the first rows, a multiple of the height, row j has a weight for example
     * j % height alone. Kernels may use that to save work.
     */
    size_t own_count;
    /*
     * A control variate, which only sampled_gradient takes, and only if tile_height is SV_QUAD. In
     * the gradient, `baseline` is subtracted from each negative's sigmoid, and `mean_negative` is
     * given the weight that was taken off. train/loss/sampled.c says why. Otherwise these are NULL
     * and 0.
     */
    const sv_row *mean_negative;
    float baseline;
} sv_panel;

/* A few examples that are trained together. */
typedef struct sv_tile {
    size_t height; /* In fixed point, SV_QUAD. */
    size_t width;
    sv_row **hidden; /* each example's hidden layer */
    /* An example's step for its hidden layer is its gradient times its scale. */
    sv_row *gradient;       /* [height][width] */
    float *gradient_scales; /* [height]; kernels for floats leave them at 1 */
    float *scratch;         /* sv_tile_scratch_size floats */
    float rate;

    sv_units units;
    sv_peaks *peaks;
    uint32_t dither; /* random bits, by which fixed point rounds this tile's steps */

    /* Rows that later tiles will need. Kernels may fetch them while they compute. */
    sv_row **upcoming;
    size_t upcoming_count;
} sv_tile;

/*
 * Enough for any provider. OpenBLAS packs the rows and the examples side by side. The vector
 * kernels keep four arrays of weights, each padded with up to three vectors.
 */
static inline size_t sv_tile_scratch_size(size_t height, size_t width, size_t most_rows)
{
    return most_rows * (4 * height + width) + 2 * height * width + 12 * (size_t)SV_MOST_LANES;
}

typedef struct sv_row_kernels {
    size_t value_size; /* in bytes; 0 if the provider has no kernels for this type */
    size_t lanes;
    size_t tile_height; /* the height at which the tile kernels run best */

    /*
     * The n-gram sum: sum = weights[0] * rows[0] + ... Rows of floats can have any `dim`, with no
     * padding.
     */
    void (*sum_rows)(float *sum, const sv_row *const *rows, const float *weights, size_t count,
                     size_t dim);
    /*
     * Its transpose: rows[j] += weights[j] * step. Fixed point rounds that to the nearest, after
     * adding `dither` if it is not NULL. `peak` is NULL or in sv_peaks.
     */
    void (*add_to_rows)(sv_row *const *rows, const float *weights, size_t count, const float *step,
                        const float *dither, size_t width, float *peak);
    /* Sets a row to the nearest that it can hold. */
    void (*write_row)(sv_row *row, const float *values, size_t width, float *peak);

    /*
     * CBOW's averaging: hidden[i] = the sum over j of weights[j][i] * rows[j]. In fixed point, an
     * example's weights must not add up to more than 1.
     */
    void (*average)(const sv_tile *tile, const sv_panel *inputs);
    /* Its transpose: rows[j] += the sum over i of weights[j][i] * gradient[i]. */
    void (*scatter)(const sv_tile *tile, const sv_panel *inputs);

    /*
     * The negative-sampling gradient. A positive weight marks a row that the example should
     * predict, a negative weight one that it should not, and the size says how much that counts.
     * Fills the tile's gradient from the rows as they were, steps the rows, and returns the loss.
     */
    float (*sampled_gradient)(const sv_tile *tile, const sv_panel *outputs);

    /* squares[i] = gradient[i] . gradient[i] */
    void (*square_gradient)(const sv_tile *tile, float *squares);
} sv_row_kernels;

#endif
