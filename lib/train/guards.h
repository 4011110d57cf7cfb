/* What keeps a tile's step stable at a high learning rate. tuning.h has the limits. */
#ifndef SV_TRAIN_GUARDS_H
#define SV_TRAIN_GUARDS_H

#include "train/quad.h"
#include "train/worker.h"

/* For one chunk. */
typedef struct sv_guards {
    size_t most_passes; /* A step too large to take at once is taken as several smaller ones. */
    float most_gain; /* A word like "--------" repeats its n-grams, and so moves far for a step. */
    bool limits_steps; /* Below some rate, no step is long enough to need a limit. */
} sv_guards;

sv_guards sv_guards_choose(const sv_layers *layers, float rate);

/* A tile of short sentences needs fewer than one whose windows are full. */
size_t sv_guards_count_passes(const sv_layers *layers, const sv_example_tile *tile, float rate);

/*
 * Under fastText's rule every context takes the whole step, so a word that fills a window moves its
 * mean many times too far. At a high rate the next step is then longer still, unless it is limited.
 * Takes four examples' gradients, by their squared lengths and scales, and returns the new scales.
 */
sv_quad sv_guards_limit_steps(sv_quad squares, sv_quad scales, float unit);

#endif
