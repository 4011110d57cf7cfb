/*
 * The subword cache: one composed row for each frequent word, which tiles train in place of its bag.
 *
 * Now and then a sync pushes what the row has learnt to the bag, and pulls what the bag has learnt
 * from other words. A rare word has no row here: it is pulled before each use and pushed after it.
 */
#ifndef SV_TRAIN_CACHE_H
#define SV_TRAIN_CACHE_H

#include "train/bags.h"
#include "train/plan.h"

typedef struct sv_residence {
    uint32_t row;         /* in the cache, or SV_NO_ROW */
    uint32_t sync_chance; /* at each use, out of 2^32 */
} sv_residence;

typedef struct sv_cache {
    sv_residence *of_word;
    float *uses; /* by row of the cache */
    sv_rows rows;
    sv_rows synced; /* each row as it was at its last sync */
} sv_cache;

/* Chooses the words, by their uses in an epoch. The rows are left for sv_matrices_load_cache. */
sv_status sv_cache_init(sv_cache *cache, const sv_model *model, const float *uses, sv_error *error);
void sv_cache_release(sv_cache *cache);

/* A word's vector in training, with a copy from before, so that the change can be found. */
typedef struct sv_composed {
    float *now;
    float *before;
} sv_composed;

static inline sv_composed sv_cache_at(const sv_cache *cache, uint32_t row)
{
    return (sv_composed){sv_rows_at(&cache->rows, row), sv_rows_at(&cache->synced, row)};
}

void sv_composed_pull(sv_composed vector, const sv_bags *bags, const sv_model *model, uint32_t word,
                      size_t width);
void sv_composed_push(sv_composed vector, const sv_bags *bags, const sv_model *model, uint32_t word,
                      size_t width);

/* Pushes and pulls a cached word. One use of a word sheds `settling_per_use` of its error. */
void sv_cache_sync(const sv_cache *cache, const sv_bags *bags, const sv_model *model, uint32_t word,
                   float settling_per_use, size_t width);

#endif
