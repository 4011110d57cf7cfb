/*
 * Safeguards that keep a tile's step stable at a high learning rate.
 *
 * All the examples of a tile compute their steps from the same rows, so none sees the others'
 * corrections. If many of them step one row, the sum can overshoot. tuning.h has the limits.
 */
#ifndef SV_TRAIN_GUARDS_H
#define SV_TRAIN_GUARDS_H

#include "train/quad.h"
#include "train/worker.h"

/* The safeguards that one chunk needs at its learning rate. */
typedef struct sv_guards {
    size_t most_passes; /* A step too large to take at once is taken as several smaller ones. */
    float most_gain; /* A word like "--------" repeats its n-grams, and so moves far for a step. */
    bool limits_steps; /* Below some rate, no step is long enough to need a limit. */
} sv_guards;

sv_guards sv_guards_choose(const sv_layers *layers, float rate);

/* How many smaller steps to split this tile's step into. Short sentences need fewer. */
size_t sv_guards_count_passes(const sv_layers *layers, const sv_example_tile *tile, float rate);

/*
 * Under fastText's rule every context takes the whole step, so a word that fills a window moves its
 * mean many times too far. At a high rate the next step is then longer still, unless it is limited.
 * Takes four examples' gradients, by their squared lengths and scales, and returns the new scales.
 */
sv_quad sv_guards_limit_steps(sv_quad squares, sv_quad scales, float unit);

#endif
