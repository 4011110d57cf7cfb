/* A word's vector from its bag of rows. */
#include "base/error.h"
#include "model/model.h"
#include "text/ngrams.h"

static sv_status read_bucket(const sv_model *model, uint32_t bucket, float *vector, sv_error *error)
{
    const uint32_t place = sv_buckets_place(&model->buckets, bucket);
    if (place != SV_NO_ROW)
        return sv_rows_read(&model->input, model->buckets.rows[place], 1, vector, error);
    memset(vector, 0, sv_model_dim(model) * sizeof *vector);
    return SV_OK;
}

sv_status sv_model_word_vector(const sv_model *model, const char *word, size_t length,
                               float *vector, size_t capacity, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(vector, error);
    const size_t dim = sv_model_dim(model);
    SV_TRY(sv_check_capacity(capacity, dim, error));
    uint32_t id = 0;
    SV_TRY(sv_vocab_find(model->vocab, word, length, &id, error));
    if (id != SV_NO_WORD)
        return sv_rows_read(&model->words, id, 1, vector, error);

    float row[SV_MOST_DIM];
    size_t count = 0;
    memset(vector, 0, dim * sizeof *vector);
    for (sv_ngrams ngrams = sv_ngrams_of(word, length, &model->options); sv_ngrams_next(&ngrams);
         count++) {
        SV_TRY(read_bucket(model, sv_ngrams_bucket(&ngrams), row, error));
        for (size_t d = 0; d < dim; d++)
            vector[d] += row[d];
    }
    for (size_t d = 0; d < dim && count > 0 && !sv_model_sums_bags(model); d++)
        vector[d] /= (float)count;
    return SV_OK;
}

static sv_status visit_wrapped(const sv_model *model, const char *wrapped, size_t length,
                               sv_ngram_fn visit, void *user, sv_error *error)
{
    float row[SV_MOST_DIM];
    for (sv_ngrams ngrams = sv_ngrams_of(wrapped + 1, length, &model->options);
         sv_ngrams_next(&ngrams);) {
        const uint32_t bucket = sv_ngrams_bucket(&ngrams);
        SV_TRY(read_bucket(model, bucket, row, error));
        const int32_t result =
            visit(user, wrapped + ngrams.start, ngrams.end - ngrams.start, bucket, row);
        if (result != 0)
            return sv_fail(error, SV_ERROR_CALLBACK, "the n-gram callback returned %d", result);
    }
    return SV_OK;
}

sv_status sv_model_visit_ngrams(const sv_model *model, const char *word, size_t length,
                                sv_ngram_fn visit, void *user, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(word, error);
    SV_REQUIRE(visit, error);
    sv_buffer wrapped = {0};
    const bool made = sv_buffer_append(&wrapped, "<", 1) &&
                      sv_buffer_append(&wrapped, word, length) && sv_buffer_append(&wrapped, ">", 1);
    const sv_status status = made ? visit_wrapped(model, wrapped.bytes, length, visit, user, error)
                                  : sv_fail_memory(error, "a word");
    free(wrapped.bytes);
    return status;
}
