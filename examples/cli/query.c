/* The commands that answer queries from standard input. */
#include "cli.h"

#include <ctype.h>
#include <string.h>

static sv_status answer_words(session *session, batch batch)
{
    for (size_t i = 0; i < batch.count; i++) {
        float vector[MOST_DIM];
        const char *word = batch.text + batch.offsets[i];
        const size_t length = batch.offsets[i + 1] - batch.offsets[i];
        TRY(sv_model_word_vector(session->model, word, length, vector, MOST_DIM, nullptr,
                                 &session->error));
        print_word(session, word, length);
        (void)fputc(session->tabs ? '\t' : ' ', session->results);
        TRY(print_vector(session, vector, 5));
    }
    return SV_OK;
}

static sv_status answer_sentences(session *session, batch batch)
{
    for (size_t i = 0; i < batch.count; i++) {
        float vector[MOST_DIM];
        TRY(sv_model_sentence_vectors(session->model, batch.text, batch.offsets + i, 1, vector,
                                      MOST_DIM, &session->error));
        TRY(print_vector(session, vector, 5));
    }
    return SV_OK;
}

/* Says which of a query's strings is the reason that it has no answer. */
static sv_status explain(session *session, batch batch, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        float vector[MOST_DIM];
        sv_origin origin = 0;
        TRY(sv_model_word_vectors(session->model, batch.text, batch.offsets + i, 1, vector,
                                  MOST_DIM, &origin, &session->error));
        size_t length = batch.offsets[i + 1] - batch.offsets[i];
        while (length > 0 && isspace((unsigned char)batch.text[batch.offsets[i] + length - 1]))
            length--;
        if (origin == SV_ORIGIN_NOTHING)
            remark(session, "The model has nothing to go on for '%.*s'",
                   length < 100 ? (int)length : 100, batch.text + batch.offsets[i]);
    }
    return SV_OK;
}

typedef sv_status (*search_fn)(const sv_model *, const char *, const size_t *, size_t,
                               const sv_search *, sv_match *, size_t, sv_error *);

static sv_status describe_search(session *session, sv_search *search)
{
    double k = 10;
    if (session->operand_count > 1)
        TRY(parse_number(session, "K", session->operands[1], 1, &k));
    const uint32_t words = sv_vocab_size(sv_model_vocab(session->model));
    *search = (sv_search){
        .size = sizeof *search,
        .k = k < words ? (uint32_t)k : words,
        .limit = (uint32_t)session->limit,
        .threads = sv_options_threads(session->options),
        .analogy = option_is(session->options, "analogy", "mul") ? SV_ANALOGY_MUL : SV_ANALOGY_ADD,
    };
    return SV_OK;
}

/* An empty line ends each answer, so that a reader can tell where the next one starts. */
static sv_status answer_by_search(session *session, batch batch, size_t strings_each, search_fn run)
{
    sv_search search;
    sv_match *matches = nullptr;
    TRY(describe_search(session, &search));
    TRY(reserve(session, 0, batch.count * search.k, sizeof *matches, &matches));
    TRY(run(session->model, batch.text, batch.offsets, batch.count, &search, matches,
            batch.count * search.k, &session->error));
    for (size_t query = 0; query < batch.count; query++, matches += search.k) {
        if (matches[0].id == SV_NO_WORD)
            TRY(explain(session, batch, query * strings_each, strings_each));
        for (size_t i = 0; i < search.k && matches[i].id != SV_NO_WORD; i++) {
            const char *word = nullptr;
            size_t length = 0;
            TRY(sv_vocab_word(sv_model_vocab(session->model), matches[i].id, &word, &length,
                              &session->error));
            print_word(session, word, length);
            (void)fprintf(session->results, " %g\n", matches[i].score);
        }
        TRY(end_line(session));
    }
    return SV_OK;
}

static sv_status answer_neighbours(session *session, batch batch)
{
    return answer_by_search(session, batch, 1, sv_model_search_words);
}

static sv_status answer_contexts(session *session, batch batch)
{
    return answer_by_search(session, batch, 1, sv_model_predict);
}

/* fastText asks for A - B + C, which is "B is to A as C is to what?" */
static sv_status answer_analogies(session *session, batch given)
{
    char *text = nullptr;
    size_t *offsets = nullptr;
    TRY(reserve(session, 1, given.offsets[3 * given.count], 1, &text));
    TRY(reserve(session, 2, 3 * given.count + 1, sizeof *offsets, &offsets));
    offsets[0] = 0;
    for (size_t i = 0; i < 3 * given.count; i++) {
        const size_t from = i - i % 3 + (size_t[]){1, 0, 2}[i % 3];
        const size_t length = given.offsets[from + 1] - given.offsets[from];
        memcpy(text + offsets[i], given.text + given.offsets[from], length);
        offsets[i + 1] = offsets[i] + length;
    }
    return answer_by_search(session,
                            (batch){.text = text, .offsets = offsets, .count = given.count}, 3,
                            sv_model_search_analogies);
}

static sv_status answer_pairs(session *session, batch batch)
{
    for (size_t i = 0; i < batch.count; i++) {
        float cosine = 0;
        sv_origin origin = 0;
        TRY(sv_model_similarities(session->model, batch.text, batch.offsets + 2 * i, 1, &cosine, 1,
                                  &origin, &session->error));
        if (origin == SV_ORIGIN_NOTHING)
            TRY(explain(session, batch, 2 * i, 2));
        else
            (void)fprintf(session->results, "%g", cosine);
        TRY(end_line(session));
    }
    return SV_OK;
}

static sv_status serve(session *session, query_form form)
{
    if (is_dash(session->operands[0]))
        return fail(session, SV_ERROR_ARGUMENT,
                    "standard input is for the queries, so the model must be a file");
    TRY(open_model(session, session->operands[0], &session->model));
    TRY(describe_search(session, &(sv_search){}));
    return answer_input(session, form);
}

sv_status run_word_vectors(session *session)
{
    return serve(session, (query_form){.words = 1, .answer = answer_words});
}

sv_status run_sentence_vectors(session *session)
{
    return serve(session, (query_form){.answer = answer_sentences});
}

sv_status run_neighbours(session *session)
{
    return serve(session, (query_form){.words = 1,
                                       .finds_keys = true,
                                       .prompt = "Query word? ",
                                       .answer = answer_neighbours});
}

sv_status run_analogies(session *session)
{
    return serve(session, (query_form){.words = 3,
                                       .finds_keys = true,
                                       .prompt = "Query triplet (A - B + C)? ",
                                       .answer = answer_analogies});
}

sv_status run_predict_word(session *session)
{
    return serve(session, (query_form){.prompt = "Context? ", .answer = answer_contexts});
}

sv_status run_similarity(session *session)
{
    if (session->operand_count == 1)
        return serve(session, (query_form){.words = 2,
                                           .finds_keys = true,
                                           .prompt = "Two words? ",
                                           .answer = answer_pairs});
    if (session->operand_count == 2)
        return fail(session, SV_ERROR_ARGUMENT,
                    "similarity takes two words, or reads pairs from standard input");
    char *const *words = session->operands + 1;
    float cosine = 0;
    TRY(open_model(session, session->operands[0], &session->model));
    TRY(sv_model_similarity(session->model, words[0], strlen(words[0]), words[1], strlen(words[1]),
                            &cosine, &session->error));
    (void)fprintf(session->results, "%g\n", cosine);
    return SV_OK;
}
