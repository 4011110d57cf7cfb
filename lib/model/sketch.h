/*
 * A sketch of a model's words: a byte for each dimension, from which an exact search learns that
 * nearly every word is too far away, without reading its vector.
 *
 * What is coded is each word's unit vector x less the mean m of them all. Vectors often share much
 * of their direction, and this spends the bits on where they differ. For a query q,
 *
 *     q . x = (q - m) . (x - m) + m . (x - m) + q . m,
 *
 * of which the second term is the word's offset, and the third is the same for every word.
 */
#ifndef SV_MODEL_SKETCH_H
#define SV_MODEL_SKETCH_H

#include "model/coding.h"
#include "model/rows.h"

/* Zero is empty. */
typedef struct sv_sketch {
    size_t width;
    float *mean;
    char *blocks;
} sv_sketch;

/* Release the sketch even if this fails. */
sv_status sv_sketch_make(sv_sketch *sketch, const sv_rows *words, const sv_kernels *kernels,
                         uint32_t threads, sv_error *error);
void sv_sketch_release(sv_sketch *sketch);

static inline sv_code_block *sv_sketch_block(const sv_sketch *sketch, size_t index)
{
    return (sv_code_block *)(sketch->blocks + index * sv_byte_block_size(sketch->width));
}

/* A word's score plus `constant` is never below its cosine with the query. */
typedef struct sv_sketch_query {
    sv_code_query codes;
    float constant;
} sv_sketch_query;

/* Takes a unit vector, which it multiplies by `sign`, and room for `width` weights. */
sv_sketch_query sv_sketch_encode_query(const sv_sketch *sketch, const sv_kernels *kernels,
                                       const float *unit, size_t dim, float sign, int8_t *weights);

/* Writes the mean of some rows' unit vectors, which are taken from evenly over the matrix. */
sv_status sv_rows_estimate_mean_unit(const sv_rows *rows, const sv_kernels *kernels, float *mean,
                                     sv_error *error);

#endif
