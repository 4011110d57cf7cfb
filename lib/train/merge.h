/*
 * Merging a change that was worked out on a copy of a row, while others changed the original.
 * (Where all the changes are at hand together, merger.c weighs them alike.)
 *
 * All of them correct the same errors, unseen by each other, so the sum of their changes would
 * overshoot, and the mean would starve what only one has learnt. Instead each holds back as much of
 * its change as the others have already made.
 */
#ifndef SV_TRAIN_MERGE_H
#define SV_TRAIN_MERGE_H

#include "kernels/kernels.h"

#include <float.h>

/*
 * The share of `change` to add to `current`, which was `base` when the copy was taken. `settling`
 * is how much of its error the copy can have shed: while that is small, changes simply add up.
 */
static inline float sv_merge_share(const sv_kernels *kernels, const float *change,
                                   const float *base, const float *current, float settling,
                                   size_t width)
{
    float along_change[3];
    kernels->dot_rows(along_change, (const float *[]){change, base, current}, 3, change, width);
    const float made = (along_change[2] - along_change[1]) / (along_change[0] + FLT_MIN);
    const float held_back = made * (settling < 1 ? settling : 1);
    return held_back < 0 ? 1 : held_back < 1 ? 1 - held_back : 0;
}

/* Reads floats that other threads may be writing, which only the kernels are to do. */
static inline void sv_copy_shared(const sv_kernels *kernels, float *copy, const float *shared,
                                  size_t count)
{
    kernels->sum_rows(copy, &shared, &(float){1}, 1, count);
}

static inline void sv_find_change(const sv_kernels *kernels, float *change, const float *before,
                                  const float *now, size_t width)
{
    kernels->sum_rows(change, (const float *[]){now, before}, (float[]){1, -1}, 2, width);
}

#endif
