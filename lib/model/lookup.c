/* The vectors of a query's words and sentences, and the cosines between words. */
#include "base/error.h"
#include "model/model.h"

static sv_status read_term(const sv_model *model, sv_word form, uint32_t id, float *vector,
                           sv_origin *origin, sv_error *error)
{
    if (origin)
        *origin = id == SV_NO_WORD ? SV_ORIGIN_NOTHING : SV_ORIGIN_KNOWN;
    if (id != SV_NO_WORD)
        return sv_model_read(model, SV_MATRIX_WORDS, id, 1, vector, error);
    if (origin && sv_options_have_subwords(&model->options)) {
        const sv_fingerprints *seen = nullptr;
        bool found = false;
        SV_TRY(sv_model_fingerprints(model, &seen, error));
        SV_TRY(sv_fingerprints_hold_any(
            seen, sv_ngrams_of(form.bytes, form.length, &model->options), &found, error));
        *origin = found ? SV_ORIGIN_COMPOSED : SV_ORIGIN_NOTHING;
    }
    return sv_model_compose(model, form, SV_NO_WORD, vector, error);
}

sv_status sv_model_look_up_form(const sv_model *model, sv_word form, float *vector, uint32_t *id,
                                sv_origin *origin, sv_error *error)
{
    SV_TRY(sv_vocab_lookup(model->vocab, form, id, error));
    return read_term(model, form, *id, vector, origin, error);
}

/* The mean of those of the words that there is something to go on for. */
static sv_status read_several(const sv_model *model, sv_word words, float *vector,
                              sv_origin *origin, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    float count = 0;
    memset(vector, 0, dim * sizeof *vector);
    for (sv_word word; (word = sv_take_token(&words)).length > 0;) {
        float part[SV_MOST_DIM];
        uint32_t id = 0;
        sv_origin its_origin = 0;
        SV_TRY(sv_model_look_up_form(model, word, part, &id, &its_origin, error));
        count += its_origin != SV_ORIGIN_NOTHING ? 1.0F : 0.0F;
        for (size_t d = 0; d < dim && its_origin != SV_ORIGIN_NOTHING; d++)
            vector[d] += (part[d] - vector[d]) / count;
    }
    if (origin)
        *origin = count > 0 ? SV_ORIGIN_COMPOSED : SV_ORIGIN_NOTHING;
    return SV_OK;
}

sv_status sv_model_look_up_term(const sv_model *model, sv_term term, float *vector,
                                sv_origin *origin, sv_error *error)
{
    return term.several ? read_several(model, term.form, vector, origin, error)
                        : read_term(model, term.form, term.id, vector, origin, error);
}

sv_status sv_model_look_up(const sv_model *model, sv_wording *wording, sv_word word, float *vector,
                           uint32_t *id, sv_origin *origin, sv_error *error)
{
    sv_term term;
    SV_TRY(sv_wording_of_word(wording, model->vocab, word, &term, error));
    *id = term.id;
    return sv_model_look_up_term(model, term, vector, origin, error);
}

sv_status sv_model_fail_unknown(sv_word word, sv_error *error)
{
    return sv_fail(error, SV_ERROR_NOT_FOUND, "the model has nothing to go on for %s",
                   sv_quote(word.bytes, word.length).text);
}

sv_status sv_model_word_vectors(const sv_model *model, const char *text, const size_t *offsets,
                                size_t count, float *vectors, size_t capacity, sv_origin *origins,
                                sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE_ARRAY(vectors, count, error);
    SV_TRY(sv_check_batch(capacity, count, sv_model_dim(model), error));
    SV_TRY(sv_packed_check(text, offsets, count, error));
    sv_wording wording = {};
    sv_status status = SV_OK;
    for (size_t i = 0; status == SV_OK && i < count; i++)
        status = sv_model_look_up(model, &wording, sv_packed_at(text, offsets, i),
                                  vectors + i * sv_model_dim(model), &(uint32_t){0},
                                  origins ? origins + i : nullptr, error);
    sv_wording_release(&wording);
    return status;
}

sv_status sv_model_word_vector(const sv_model *model, const char *word, size_t length,
                               float *vector, size_t capacity, sv_origin *origin, sv_error *error)
{
    return sv_model_word_vectors(model, word, (size_t[]){0, length}, 1, vector, capacity, origin,
                                 error);
}

enum {
    WORDS_AT_ONCE = 32
};

/* Finds a batch of words before reading any, so that their fetches from memory overlap. */
static sv_status add_unit_vectors(const sv_model *model, sv_clause *words, float *sum,
                                  size_t *added, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    const size_t most = sv_min(WORDS_AT_ONCE, SV_SCRATCH_FLOATS / dim - 1);
    sv_term terms[WORDS_AT_ONCE];
    size_t count = 0;
    for (; count < most && (terms[count].form = sv_clause_take_word(words)).length > 0; count++) {
        SV_TRY(sv_vocab_lookup(model->vocab, terms[count].form, &terms[count].id, error));
        if (terms[count].id < model->words.count)
            sv_rows_prefetch(&model->words, terms[count].id);
    }
    float scratch[SV_SCRATCH_FLOATS];
    const sv_row *rows[WORDS_AT_ONCE + 1];
    float weights[WORDS_AT_ONCE + 1];
    for (size_t i = 0; i < count; i++) {
        sv_view view = {.values = scratch + i * dim};
        if (terms[i].id < model->words.count)
            SV_TRY(sv_rows_view(&model->words, &model->kernels, terms[i].id, 1, scratch + i * dim,
                                &view, error));
        else
            SV_TRY(read_term(model, terms[i].form, terms[i].id, scratch + i * dim, nullptr, error));
        rows[i] = view.values;
        weights[i] = sv_inverse_norm(&model->kernels, view.values, dim);
        *added += weights[i] > 0;
    }
    rows[count] = memcpy(scratch + count * dim, sum, dim * sizeof *sum);
    weights[count] = 1;
    model->kernels.float_rows.sum_rows(sum, rows, weights, count + 1, dim);
    return SV_OK;
}

static sv_status read_sentence(const sv_model *model, sv_wording *wording, sv_word sentence,
                               float *vector, sv_error *error)
{
    if (model->options.model == SV_CLASSIFIER)
        return sv_model_average_features(model, sentence, vector, error);
    size_t added = 0;
    memset(vector, 0, sv_model_dim(model) * sizeof *vector);
    while (sentence.length > 0) {
        sv_clause clause;
        SV_TRY(sv_wording_take_clause(wording, model->vocab, &sentence, &clause, error));
        while (clause.words.length + clause.key.length > 0)
            SV_TRY(add_unit_vectors(model, &clause, vector, &added, error));
    }
    sv_scale(vector, 1 / (float)sv_max(added, 1), sv_model_dim(model));
    return SV_OK;
}

sv_status sv_model_sentence_vectors(const sv_model *model, const char *text, const size_t *offsets,
                                    size_t count, float *vectors, size_t capacity, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE_ARRAY(vectors, count, error);
    SV_TRY(sv_check_batch(capacity, count, sv_model_dim(model), error));
    SV_TRY(sv_packed_check(text, offsets, count, error));
    sv_wording wording = {};
    sv_status status = SV_OK;
    for (size_t i = 0; status == SV_OK && i < count; i++)
        status = read_sentence(model, &wording, sv_packed_at(text, offsets, i),
                               vectors + i * sv_model_dim(model), error);
    sv_wording_release(&wording);
    return status;
}

sv_status sv_model_sentence_vector(const sv_model *model, const char *sentence, size_t length,
                                   float *vector, size_t capacity, sv_error *error)
{
    return sv_model_sentence_vectors(model, sentence, (size_t[]){0, length}, 1, vector, capacity,
                                     error);
}

static sv_status compare(const sv_model *model, const sv_word pair[2], float *cosine,
                         sv_origin origins[2], sv_error *error)
{
    float vectors[2][SV_MOST_DIM];
    for (size_t i = 0; i < 2; i++)
        SV_TRY(sv_model_word_vector(model, pair[i].bytes, pair[i].length, vectors[i], SV_MOST_DIM,
                                    &origins[i], error));
    const bool comparable = origins[0] != SV_ORIGIN_NOTHING && origins[1] != SV_ORIGIN_NOTHING;
    *cosine =
        comparable ? sv_cosine(&model->kernels, vectors[0], vectors[1], sv_model_dim(model)) : 0;
    return SV_OK;
}

sv_status sv_model_similarity(const sv_model *model, const char *a, size_t a_length, const char *b,
                              size_t b_length, float *cosine, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(cosine, error);
    const sv_word pair[] = {{a, a_length}, {b, b_length}};
    sv_origin origins[2];
    SV_TRY(compare(model, pair, cosine, origins, error));
    for (size_t i = 0; i < 2; i++)
        if (origins[i] == SV_ORIGIN_NOTHING)
            return sv_model_fail_unknown(pair[i], error);
    return SV_OK;
}

sv_status sv_model_similarities(const sv_model *model, const char *text, const size_t *offsets,
                                size_t count, float *cosines, size_t capacity, sv_origin *origins,
                                sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE_ARRAY(cosines, count, error);
    SV_TRY(sv_check_capacity(capacity, count, error));
    SV_TRY(sv_packed_check_groups(text, offsets, count, 2, error));
    for (size_t i = 0; i < count; i++) {
        const sv_word pair[] = {sv_packed_at(text, offsets, 2 * i),
                                sv_packed_at(text, offsets, 2 * i + 1)};
        sv_origin both[2];
        SV_TRY(compare(model, pair, &cosines[i], both, error));
        if (origins)
            origins[i] = both[0] > both[1] ? both[0] : both[1];
    }
    return SV_OK;
}
