/* The tables of rows that training changes, as all four parts of the trainer see them. */
#ifndef SV_TRAIN_PARAMETERS_H
#define SV_TRAIN_PARAMETERS_H

#include "base/memory.h"
#include "kernels/kernels.h"
#include "train/tuning.h"

enum {
    SV_DITHER_STARTS = 1024
};

/* The form that all the tables' rows have at present. It can change between chunks. */
typedef struct sv_row_shape {
    const sv_kernels *kernels;
    const sv_row_kernels *rows; /* those of `kernels` that are for this type of row */
    sv_units units;
    const float *dither; /* SV_DITHER_STARTS + SV_MOST_DIM values, even between -0.5 and 0.5 */
    size_t dim;
    size_t width;  /* the values that the kernels work on: `dim`, and zeros up to a whole vector */
    size_t stride; /* the bytes from one row to the next */
} sv_row_shape;

static inline bool sv_shape_is_fixed(sv_row_shape shape)
{
    return shape.rows == &shape.kernels->fixed_rows;
}

/* For add_to_rows, so that steps of less than a unit are kept in expectation. */
static inline const float *sv_dither_at(sv_row_shape shape, uint32_t random)
{
    return shape.dither + random % SV_DITHER_STARTS;
}

static inline size_t sv_row_size(sv_row_shape shape)
{
    return shape.width * shape.rows->value_size;
}

/* Gives `scale` times a row's values. Only kernels may read a row that other threads can write. */
static inline void sv_row_read(sv_row_shape shape, const sv_row *row, float scale, float *values)
{
    shape.rows->sum_rows(values, &row, &scale, 1, shape.width);
}

/* For arrays of floats that are as wide as a row. */
static inline void sv_add_scaled(sv_row_shape shape, float *sum, float scale, const float *values)
{
    shape.kernels->float_rows.add_to_rows((sv_row *[]){sum}, &scale, 1, values, nullptr,
                                          shape.width, nullptr);
}

typedef enum sv_parameters_id {
    SV_INPUT_ROWS,
    SV_OUTPUT_ROWS,
    SV_CACHED_ROWS,     /* the frequent words' vectors, trained in place of their bags */
    SV_CACHE_BASE_ROWS, /* the same, as they were when they last agreed with their bags */
    SV_PARAMETERS_COUNT
} sv_parameters_id;

/*
 * Whether any kind of row has passed `share` of its range. Scores always have the lower limit,
 * SV_CRAMPED_PEAK, because they wrap around where rows would saturate.
 */
static inline bool sv_peaks_exceed(const sv_peaks *peaks, float share)
{
    bool exceed = peaks->score > SV_CRAMPED_PEAK;
    for (size_t kind = 0; kind < SV_ROW_KINDS; kind++)
        exceed |= peaks->of[kind] > share;
    return exceed;
}

/* Which end of a table has its most used rows, of which Hogwild threads keep copies. */
typedef enum sv_hot_end {
    SV_HOT_NOWHERE, /* Tiles do not use these rows often enough to be worth a copy. */
    SV_HOT_FIRST,
    SV_HOT_LAST,
} sv_hot_end;

/* Zero is a table that this run does without. */
typedef struct sv_parameters {
    sv_row *rows; /* with room for them as floats */
    size_t count;
    const float *uses; /* of each row in an epoch, over all ranks */
    sv_row_kind kind;
    sv_hot_end hot_end;
    bool is_dense; /* Every step uses every row, as one matrix of floats. */
    bool is_cache; /* It can be made again from the input rows, and is never merged. */
} sv_parameters;

typedef struct sv_loss_total {
    double loss;
    double predictions;
} sv_loss_total;

static inline void sv_loss_total_add(sv_loss_total *total, sv_loss_total more)
{
    total->loss += more.loss;
    total->predictions += more.predictions;
}

static inline double sv_loss_total_mean(sv_loss_total total)
{
    return total.predictions > 0 ? total.loss / total.predictions : 0;
}

enum {
    SV_TILES_AHEAD = 2,    /* how long before its tile a row is prefetched */
    SV_MOST_UPCOMING = 96, /* rows prefetched for each quad of a tile */
};

/* Asks the kernels to prefetch a row while they work on this tile. */
static inline void sv_tile_prefetch(sv_tile *tile, sv_row *row)
{
    tile->upcoming[tile->upcoming_count] = row;
    tile->upcoming_count += tile->upcoming_count < SV_MOST_UPCOMING * (tile->height / SV_QUAD);
}

/* Rounds `value` down to an integer from `lowest` to `highest`. NaN gives `lowest`. */
static inline size_t sv_clamp(double value, size_t lowest, size_t highest)
{
    return value >= (double)highest ? highest : value > (double)lowest ? (size_t)value : lowest;
}

#endif
