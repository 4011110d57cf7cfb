#include "train/cache.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

static double period_of(float uses)
{
    static double per, cap;
    if (!per) per = sv_knob("SYNCS", 16), cap = sv_knob("PERIOD", 32);
    return fmin(uses / per, cap);
}

/*
 * Every cached word that shares an n-gram corrects the same error in it, unseen by the others, and
 * their sum would overshoot. So a crowded row takes only part of each push, and the word's own row
 * takes the rest, which leaves the word's vector where training put it.
 */
static void soften_pushes(sv_bag *bag, sv_member *members, const float *crowding, float room)
{
    for (uint32_t i = 1; i < bag->count; i++) {
        const float withheld = members[i].push * (1 - fminf(1, room / crowding[members[i].row]));
        members[i].push -= withheld;
        members[0].push += withheld * members[i].pull / members[0].pull;
    }
}

static uint32_t choose_words(sv_cache *cache, sv_bags *bags, const sv_plan *plan,
                             uint32_t word_count, const float *uses, float *crowding)
{
    uint32_t row_count = 0;
    const float room = sv_knob("ROOM", 8), least = sv_knob("LEAST", 2);
    for (uint32_t word = 0; word < word_count; word++) {
        const double period = period_of(uses[word]);
        cache->of_word[word] = (sv_residence){SV_NO_ROW, UINT32_MAX};
        if (period < least)
            continue;
        cache->uses[row_count] = uses[word];
        cache->of_word[word] = (sv_residence){row_count++, (uint32_t)(UINT32_MAX / period)};
        const sv_bag *bag = &bags->of_word[word];
        const float settling = sv_plan_settling(plan, period * bag->gain);
        for (const sv_member *member = bags->members + bag->first, *end = member + bag->count;
             member < end; member++)
            crowding[member->row] += settling * member->push * bag->gain;
    }
    for (uint32_t word = 0; word < word_count; word++)
        if (cache->of_word[word].row != SV_NO_ROW)
            soften_pushes(&bags->of_word[word], bags->members + bags->of_word[word].first, crowding, room);
    return row_count;
}

sv_status sv_cache_init(sv_cache *cache, sv_bags *bags, const sv_plan *plan, const sv_model *model,
                        const float *uses, sv_error *error)
{
    const uint32_t word_count = sv_vocab_size(model->vocab);
    cache->of_word = sv_allocate_aligned(word_count, sizeof *cache->of_word);
    cache->uses = sv_allocate(word_count, sizeof *cache->uses);
    float *crowding = sv_allocate(bags->row_count, sizeof *crowding);
    const bool allocated = cache->of_word && cache->uses && crowding;
    const uint32_t row_count =
        allocated ? choose_words(cache, bags, plan, word_count, uses, crowding) : 0;
    free(crowding);
    if (!allocated)
        return sv_fail_memory(error, "the subword cache");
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
    /* Not composed in place, where another thread could see a partial sum. */
    float sum[SV_MOST_DIM];
    sv_bags_pull(bags, model, word, sum, width);
    memcpy(vector.now, sum, width * sizeof *sum);
    memcpy(vector.before, sum, width * sizeof *sum);
}

void sv_composed_push(sv_composed vector, const sv_bags *bags, const sv_model *model, uint32_t word,
                      size_t width)
{
    float change[SV_MOST_DIM];
    model->kernels.sum_rows(change, (const float *[]){vector.now, vector.before}, (float[]){1, -1},
                            2, width);
    sv_bags_push(bags, model, word, 1, change, width);
}
