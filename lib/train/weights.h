/*
 * The rows that workers change, which are the model's own or a copy, and moving words through
 * them.
 */
#ifndef SV_TRAIN_WEIGHTS_H
#define SV_TRAIN_WEIGHTS_H

#include "train/cache.h"
#include "train/plan.h"

typedef struct sv_weights {
    const sv_kernels *kernels;
    const sv_bags *bags;
    const sv_cache *cache;
    size_t width;
    size_t stride;
    float *input;
    float *output;
    float *cached;
    float *synced; /* each cached row as it was at its last sync */
} sv_weights;

/* A word's vector in training, with a copy from before, so that the change can be found. */
typedef struct sv_composed {
    float *now;
    float *before;
} sv_composed;

static inline sv_composed sv_weights_cached(const sv_weights *weights, uint32_t row)
{
    return (sv_composed){weights->cached + row * weights->stride,
                         weights->synced + row * weights->stride};
}

/* Writes a word's vector, from its bag. */
void sv_weights_pull(const sv_weights *weights, uint32_t word, float *vector);

/* Moves the bag's rows so that the word's vector moves by `scale` times `change`. */
void sv_weights_push(const sv_weights *weights, uint32_t word, float scale, const float *change);

void sv_composed_pull(sv_composed vector, const sv_weights *weights, uint32_t word);
void sv_composed_push(sv_composed vector, const sv_weights *weights, uint32_t word);

/* Pushes and pulls a cached word. One use of a word sheds `settling_per_use` of its error. */
void sv_weights_sync(const sv_weights *weights, uint32_t word, float settling_per_use);

/* Fills the cache from the input rows, dropping whatever it held. */
void sv_weights_load_cache(const sv_weights *weights);

#endif
