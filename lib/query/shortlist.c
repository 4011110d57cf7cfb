#include "query/shortlist.h"

#include "base/error.h"
#include "model/best.h"

sv_shortlist sv_shortlist_of_best(const sv_searcher *searcher, const sv_question *question,
                                  sv_match *best, size_t k)
{
    sv_best_clear(best, k);
    return (sv_shortlist){
        .searcher = searcher, .question = question, .threshold = -INFINITY, .best = best, .k = k};
}

static bool is_query_word(const sv_question *question, uint32_t id)
{
    return question->own_count > 0 &&
           bsearch(&id, question->own_ids, question->own_count, sizeof id, sv_compare_ids);
}

static sv_status rescore_next(sv_shortlist *list, sv_error *error)
{
    const sv_question *question = list->question;
    const sv_rows *words = list->searcher->words;
    const sv_kernels *kernels = &list->searcher->model->kernels;
    sv_match match = list->pending[list->scored++ % SV_PENDING_WORDS];
    if (match.score < list->threshold)
        return SV_OK;

    float scratch[SV_MOST_DIM];
    float cosines[SV_MOST_TERMS];
    sv_view vector;
    SV_TRY(sv_rows_view(words, kernels, match.id, 1, scratch, &vector, error));
    sv_cosines_with_units(kernels, vector.values, question->units, question->terms, words->dim,
                          cosines);
    match.score =
        question->terms == 1 ? cosines[0] : sv_three_cos_mul(cosines[0], cosines[1], cosines[2]);
    if (!(match.score >= list->threshold) || is_query_word(question, match.id))
        return SV_OK;
    if (list->all)
        return sv_check_memory(sv_buffer_append(list->all, &match, sizeof match), "matches", error);
    sv_best_offer(list->best, list->k, match);
    list->threshold = list->best[0].score;
    return SV_OK;
}

sv_status sv_shortlist_add(sv_shortlist *list, sv_match candidate, sv_error *error)
{
    const sv_searcher *searcher = list->searcher;
    if (candidate.score < list->threshold || candidate.id >= searcher->limit ||
        candidate.id < list->question->first_id || sv_searcher_excludes(searcher, candidate.id))
        return SV_OK;
    sv_rows_prefetch(searcher->words, candidate.id);
    if (list->added - list->scored == SV_PENDING_WORDS)
        SV_TRY(rescore_next(list, error));
    list->pending[list->added++ % SV_PENDING_WORDS] = candidate;
    return SV_OK;
}

sv_status sv_shortlist_flush(sv_shortlist *list, sv_error *error)
{
    while (list->scored < list->added)
        SV_TRY(rescore_next(list, error));
    return SV_OK;
}
