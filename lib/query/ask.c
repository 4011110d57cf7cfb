/* Turning words, vectors and analogies into the search's questions, a batch at a time. */
#include "base/error.h"
#include "query/search.h"

/* What is asked, in one of three forms: packed strings, ids or vectors. */
typedef struct asking {
    size_t count;
    size_t words_each;
    const char *text;
    const size_t *offsets;
    const uint32_t *ids;
    const float *vectors;
    sv_wording wording;

    uint32_t *own_ids; /* of the words of each question in the batch, end to end */
    size_t own_count;
    size_t own_capacity;
} asking;

static sv_status note_own_id(asking *asking, uint32_t id, sv_error *error)
{
    if (!sv_reserve(&asking->own_ids, &asking->own_capacity, asking->own_count + 1, sizeof id))
        return sv_fail_memory(error, "searching");
    asking->own_ids[asking->own_count++] = id;
    return SV_OK;
}

static sv_status read_text(const sv_model *model, asking *asking, sv_word text, float *vector,
                           sv_origin *origin, sv_error *error)
{
    sv_term term;
    SV_TRY(sv_wording_of_word(&asking->wording, model->vocab, text, &term, error));
    SV_TRY(sv_model_look_up_term(model, term, vector, origin, error));
    if (!term.several)
        return note_own_id(asking, term.id, error);
    for (sv_word word; (word = sv_take_token(&term.form)).length > 0;) {
        SV_TRY(sv_vocab_lookup(model->vocab, word, &term.id, error));
        SV_TRY(note_own_id(asking, term.id, error));
    }
    return SV_OK;
}

static sv_status read_unit(const sv_model *model, asking *asking, size_t index, float *vector,
                           bool *answerable, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    sv_origin origin = SV_ORIGIN_KNOWN;
    if (asking->vectors) {
        memcpy(vector, asking->vectors + index * dim, dim * sizeof *vector);
        if (!sv_floats_are_sound(vector, dim))
            return sv_fail(error, SV_ERROR_ARGUMENT, "vector %zu is not finite", index);
        SV_TRY(note_own_id(asking, SV_NO_WORD, error));
    } else if (!asking->offsets) {
        SV_TRY(note_own_id(asking, asking->ids[index], error));
        SV_TRY(sv_model_read(model, SV_MATRIX_WORDS, asking->ids[index], 1, vector, error));
    } else {
        SV_TRY(read_text(model, asking, sv_packed_at(asking->text, asking->offsets, index), vector,
                         &origin, error));
    }
    const float scale = sv_inverse_norm(&model->kernels, vector, dim);
    sv_scale(vector, scale, dim);
    *answerable &= origin != SV_ORIGIN_NOTHING && scale > 0;
    return SV_OK;
}

/* `vectors` has room for all the question's words, even where they end as one term. */
static sv_status pose(const sv_model *model, asking *asking, size_t index, size_t terms,
                      sv_question *question, float *vectors, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    const size_t earlier_ids = asking->own_count;
    *question = (sv_question){.answerable = true};
    for (size_t i = 0; i < asking->words_each; i++)
        SV_TRY(read_unit(model, asking, index * asking->words_each + i, vectors + i * dim,
                         &question->answerable, error));
    question->own_count = asking->own_count - earlier_ids;
    if (terms == asking->words_each)
        return SV_OK;
    for (size_t d = 0; d < dim; d++)
        vectors[d] = vectors[dim + d] - vectors[d] + vectors[2 * dim + d];
    sv_scale(vectors, sv_inverse_norm(&model->kernels, vectors, dim), dim);
    return SV_OK;
}

/* Only once the whole batch is posed has the array of ids stopped moving. */
static void attach_own_ids(const asking *asking, sv_question *questions, size_t count)
{
    uint32_t *ids = asking->own_ids;
    for (size_t i = 0; i < count; ids += questions[i++].own_count) {
        qsort(ids, questions[i].own_count, sizeof *ids, sv_compare_ids);
        questions[i].own_ids = ids;
    }
}

static sv_status ask(const sv_model *model, asking asking, const sv_search *search,
                     sv_match *matches, size_t capacity, sv_error *error)
{
    enum {
        BATCH_FLOATS = 1 << 17
    }; /* so that the questions stay in a core's own cache */
    sv_searcher searcher;
    SV_TRY(sv_searcher_init(&searcher, model, search, asking.count, matches, capacity, error));
    const size_t dim = sv_model_dim(model);
    const size_t terms = searcher.search.analogy == SV_ANALOGY_MUL ? asking.words_each : 1;
    const size_t batch = sv_min(asking.count, sv_round_up(BATCH_FLOATS / (terms * dim), 64));
    sv_question *questions = sv_allocate(batch, sizeof *questions);
    float *vectors = sv_allocate((batch * terms + SV_MOST_TERMS) * dim, sizeof *vectors);
    sv_status status = sv_check_memory(questions && vectors, "searching", error);
    for (size_t first = 0; status == SV_OK && first < asking.count; first += batch) {
        const size_t count = sv_min(batch, asking.count - first);
        asking.own_count = 0;
        for (size_t i = 0; status == SV_OK && i < count; i++)
            status = pose(model, &asking, first + i, terms, &questions[i],
                          vectors + i * terms * dim, error);
        if (status != SV_OK)
            break;
        attach_own_ids(&asking, questions, count);
        status = sv_searcher_run(&searcher, questions, vectors, count, terms,
                                 matches + first * searcher.search.k, error);
    }
    free(questions);
    free(vectors);
    free(asking.own_ids);
    sv_wording_release(&asking.wording);
    sv_searcher_release(&searcher);
    return status;
}

sv_status sv_model_search_words(const sv_model *model, const char *text, const size_t *offsets,
                                size_t count, const sv_search *search, sv_match *matches,
                                size_t capacity, sv_error *error)
{
    SV_TRY(sv_packed_check(text, offsets, count, error));
    return ask(model, (asking){.count = count, .words_each = 1, .text = text, .offsets = offsets},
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
    return ask(model, (asking){.count = count, .words_each = 1, .vectors = vectors}, search,
               matches, capacity, error);
}

sv_status sv_model_search_analogies(const sv_model *model, const char *text, const size_t *offsets,
                                    size_t count, const sv_search *search, sv_match *matches,
                                    size_t capacity, sv_error *error)
{
    SV_TRY(sv_packed_check_groups(text, offsets, count, SV_MOST_TERMS, error));
    return ask(
        model,
        (asking){.count = count, .words_each = SV_MOST_TERMS, .text = text, .offsets = offsets},
        search, matches, capacity, error);
}

sv_status sv_search_known_analogies(const sv_model *model, const uint32_t *ids, size_t count,
                                    const sv_search *search, sv_match *matches, sv_error *error)
{
    return ask(model, (asking){.count = count, .words_each = SV_MOST_TERMS, .ids = ids}, search,
               matches, SIZE_MAX, error);
}
