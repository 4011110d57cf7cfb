#include "train/cache.h"

#include "base/error.h"

#include <math.h>

/*
 * The uses from one sync to the next. A word needs many syncs in an epoch to keep up with its
 * bag.
 */
static double period_of(float uses)
{
    enum {
        SYNCS_PER_EPOCH = 16,
        LONGEST_PERIOD = 32
    };
    return fmin((double)uses / SYNCS_PER_EPOCH, LONGEST_PERIOD);
}

sv_status sv_cache_init(sv_cache *cache, uint32_t word_count, const float *uses, size_t copies,
                        sv_error *error)
{
    cache->of_word = sv_allocate_aligned(word_count, sizeof *cache->of_word);
    cache->words = sv_allocate(word_count, sizeof *cache->words);
    cache->uses = sv_allocate(word_count, sizeof *cache->uses);
    SV_TRY(
        sv_check_memory(cache->of_word && cache->words && cache->uses, "the subword cache", error));
    for (uint32_t word = 0; word < word_count; word++) {
        /* Each copy hides its uses of a word from all the others until it syncs. */
        const double period = period_of(uses[word]) / (double)copies;
        cache->of_word[word] = (sv_residence){SV_NO_ROW, UINT32_MAX};
        if (period < 2) /* A sync costs as much as two uses without the cache. */
            continue;
        cache->words[cache->count] = word;
        cache->uses[cache->count] = uses[word];
        cache->of_word[word] = (sv_residence){cache->count++, (uint32_t)(UINT32_MAX / period)};
    }
    return SV_OK;
}

void sv_cache_release(sv_cache *cache)
{
    free(cache->of_word);
    free(cache->words);
    free(cache->uses);
    *cache = (sv_cache){0};
}
