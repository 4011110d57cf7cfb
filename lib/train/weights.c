#include "train/weights.h"

#include "train/merge.h"

enum {
    ROWS_PER_CALL = 64
};

void sv_weights_pull(const sv_weights *weights, uint32_t word, float *vector)
{
    const sv_bag *bag = &weights->bags->of_word[word];
    const float *rows[ROWS_PER_CALL];
    float shares[ROWS_PER_CALL];
    float so_far[SV_MOST_DIM];
    size_t count = 0;
    for (const sv_member *member = weights->bags->members + bag->first, *end = member + bag->count;
         member < end; member++) {
        if (count == ROWS_PER_CALL) {
            weights->kernels->sum_rows(vector, rows, shares, count, weights->width);
            rows[0] = memcpy(so_far, vector, weights->width * sizeof *vector);
            shares[0] = 1;
            count = 1;
        }
        rows[count] = weights->input + member->row * weights->stride;
        shares[count++] = member->pull;
    }
    weights->kernels->sum_rows(vector, rows, shares, count, weights->width);
}

void sv_weights_push(const sv_weights *weights, uint32_t word, float scale, const float *change)
{
    const sv_bag *bag = &weights->bags->of_word[word];
    for (size_t done = 0; done < bag->count; done += ROWS_PER_CALL) {
        const sv_member *members = weights->bags->members + bag->first + done;
        const size_t count = sv_min(ROWS_PER_CALL, bag->count - done);
        float *rows[ROWS_PER_CALL];
        float shares[ROWS_PER_CALL];
        for (size_t i = 0; i < count; i++) {
            rows[i] = weights->input + members[i].row * weights->stride;
            shares[i] = scale * members[i].push;
        }
        weights->kernels->add_to_rows(rows, shares, count, change, weights->width);
    }
}

void sv_composed_pull(sv_composed vector, const sv_weights *weights, uint32_t word)
{
    sv_weights_pull(weights, word, vector.now);
    memcpy(vector.before, vector.now, weights->width * sizeof *vector.now);
}

void sv_composed_push(sv_composed vector, const sv_weights *weights, uint32_t word)
{
    float change[SV_MOST_DIM];
    sv_find_change(weights->kernels, change, vector.before, vector.now, weights->width);
    sv_weights_push(weights, word, 1, change);
}

/* To each word that shares an n-gram, the cached rows of the others are copies of it. */
void sv_weights_sync(const sv_weights *weights, uint32_t word, float settling_per_use)
{
    const sv_kernels *kernels = weights->kernels;
    const size_t width = weights->width;
    const sv_residence residence = weights->cache->of_word[word];
    const sv_composed vector = sv_weights_cached(weights, residence.row);
    float change[SV_MOST_DIM];
    float pulled[SV_MOST_DIM];
    sv_find_change(kernels, change, vector.before, vector.now, width);
    sv_weights_pull(weights, word, pulled);
    const float period = 0x1p32F / (float)residence.sync_chance;
    const float settling = settling_per_use * period * weights->bags->of_word[word].gain;
    const float share = sv_merge_share(kernels, change, vector.before, pulled, settling, width);
    sv_weights_push(weights, word, share, change);
    kernels->sum_rows(vector.now, (const float *[]){pulled, change}, (float[]){1, share}, 2, width);
    kernels->sum_rows(vector.before, (const float *[]){pulled, change}, (float[]){1, share}, 2,
                      width);
}

void sv_weights_load_cache(const sv_weights *weights)
{
    for (uint32_t row = 0; row < weights->cache->count; row++)
        sv_composed_pull(sv_weights_cached(weights, row), weights, weights->cache->words[row]);
}
