/* The tables of rows that training changes, as all four parts of the trainer see them. */
#ifndef SV_TRAIN_PARAMETERS_H
#define SV_TRAIN_PARAMETERS_H

#include "base/memory.h"
#include "kernels/kernels.h"
#include "options/options.h"

typedef struct sv_row_shape {
    const sv_kernels *kernels;
    size_t dim;
    size_t width;  /* the floats that the kernels work on: `dim`, and zeros up to a whole vector */
    size_t stride; /* the floats from one row to the next */
} sv_row_shape;

typedef enum sv_parameters_id {
    SV_INPUT_ROWS,
    SV_OUTPUT_ROWS,
    SV_CACHED_ROWS,     /* the frequent words' vectors, trained in place of their bags */
    SV_CACHE_BASE_ROWS, /* the same, as they were when they last agreed with their bags */
    SV_PARAMETERS_COUNT
} sv_parameters_id;

typedef enum sv_hot_end {
    SV_HOT_NOWHERE, /* Tiles do not use these rows often enough to be worth a copy. */
    SV_HOT_FIRST,
    SV_HOT_LAST,
} sv_hot_end;

/* Zero is a table that this run does without. */
typedef struct sv_parameters {
    float *rows; /* [count][stride] */
    size_t count;
    const float *uses; /* of each row in an epoch, over all ranks */
    sv_hot_end hot_end;
    bool is_dense; /* Every step uses every row, as one matrix. */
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
static inline void sv_tile_prefetch(sv_tile *tile, float *row)
{
    tile->upcoming[tile->upcoming_count] = row;
    tile->upcoming_count += tile->upcoming_count < SV_MOST_UPCOMING * (tile->height / SV_QUAD);
}

static inline size_t sv_clamp(double value, size_t lowest, size_t highest)
{
    return value >= (double)highest ? highest : value > (double)lowest ? (size_t)value : lowest;
}

#endif
