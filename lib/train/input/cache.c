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
        /*
         * A word's period is its uses between syncs. No cache sees another's changes until then, so
         * the period is divided among the caches.
         */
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

static void start_from(sv_composed vector, sv_row_shape shape, const float *values, float *peak)
{
    shape.rows->write_row(vector.now, values, shape.width, peak);
    shape.rows->write_row(vector.base, values, shape.width, nullptr);
}

void sv_composed_pull(sv_composed vector, const sv_bags *bags,
                      const sv_row_map maps[SV_PARAMETERS_COUNT], const sv_bag *bag)
{
    float pulled[SV_MOST_DIM];
    sv_bag_pull(bags, &maps[SV_INPUT_ROWS], bag, pulled);
    start_from(vector, bags->shape, pulled, maps[SV_CACHED_ROWS].peak);
}

void sv_composed_push(sv_composed vector, const sv_bags *bags,
                      const sv_row_map maps[SV_PARAMETERS_COUNT], const sv_bag *bag,
                      uint32_t random)
{
    float change[SV_MOST_DIM];
    sv_find_change(bags->shape, change, vector.base, vector.now);
    sv_bag_push(bags, &maps[SV_INPUT_ROWS], bag, 1, change, random);
}

/*
 * The cached row is a copy of the bag's vector, which other words move meanwhile through the
 * n-grams that they share. So its change is merged into the bag by the rule of merge.h.
 */
void sv_cache_sync(sv_cache_entry entry, const sv_bags *bags,
                   const sv_row_map maps[SV_PARAMETERS_COUNT], const sv_bag *bag,
                   float saturation_per_use, uint32_t random)
{
    const sv_row_shape shape = bags->shape;
    const sv_composed vector = sv_cache_row(maps, entry.row);
    float change[SV_MOST_DIM];
    float pulled[SV_MOST_DIM];
    float moved[SV_MOST_DIM];
    sv_find_change(shape, change, vector.base, vector.now);
    sv_bag_pull(bags, &maps[SV_INPUT_ROWS], bag, pulled);
    sv_row_read(shape, vector.base, -1, moved);
    sv_add_scaled(shape, moved, 1, pulled);

    const float period = 0x1p32F / (float)entry.sync_chance;
    const float share =
        sv_merge_share(shape, change, moved, saturation_per_use * period * bag->gain);
    sv_bag_push(bags, &maps[SV_INPUT_ROWS], bag, share, change, random);
    sv_add_scaled(shape, pulled, share, change);
    start_from(vector, shape, pulled, maps[SV_CACHED_ROWS].peak);
}
