/*
 * The one rule for merging a change that was made on a copy of a row. It serves the cache of bags,
 * the hot-row copies of Hogwild, and local SGD among threads and ranks.
 *
 * While the copy moved by c, others moved the original by m. A frequent row converges between
 * merges, so c and m correct the same error, and their sum would overshoot it. A rare row barely
 * moves, so c and m are separate steps of one descent, and their mean would slow it. So the change
 * is added less the part of it that the others have already made:
 *
 *     row += clamp(1 - saturation * (m . c) / (c . c), 0, 1) * c
 *
 * The saturation, from 0 to 1, is how much of its error the copy can have corrected. It is
 * estimated as the learning rate times the predictions that the copy took part in.
 * Local SGD, where every row is a copy, raises that by a factor in tuning.h.
 */
#ifndef SV_TRAIN_MERGE_H
#define SV_TRAIN_MERGE_H

#include "train/parameters.h"

#include <float.h>

/* The share of `change` to add to a row that others have moved by `moved`. */
static inline float sv_merge_share(sv_row_shape shape, const float *change, const float *moved,
                                   float saturation)
{
    float along_change[2];
    shape.kernels->dot_rows(along_change, (const float *[]){change, moved}, 2, change, shape.width);
    const float already_made = along_change[1] / (along_change[0] + FLT_MIN);
    const float held_back = already_made * (saturation < 1 ? saturation : 1);
    return held_back < 0 ? 1 : held_back < 1 ? 1 - held_back : 0;
}

static inline void sv_find_change(sv_row_shape shape, float *change, const sv_row *base,
                                  const sv_row *now)
{
    shape.rows->sum_rows(change, (const sv_row *[]){now, base}, (float[]){1, -1}, 2, shape.width);
}

#endif
