/* The vectors of a query's words, and the cosines between them. */
#include "base/error.h"
#include "model/model.h"

static sv_status has_seen_ngrams(const sv_model *model, sv_word form, bool *found, sv_error *error)
{
    const sv_fingerprints *seen = nullptr;
    *found = false;
    if (!sv_options_have_subwords(&model->options))
        return SV_OK;
    SV_TRY(sv_model_fingerprints(model, &seen, error));
    return sv_fingerprints_contain_any(seen, sv_ngrams_of(form.bytes, form.length, &model->options),
                                       found, error);
}

sv_status sv_model_guess_vector(const sv_model *model, sv_word form, float *vector,
                                sv_origin *origin, sv_error *error)
{
    const bool is_tolerant = model->options.spelling == SV_SPELLING_TOLERANT;
    bool has_ngrams = false;
    bool blended = false;
    if (origin || is_tolerant)
        SV_TRY(has_seen_ngrams(model, form, &has_ngrams, error));
    SV_TRY(sv_model_compose(model, form, SV_NO_WORD, vector, error));
    if (is_tolerant)
        SV_TRY(sv_model_blend_spellings(model, form, vector, has_ngrams, &blended, error));
    if (origin)
        *origin = has_ngrams || blended ? SV_ORIGIN_COMPOSED : SV_ORIGIN_NOTHING;
    return SV_OK;
}

static sv_status read_term(const sv_model *model, sv_word form, uint32_t id, float *vector,
                           sv_origin *origin, sv_error *error)
{
    if (id == SV_NO_WORD)
        return sv_model_guess_vector(model, form, vector, origin, error);
    if (origin)
        *origin = SV_ORIGIN_KNOWN;
    return sv_model_read(model, SV_MATRIX_WORDS, id, 1, vector, error);
}

sv_status sv_model_look_up_form(const sv_model *model, sv_word form, float *vector, uint32_t *id,
                                sv_origin *origin, sv_error *error)
{
    SV_TRY(sv_vocab_lookup(model->vocab, form, id, error));
    return read_term(model, form, *id, vector, origin, error);
}

/* The mean vector of several words, leaving out any that the model has no vector for. */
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
        if (its_origin == SV_ORIGIN_NOTHING)
            continue;
        count++;
        for (size_t d = 0; d < dim; d++)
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

sv_status sv_model_read_unit(const sv_model *model, sv_word word, float *unit, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    sv_origin origin = 0;
    SV_TRY(sv_model_word_vector(model, word.bytes, word.length, unit, dim, &origin, error));
    sv_make_unit(&model->kernels, unit, dim);
    return origin == SV_ORIGIN_NOTHING ? sv_model_fail_unknown(word, error) : SV_OK;
}
