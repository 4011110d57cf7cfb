/*
 * The subword cache: one composed row for each frequent word, trained in place of its bag.
 *
 * Now and then a sync pushes what the row has learnt to the bag, and pulls what the bag has learnt
 * from other words. A rare word has no row here: it is pulled before each use and pushed after it.
 */
#ifndef SV_TRAIN_CACHE_H
#define SV_TRAIN_CACHE_H

#include "train/bags.h"

typedef struct sv_residence {
    uint32_t row;         /* in the cache, or SV_NO_ROW */
    uint32_t sync_chance; /* at each use, out of 2^32 */
} sv_residence;

/* Which words are cached. Their rows are among the weights. */
typedef struct sv_cache {
    sv_residence *of_word;
    uint32_t *words; /* by row */
    float *uses;     /* by row */
    uint32_t count;
} sv_cache;

/* Chooses the words, by their uses in an epoch. */
sv_status sv_cache_init(sv_cache *cache, uint32_t word_count, const float *uses, size_t copies,
                        sv_error *error);
void sv_cache_release(sv_cache *cache);

#endif
