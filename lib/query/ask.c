/*
 * Turning what a caller asks into the search's questions, a batch at a time. Nearly every query is
 * a weighted sum of unit vectors: a word is a sum of one, and "a is to b as c is to what?" is
 * b - a + c.
 */
#include "base/error.h"
#include "query/search.h"

typedef struct request {
    size_t count;
    /* A query may start from a vector of the caller's, or from the sentence vector of a text. */
    const float *vectors;
    const sv_model *word_model;
    int64_t formula;

    /*
     * Its words are packed strings or ids. Query i has the words from starts[i] to starts[i + 1],
     * or without `starts` every query has `words_each`.
     */
    const char *text;
    const size_t *offsets;
    const uint32_t *ids;
    size_t words_each;
    const size_t *starts;
    const float *weights;

    sv_wording wording;
    uint32_t *own_ids; /* of the words of each question in the batch, end to end */
    size_t own_count;
    size_t own_capacity;
} request;

static sv_status note_own_id(request *request, uint32_t id, sv_error *error)
{
    if (!sv_reserve(&request->own_ids, &request->own_capacity, request->own_count + 1, sizeof id))
        return sv_fail_memory(error, "searching");
    request->own_ids[request->own_count++] = id;
    return SV_OK;
}

static sv_status read_text(const sv_model *model, request *request, sv_word text, float *vector,
                           sv_origin *origin, sv_error *error)
{
    sv_term term;
    SV_TRY(sv_wording_of_word(&request->wording, model->vocab, text, &term, error));
    SV_TRY(sv_model_look_up_term(model, term, vector, origin, error));
    if (!term.several)
        return note_own_id(request, term.id, error);
    for (sv_word word; (word = sv_take_token(&term.form)).length > 0;) {
        SV_TRY(sv_vocab_lookup(model->vocab, word, &term.id, error));
        SV_TRY(note_own_id(request, term.id, error));
    }
    return SV_OK;
}

static sv_status read_unit(const sv_model *model, request *request, size_t word, float *unit,
                           bool *answerable, sv_error *error)
{
    sv_origin origin = SV_ORIGIN_KNOWN;
    if (request->ids) {
        SV_TRY(note_own_id(request, request->ids[word], error));
        SV_TRY(sv_model_read(model, SV_MATRIX_WORDS, request->ids[word], 1, unit, error));
    } else {
        SV_TRY(read_text(model, request, sv_packed_at(request->text, request->offsets, word), unit,
                         &origin, error));
    }
    *answerable &=
        sv_make_unit(&model->kernels, unit, sv_model_dim(model)) && origin != SV_ORIGIN_NOTHING;
    return SV_OK;
}

static sv_status start_sum(request *request, size_t query, float *sum, size_t dim, sv_error *error)
{
    if (request->word_model)
        return sv_model_embed_line(request->word_model, request->formula, &request->wording,
                                   sv_packed_at(request->text, request->offsets, query), sum,
                                   error);
    for (size_t d = 0; d < dim; d++)
        sum[d] = request->vectors ? request->vectors[query * dim + d] : 0;
    return sv_floats_are_finite(sum, dim)
               ? SV_OK
               : sv_fail(error, SV_ERROR_ARGUMENT, "vector %zu is not finite", query);
}

static sv_status read_sum(const sv_model *model, request *request, size_t query, float *sum,
                          bool *answerable, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    const size_t first = request->starts ? request->starts[query] : query * request->words_each;
    const size_t end = request->starts ? request->starts[query + 1] : first + request->words_each;
    SV_TRY(start_sum(request, query, sum, dim, error));
    for (size_t word = first; word < end; word++) {
        const bool is_subtracted = request->words_each == SV_MOST_TERMS && word == first;
        const float sign = is_subtracted ? -1 : 1;
        const float weight = request->weights ? request->weights[word] : sign;
        float unit[SV_MOST_DIM];
        if (!sv_floats_are_sound(&weight, 1))
            return sv_fail(error, SV_ERROR_ARGUMENT, "weight %zu is not a number below 1e15", word);
        SV_TRY(read_unit(model, request, word, unit, answerable, error));
        sv_add_multiple(sum, weight, unit, dim);
    }
    *answerable &= sv_make_unit(&model->kernels, sum, dim);
    return SV_OK;
}

static sv_status make_question(const sv_model *model, request *request, size_t query, size_t terms,
                               sv_question *question, float *units, sv_error *error)
{
    const size_t earlier_ids = request->own_count;
    *question = (sv_question){.units = units, .terms = terms, .answerable = true};
    if (terms == 1)
        SV_TRY(read_sum(model, request, query, units, &question->answerable, error));
    else
        for (size_t term = 0; term < terms; term++)
            SV_TRY(read_unit(model, request, query * terms + term,
                             units + term * sv_model_dim(model), &question->answerable, error));
    question->own_count = request->own_count - earlier_ids;
    return SV_OK;
}

/* The array of ids can move as it grows, so questions point into it only once it is complete. */
static void attach_own_ids(const request *request, sv_question *questions, size_t count)
{
    uint32_t *ids = request->own_ids;
    if (!ids)
        return;
    for (size_t i = 0; i < count; i++) {
        qsort(ids, questions[i].own_count, sizeof *ids, sv_compare_ids);
        questions[i].own_ids = ids;
        ids += questions[i].own_count;
    }
}

static sv_status ask(const sv_model *model, request request, const sv_search *search,
                     sv_match *matches, size_t capacity, sv_error *error)
{
    /* So that a batch of questions stays in a core's own cache. */
    constexpr size_t values_per_batch = 1 << 17;
    sv_searcher searcher;
    SV_TRY(sv_searcher_init(&searcher, model, search, request.count, matches, capacity, error));
    const size_t dim = sv_model_dim(model);
    const bool multiplies =
        searcher.search.analogy == SV_ANALOGY_MUL && request.words_each == SV_MOST_TERMS;
    const size_t terms = multiplies ? SV_MOST_TERMS : 1;
    const size_t batch = sv_min(request.count, values_per_batch / (terms * dim));
    sv_question *questions = sv_allocate(batch, sizeof *questions);
    float *vectors = sv_allocate(batch * terms * dim, sizeof *vectors);
    sv_status status = sv_check_memory(questions && vectors, "searching", error);
    for (size_t first = 0; status == SV_OK && first < request.count; first += batch) {
        const size_t count = sv_min(batch, request.count - first);
        request.own_count = 0;
        for (size_t i = 0; status == SV_OK && i < count; i++)
            status = make_question(model, &request, first + i, terms, &questions[i],
                                   vectors + i * terms * dim, error);
        if (status != SV_OK)
            break;
        attach_own_ids(&request, questions, count);
        status = sv_searcher_run(&searcher, questions, count, matches + first * searcher.search.k,
                                 error);
    }
    free(questions);
    free(vectors);
    free(request.own_ids);
    sv_wording_release(&request.wording);
    sv_searcher_release(&searcher);
    return status;
}

sv_status sv_model_search_words(const sv_model *model, const char *text, const size_t *offsets,
                                size_t count, const sv_search *search, sv_match *matches,
                                size_t capacity, sv_error *error)
{
    SV_TRY(sv_packed_check(text, offsets, count, error));
    return ask(model, (request){.count = count, .words_each = 1, .text = text, .offsets = offsets},
               search, matches, capacity, error);
}

sv_status sv_model_neighbours(const sv_model *model, const char *word, size_t length,
                              const sv_search *search, sv_match *matches, size_t capacity,
                              sv_error *error)
{
    float vector[SV_MOST_DIM];
    sv_origin origin = 0;
    SV_TRY(sv_model_word_vector(model, word, length, vector, SV_MOST_DIM, &origin, error));
    if (origin == SV_ORIGIN_NOTHING)
        return sv_model_fail_unknown((sv_word){word, length}, error);
    return sv_model_search_words(model, word, (size_t[]){0, length}, 1, search, matches, capacity,
                                 error);
}

sv_status sv_model_search_vectors(const sv_model *model, const float *vectors, size_t count,
                                  const sv_search *search, sv_match *matches, size_t capacity,
                                  sv_error *error)
{
    SV_REQUIRE_ARRAY(vectors, count, error);
    return ask(model, (request){.count = count, .vectors = vectors}, search, matches, capacity,
               error);
}

sv_status sv_model_search_analogies(const sv_model *model, const char *text, const size_t *offsets,
                                    size_t count, const sv_search *search, sv_match *matches,
                                    size_t capacity, sv_error *error)
{
    SV_TRY(sv_packed_check_groups(text, offsets, count, SV_MOST_TERMS, error));
    return ask(
        model,
        (request){.count = count, .words_each = SV_MOST_TERMS, .text = text, .offsets = offsets},
        search, matches, capacity, error);
}

sv_status sv_model_search_sums(const sv_model *model, const sv_sums *sums, const sv_search *search,
                               sv_match *matches, size_t capacity, sv_error *error)
{
    SV_REQUIRE(sums, error);
    sv_sums given;
    SV_TRY(sv_take_sized(&given, sizeof given, sums, error));
    SV_REQUIRE_ARRAY(given.starts, given.count, error);
    SV_TRY(sv_check_capacity(capacity, given.count, error));
    for (size_t i = 0; i < given.count; i++)
        if (given.starts[i + 1] < given.starts[i])
            return sv_fail(error, SV_ERROR_ARGUMENT, "sum %zu ends before it starts", i);
    SV_TRY(sv_packed_check(given.text, given.offsets, given.count ? given.starts[given.count] : 0,
                           error));
    const request request = {.count = given.count,
                             .vectors = given.vectors,
                             .text = given.text,
                             .offsets = given.offsets,
                             .starts = given.starts,
                             .weights = given.weights};
    return ask(model, request, search, matches, capacity, error);
}

sv_status sv_model_search_texts(const sv_model *model, const sv_model *word_model, const char *text,
                                const size_t *offsets, size_t count, const sv_search *search,
                                sv_match *matches, size_t capacity, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(word_model, error);
    SV_TRY(sv_packed_check(text, offsets, count, error));
    request request = {.count = count, .word_model = word_model, .text = text, .offsets = offsets};
    SV_TRY(sv_witness_check(model, word_model, &request.formula, error));
    return ask(model, request, search, matches, capacity, error);
}

sv_status sv_search_known(const sv_model *model, const uint32_t *ids, size_t count,
                          size_t words_each, const sv_search *search, sv_match *matches,
                          sv_error *error)
{
    SV_REQUIRE(ids, error);
    return ask(model, (request){.count = count, .words_each = words_each, .ids = ids}, search,
               matches, SIZE_MAX, error);
}
