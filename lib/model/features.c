/*
 * A classifier's sentence vector, by fastText's rule. A line's features are each token's own row if
 * it is known, its character n-grams, and the hashed word n-grams of all the tokens. The vector is
 * the plain mean of their rows.
 */
#include "base/error.h"
#include "model/model.h"

typedef struct features {
    const sv_model *model;
    float *sum;
    float count;
    int32_t *hashes; /* of each token */
    size_t hash_count;
    size_t hash_capacity;
} features;

/* A model does not record its labels' prefix, so fastText takes the usual one for unseen labels. */
static sv_status is_label(const sv_model *model, sv_word token, bool *label, sv_error *error)
{
    static const char PREFIX[] = "__label__";
    uint32_t id = SV_NO_WORD;
    if (model->labels)
        SV_TRY(sv_vocab_lookup(model->labels, token, &id, error));
    *label = id != SV_NO_WORD ||
             (token.length >= strlen(PREFIX) && memcmp(token.bytes, PREFIX, strlen(PREFIX)) == 0);
    return SV_OK;
}

static void add_rows(features *self, const float *sum, float count)
{
    sv_add_multiple(self->sum, 1, sum, sv_model_dim(self->model));
    self->count += count;
}

static sv_status add_token(features *self, sv_word token, sv_error *error)
{
    uint32_t id = 0;
    bool label = false;
    SV_TRY(sv_vocab_lookup(self->model->vocab, token, &id, error));
    if (id == SV_NO_WORD)
        SV_TRY(is_label(self->model, token, &label, error));
    if (label)
        return SV_OK;
    float sum[SV_MOST_DIM];
    float count = 0;
    SV_TRY(sv_model_sum_bag(self->model, token, id, sum, &count, error));
    add_rows(self, sum, count);

    if (!sv_reserve(&self->hashes, &self->hash_capacity, self->hash_count + 1, sizeof(int32_t)))
        return sv_fail_memory(error, "a sentence");
    uint32_t hash = SV_FNV_BASIS;
    for (size_t i = 0; i < token.length; i++)
        hash = sv_fnv_add(hash, token.bytes[i]);
    self->hashes[self->hash_count++] = (int32_t)hash;
    return SV_OK;
}

static sv_status add_bucket(features *self, uint32_t bucket, sv_error *error)
{
    const sv_model *model = self->model;
    uint32_t row = 0;
    float values[SV_MOST_DIM];
    SV_TRY(sv_buckets_find(&model->buckets, bucket, &row, error));
    if (row == SV_NO_ROW) {
        self->count += model->skips_missing ? 0.0F : 1.0F;
        return SV_OK;
    }
    SV_TRY(sv_rows_read(&model->input, &model->kernels, row, 1, values, error));
    add_rows(self, values, 1);
    return SV_OK;
}

static sv_status add_word_ngrams(features *self, sv_error *error)
{
    const uint64_t fasttexts_multiplier = 116049371;
    const sv_options *options = &self->model->options;
    if (options->buckets == 0 || options->word_ngrams < 2)
        return SV_OK;
    for (size_t first = 0; first < self->hash_count; first++) {
        const size_t end = sv_min(first + (size_t)options->word_ngrams, self->hash_count);
        uint64_t hash = (uint64_t)(int64_t)self->hashes[first];
        for (size_t last = first + 1; last < end; last++) {
            hash = hash * fasttexts_multiplier + (uint64_t)(int64_t)self->hashes[last];
            SV_TRY(add_bucket(self, (uint32_t)(hash % (uint64_t)options->buckets), error));
        }
    }
    return SV_OK;
}

static sv_status add_line(features *self, sv_word line, sv_error *error)
{
    const bool is_ended = line.length > 0 && line.bytes[line.length - 1] == '\n';
    for (sv_word token; (token = sv_take_token(&line)).length > 0;)
        SV_TRY(add_token(self, token, error));
    if (is_ended)
        SV_TRY(add_token(self, (sv_word){"</s>", 4}, error));
    return add_word_ngrams(self, error);
}

sv_status sv_model_average_features(const sv_model *model, sv_word line, float *vector,
                                    sv_error *error)
{
    features self = {.model = model, .sum = vector};
    memset(vector, 0, sv_model_dim(model) * sizeof *vector);
    const sv_status status = add_line(&self, line, error);
    if (self.count > 0)
        sv_scale(vector, 1 / self.count, sv_model_dim(model));
    free(self.hashes);
    return status;
}
