/*
 * The subword cache: one composed row for each frequent word, which is trained in place of its bag.
 *
 * Now and then a sync pushes what the row has learnt to the bag, and pulls what the bag has learnt
 * from other words. A rare word has no row here: it is pulled before each use and pushed after it.
 */
#ifndef SV_TRAIN_INPUT_CACHE_H
#define SV_TRAIN_INPUT_CACHE_H

#include "base/arena.h"
#include "train/input/bags.h"

typedef struct sv_cache_entry {
    uint32_t row;         /* in the cache, or SV_NO_ROW */
    uint32_t sync_chance; /* at each use, out of 2^32 */
} sv_cache_entry;

/* Which words are cached. Their rows are tables of parameters. */
typedef struct sv_cache {
    sv_cache_entry *of_word;
    uint32_t *words; /* by row */
    float *uses;     /* by row */
    uint32_t count;
} sv_cache;

/* A word's vector in training, with its value when last pulled, so that the change can be found. */
typedef struct sv_composed {
    sv_row *now;
    sv_row *base;
} sv_composed;

/*
 * Chooses the words, by their uses in an epoch. `caches` is how many will be in use at once; with
 * 0, no word is cached. Check `memory->failed` afterwards.
 */
void sv_cache_init(sv_cache *cache, sv_arena *memory, uint32_t word_count, const float *uses,
                   size_t caches);

/* The cache's own row, and never a hot-row copy of it. */
static inline sv_composed sv_cache_row(const sv_row_map maps[SV_PARAMETERS_COUNT], uint32_t row)
{
    const size_t stride = maps[SV_CACHED_ROWS].stride;
    return (sv_composed){.now = sv_row_at(maps[SV_CACHED_ROWS].shared, row, stride),
                         .base = sv_row_at(maps[SV_CACHE_BASE_ROWS].shared, row, stride)};
}

/* These take a worker's maps. `random` is for sv_bag_push. */
void sv_composed_pull(sv_composed vector, const sv_bags *bags,
                      const sv_row_map maps[SV_PARAMETERS_COUNT], const sv_bag *bag);
void sv_composed_push(sv_composed vector, const sv_bags *bags,
                      const sv_row_map maps[SV_PARAMETERS_COUNT], const sv_bag *bag,
                      uint32_t random);

/* Pushes and pulls a cached word. */
void sv_cache_sync(sv_cache_entry entry, const sv_bags *bags,
                   const sv_row_map maps[SV_PARAMETERS_COUNT], const sv_bag *bag,
                   float saturation_per_use, uint32_t random);

#endif
