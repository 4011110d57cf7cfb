/*
 * A sketch of a model's word vectors: a copy with one byte for each dimension. It gives an upper
 * bound on each word's cosine with a query, so an exact search can rule out nearly every word
 * without reading its full vector.
 *
 * The bytes encode each word's unit vector x minus the mean m of all the unit vectors. Vectors
 * often share much of their direction, and centring spends the bits on where they differ. For a
 * query q,
 *
 *     q . x = (q - m) . (x - m) + m . (x - m) + q . m.
 *
 * The first term is estimated from the codes, the second is stored as the word's offset, and the
 * third is the same for every word.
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

/* Encodes `sign` times a unit vector. `weights` needs room for the sketch's `width` values. */
sv_sketch_query sv_sketch_encode_query(const sv_sketch *sketch, const sv_kernels *kernels,
                                       const float *unit, size_t dim, float sign, int8_t *weights);

#endif
