#include "train/input/cache.h"

#include "train/merge.h"
#include "train/tuning.h"

#include <math.h>

void sv_cache_init(sv_cache *cache, sv_arena *memory, uint32_t word_count, const float *uses,
                   size_t caches)
{
    *cache = (sv_cache){
        .of_word = sv_arena_take_unset(memory, word_count, sizeof *cache->of_word),
        .words = sv_arena_take_unset(memory, word_count, sizeof *cache->words),
        .uses = sv_arena_take_unset(memory, word_count, sizeof *cache->uses),
    };
    if (memory->failed)
        return;
    for (uint32_t word = 0; word < word_count; word++) {
        /* Each cache hides its uses of a word from the others, so they share out one period. */
        const double whole_period =
            fmin((double)uses[word] / SV_SYNCS_PER_EPOCH, SV_LONGEST_SYNC_PERIOD);
        const double period = caches > 0 ? whole_period / (double)caches : 0;
        cache->of_word[word] = (sv_cache_entry){.row = SV_NO_ROW, .sync_chance = UINT32_MAX};
        if (period < SV_SHORTEST_SYNC_PERIOD)
            continue;
        cache->words[cache->count] = word;
        cache->uses[cache->count] = uses[word];
        cache->of_word[word] =
            (sv_cache_entry){.row = cache->count++, .sync_chance = (uint32_t)(UINT32_MAX / period)};
    }
}

void sv_composed_pull(sv_composed vector, const sv_bags *bags, const sv_row_map *rows,
                      uint32_t word)
{
    sv_bag_pull(bags, rows, word, vector.now);
    memcpy(vector.base, vector.now, bags->shape.width * sizeof *vector.now);
}

void sv_composed_push(sv_composed vector, const sv_bags *bags, const sv_row_map *rows,
                      uint32_t word)
{
    float change[SV_MOST_DIM];
    sv_find_change(bags->shape, change, vector.base, vector.now);
    sv_bag_push(bags, rows, word, 1, change);
}

/*
 * The cached row is a copy of the bag, which other words move through the n-grams that they share.
 */
void sv_cache_sync(const sv_cache *cache, sv_composed vector, const sv_bags *bags,
                   const sv_row_map *rows, uint32_t word, float saturation_per_use)
{
    const sv_row_shape shape = bags->shape;
    float change[SV_MOST_DIM];
    float pulled[SV_MOST_DIM];
    sv_find_change(shape, change, vector.base, vector.now);
    sv_bag_pull(bags, rows, word, pulled);
    const float period = 0x1p32F / (float)cache->of_word[word].sync_chance;
    const float saturation = saturation_per_use * period * bags->of_word[word].gain;
    const float share = sv_merge_share(shape, change, vector.base, pulled, saturation);
    sv_bag_push(bags, rows, word, share, change);

    const float *const parts[] = {pulled, change};
    const float shares[] = {1, share};
    shape.kernels->sum_rows(vector.now, parts, shares, 2, shape.width);
    shape.kernels->sum_rows(vector.base, parts, shares, 2, shape.width);
}
