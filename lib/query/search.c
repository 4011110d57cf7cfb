#include "query/search.h"

#include "base/error.h"
#include "query/probe.h"
#include "query/scan.h"

constexpr float DEFAULT_RECALL = 0.98F;

sv_status sv_searcher_init(sv_searcher *searcher, const sv_model *model, const sv_search *search,
                           size_t count, const sv_match *matches, size_t capacity, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(search, error);
    SV_REQUIRE_ARRAY(matches, count, error);
    const size_t words = sv_vocab_size(model->vocab);
    *searcher = (sv_searcher){.model = model};
    sv_search *given = &searcher->search;
    SV_TRY(sv_take_sized(given, sizeof *given, search, error));
    if (given->k == 0 || given->threads > SV_MOST_THREADS || given->analogy < SV_ANALOGY_ADD ||
        given->analogy > SV_ANALOGY_MUL)
        return sv_fail(error, SV_ERROR_ARGUMENT,
                       "a search needs a k above 0, at most %d threads and a known kind of analogy",
                       SV_MOST_THREADS);
    if (!(given->recall >= 0 && given->recall <= 1))
        return sv_fail(error, SV_ERROR_ARGUMENT, "a search's recall must be from 0 to 1");
    given->recall = given->recall > 0 ? given->recall : DEFAULT_RECALL;
    SV_TRY(sv_check_batch(capacity, count, given->k, error));
    given->threads = (uint32_t)sv_max(given->threads, 1);
    searcher->limit = given->limit > 0 ? sv_min(given->limit, words) : words;
    if (given->excluded_count == 0)
        return SV_OK;

    SV_REQUIRE(given->excluded, error);
    searcher->excluded = sv_allocate(sv_divide_up(words, 64), sizeof(uint64_t));
    SV_TRY(sv_check_memory(searcher->excluded, "searching", error));
    for (size_t i = 0; i < given->excluded_count; i++)
        if (given->excluded[i] < words)
            searcher->excluded[given->excluded[i] / 64] |= 1ULL << given->excluded[i] % 64;
    return SV_OK;
}

void sv_searcher_release(sv_searcher *searcher)
{
    free(searcher->excluded);
}

int sv_compare_ids(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

sv_status sv_searcher_prepare(sv_searcher *searcher, const sv_index *index, sv_error *error)
{
    const uint32_t threads = searcher->search.threads;
    searcher->index = index;
    SV_TRY(sv_model_word_rows(searcher->model, threads, &searcher->words, error));
    return index ? sv_index_verify(index, error)
                 : sv_model_sketch(searcher->model, threads, &searcher->sketch, error);
}

sv_status sv_searcher_run(sv_searcher *searcher, const sv_question *questions, size_t count,
                          sv_match *matches, sv_error *error)
{
    const sv_model *model = searcher->model;
    /* An index holds all the words, so a search limited to under 1/32 of them should scan. */
    const bool allows_few_words = 32 * searcher->limit < sv_vocab_size(model->vocab);
    if (searcher->search.approximate && !sv_index_exists(&model->index))
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "an approximate search needs an index, and this model has none");
    const bool probes = searcher->search.approximate && searcher->search.recall < 1 &&
                        questions->terms == 1 && !allows_few_words;
    SV_TRY(sv_searcher_prepare(searcher, probes ? &model->index : nullptr, error));
    return probes ? sv_probe_batch(searcher, questions, count, matches, error)
                  : sv_scan_batch(searcher, questions, count, matches, error);
}
