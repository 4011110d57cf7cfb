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

sv_status explain(session *session, batch batch, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        float vector[MOST_DIM];
        sv_origin origin = 0;
        TRY(sv_model_word_vectors(session->model, batch.text, batch.offsets + i, 1, vector,
                                  MOST_DIM, &origin, &session->error));
        size_t length = batch.offsets[i + 1] - batch.offsets[i];
        while (length > 0 && isspace((unsigned char)batch.text[batch.offsets[i] + length - 1]))
            length--;
        bool is_zero = true;
        for (size_t d = 0; d < sv_model_dim(session->model); d++)
            is_zero &= vector[d] == 0;
        if (origin == SV_ORIGIN_NOTHING || is_zero)
            remark(session, "The model has nothing to go on for '%.*s'",
                   length < 100 ? (int)length : 100, batch.text + batch.offsets[i]);
    }
    return SV_OK;
}

typedef sv_status (*search_fn)(const sv_model *, const char *, const size_t *, size_t,
                               const sv_search *, sv_match *, size_t, sv_error *);

sv_status prepare_search(session *session, size_t count, sv_search *search, sv_match **matches)
{
    const int k_operand = session->command->least_operands;
    double k = 10;
    if (session->operand_count > k_operand)
        TRY(parse_number(session, "K", session->operands[k_operand], 1, &k));
    if (session->recall > 0 && !session->is_approximate)
        return fail(session, SV_ERROR_OPTION, "-recall needs -approximate");
    sv_model_info info = {.size = sizeof info};
    TRY(sv_model_describe(session->model, &info, &session->error));
    if (session->is_approximate && info.index_cells == 0)
        return fail(session, SV_ERROR_UNSUPPORTED,
                    "-approximate needs an index; 'subvec index' adds one");
    const uint32_t words = sv_vocab_size(sv_model_vocab(session->model));
    *search = (sv_search){
        .size = sizeof *search,
        .k = k < words ? (uint32_t)k : words,
        .limit = (uint32_t)session->limit,
        .threads = sv_options_threads(session->options),
        .analogy = option_is(session->options, "analogy", "mul") ? SV_ANALOGY_MUL : SV_ANALOGY_ADD,
        .approximate = session->is_approximate,
        .recall = (float)session->recall,
    };
    return reserve(session, 0, count * search->k, sizeof **matches, matches);
}

sv_status print_ranking(session *session, const sv_match *matches, size_t k)
{
    for (size_t i = 0; i < k && matches[i].id != SV_NO_WORD; i++) {
        TRY(print_entry(session, sv_model_vocab(session->model), matches[i].id));
        (void)fprintf(session->results, " %g\n", matches[i].score);
    }
    return end_line(session);
}

static sv_status answer_by_search(session *session, batch batch, size_t strings_each, search_fn run)
{
    sv_search search;
    sv_match *matches = nullptr;
    TRY(prepare_search(session, batch.count, &search, &matches));
    TRY(run(session->model, batch.text, batch.offsets, batch.count, &search, matches,
            batch.count * search.k, &session->error));
    for (size_t query = 0; query < batch.count; query++, matches += search.k) {
        if (matches[0].id == SV_NO_WORD)
            TRY(explain(session, batch, query * strings_each, strings_each));
        TRY(print_ranking(session, matches, search.k));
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

sv_status open_served_model(session *session, const char *path, sv_model **model)
{
    if (is_dash(path))
        return fail(session, SV_ERROR_ARGUMENT,
                    "standard input is for the queries, so the model must be a file");
    return open_model(session, path, model);
}

sv_status serve(session *session, query_form form)
{
    TRY(open_served_model(session, session->operands[0], &session->model));
    /* A bad K or flag should be refused before anything is typed. */
    TRY(prepare_search(session, 0, &(sv_search){}, &(sv_match *){}));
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
