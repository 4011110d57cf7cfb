/* The public calls that show a word's n-grams, with their buckets and rows. */
#include "base/error.h"
#include "model/model.h"

sv_status sv_model_ngram_bucket(const sv_model *model, const char *ngram, size_t length,
                                uint32_t *bucket, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(ngram, error);
    SV_REQUIRE(bucket, error);
    if (model->options.buckets == 0)
        return sv_fail(error, SV_ERROR_UNSUPPORTED, "this model has no buckets for n-grams");
    *bucket = sv_fnv_hash((sv_word){ngram, length}) % (uint32_t)model->options.buckets;
    return SV_OK;
}

static sv_status visit_word(const sv_model *model, sv_word word, sv_buffer *wrapped,
                            sv_ngram_fn visit, void *user, sv_error *error)
{
    if (!sv_buffer_append(wrapped, "<", 1) || !sv_buffer_append(wrapped, word.bytes, word.length) ||
        !sv_buffer_append(wrapped, ">", 1))
        return sv_fail_memory(error, "a word");
    float row[SV_MOST_DIM];
    for (sv_ngrams ngrams = sv_ngrams_of(word.bytes, word.length, &model->options);
         sv_ngrams_next(&ngrams);) {
        const uint32_t bucket = sv_ngrams_bucket(&ngrams);
        SV_TRY(sv_model_read(model, SV_MATRIX_BUCKETS, bucket, 1, row, error));
        const int32_t result =
            visit(user, wrapped->bytes + ngrams.start, ngrams.end - ngrams.start, bucket, row);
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
    sv_wording wording = {};
    sv_buffer wrapped = {};
    sv_term term;
    sv_status status =
        sv_wording_of_word(&wording, model->vocab, (sv_word){word, length}, &term, error);
    if (status == SV_OK)
        status = visit_word(model, term.form, &wrapped, visit, user, error);
    sv_wording_release(&wording);
    free(wrapped.bytes);
    return status;
}
