/*
 * Storing rows of floats in fewer bits: as halves, as bytes, or by product quantisation. The last
 * cuts a row into parts of `part_dim` floats, and stores the index of each part's nearest centroid.
 */
#ifndef SV_TRANSFORM_ENCODE_H
#define SV_TRANSFORM_ENCODE_H

#include "model/rows.h"

/* What product quantisation needs to find a part's nearest centroid quickly. */
typedef struct sv_coder {
    const sv_kernels *kernels;
    size_t part_dim;
    /* For each part: its centroids, a dimension at a time, and then half their squared lengths. */
    float *tables;
} sv_coder;

/* Only product quantisation needs `tables`. Free them afterwards. */
sv_status sv_coder_init(sv_coder *coder, const sv_rows *rows, const sv_kernels *kernels,
                        sv_error *error);

/* Learns one part's centroids, by k-means on `count` rows of length 1. */
sv_status sv_coder_learn(const sv_coder *coder, const sv_rows *rows, size_t part,
                         const float *samples, size_t count, sv_error *error);

/* Writes row `index` of rows that were allocated packed. */
void sv_encode(const sv_coder *coder, const sv_rows *rows, size_t index, const float *values);

/* Under product quantisation, rounds the rows' scales to the 256 values that an .ftz can hold. */
void sv_round_scales(const sv_rows *rows);

#endif
