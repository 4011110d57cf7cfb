/*
 * Rescoring: the words that their codes could not rule out get their exact scores here, and become
 * the matches of a question.
 */
#ifndef SV_QUERY_SHORTLIST_H
#define SV_QUERY_SHORTLIST_H

#include "query/search.h"

/* A word's vector is prefetched when the word is added, and read after this many more have been. */
constexpr size_t SV_PENDING_WORDS = 8;

typedef struct sv_shortlist {
    const sv_searcher *searcher;
    const sv_question *question;
    float threshold; /* the score that a word must reach to be kept */

    /* Either the k best matches are kept in a heap, or `all` collects every match. */
    sv_match *best;
    size_t k;
    sv_buffer *all;

    sv_match pending[SV_PENDING_WORDS]; /* a ring buffer, with estimated scores */
    size_t added;
    size_t scored;
} sv_shortlist;

/* Starts a list that keeps the k best matches in `best`. */
sv_shortlist sv_shortlist_of_best(const sv_searcher *searcher, const sv_question *question,
                                  sv_match *best, size_t k);

/* The score of `candidate` is an upper bound, or in an approximate search a generous estimate. */
sv_status sv_shortlist_add(sv_shortlist *list, sv_match candidate, sv_error *error);

/* Rescores the words that are still pending. */
sv_status sv_shortlist_flush(sv_shortlist *list, sv_error *error);

#endif
