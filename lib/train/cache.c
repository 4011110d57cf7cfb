#include "train/cache.h"

#include "base/error.h"
#include "train/merge.h"

#include <math.h>
#include <string.h>

/* The uses from one sync to the next. A word needs many syncs in an epoch to keep up with its bag. */
static double period_of(float uses)
{
    enum { SYNCS_PER_EPOCH = 16, LONGEST_PERIOD = 32 };
    return fmin((double)uses / SYNCS_PER_EPOCH, LONGEST_PERIOD);
}

sv_status sv_cache_init(sv_cache *cache, const sv_model *model, const float *uses, sv_error *error)
{
    const uint32_t word_count = sv_vocab_size(model->vocab);
    cache->of_word = sv_allocate_aligned(word_count, sizeof *cache->of_word);
    cache->uses = sv_allocate(word_count, sizeof *cache->uses);
    if (!cache->of_word || !cache->uses)
        return sv_fail_memory(error, "the subword cache");
    uint32_t row_count = 0;
    for (uint32_t word = 0; word < word_count; word++) {
        const double period = period_of(uses[word]);
        cache->of_word[word] = (sv_residence){SV_NO_ROW, UINT32_MAX};
        if (period < 2) /* A sync costs as much as two uses without the cache. */
            continue;
        cache->uses[row_count] = uses[word];
        cache->of_word[word] = (sv_residence){row_count++, (uint32_t)(UINT32_MAX / period)};
    }
    SV_TRY(sv_rows_allocate(&cache->rows, row_count, sv_model_dim(model), error));
    return sv_rows_allocate(&cache->synced, row_count, sv_model_dim(model), error);
}

void sv_cache_release(sv_cache *cache)
{
    free(cache->of_word);
    free(cache->uses);
    sv_rows_release(&cache->rows);
    sv_rows_release(&cache->synced);
    *cache = (sv_cache){0};
}

void sv_composed_pull(sv_composed vector, const sv_bags *bags, const sv_model *model, uint32_t word,
                      size_t width)
{
    sv_bags_pull(bags, model, word, vector.now, width);
    memcpy(vector.before, vector.now, width * sizeof *vector.now);
}

void sv_composed_push(sv_composed vector, const sv_bags *bags, const sv_model *model, uint32_t word,
                      size_t width)
{
    float change[SV_MOST_DIM];
    sv_find_change(&model->kernels, change, vector.before, vector.now, width);
    sv_bags_push(bags, model, word, 1, change, width);
}

/* To each word that shares an n-gram, the cached rows of the others are copies of it. */
void sv_cache_sync(const sv_cache *cache, const sv_bags *bags, const sv_model *model, uint32_t word,
                   float settling_per_use, size_t width)
{
    const sv_residence residence = cache->of_word[word];
    const sv_composed vector = sv_cache_at(cache, residence.row);
    float change[SV_MOST_DIM];
    float pulled[SV_MOST_DIM];
    sv_find_change(&model->kernels, change, vector.before, vector.now, width);
    sv_bags_pull(bags, model, word, pulled, width);
    const float period = 0x1p32F / (float)residence.sync_chance;
    const float settling = settling_per_use * period * bags->of_word[word].gain;
    const float share = sv_merge_share(&model->kernels, change, vector.before, pulled, settling, width);
    sv_bags_push(bags, model, word, share, change, width);
    model->kernels.sum_rows(vector.now, (const float *[]){pulled, change}, (float[]){1, share}, 2,
                            width);
    model->kernels.sum_rows(vector.before, (const float *[]){pulled, change}, (float[]){1, share}, 2,
                            width);
}
