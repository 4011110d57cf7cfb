/* The matches of one question, from the words that their codes could not rule out. */
#ifndef SV_QUERY_SHORTLIST_H
#define SV_QUERY_SHORTLIST_H

#include "query/search.h"

/* A word waits behind this many others, by which time its vector has come from memory. */
constexpr size_t SV_PENDING_WORDS = 8;

typedef struct sv_shortlist {
    const sv_searcher *searcher;
    const sv_question *question;
    float threshold; /* the score that a word must reach to matter */

    /* Either the k best are kept, as a heap, or else all that reach the threshold. */
    sv_match *best;
    size_t k;
    sv_buffer *all;

    sv_match waiting[SV_PENDING_WORDS]; /* a ring, with the scores that they might reach */
    size_t added;
    size_t scored;
} sv_shortlist;

sv_shortlist sv_shortlist_of_best(const sv_searcher *searcher, const sv_question *question,
                                  sv_match *best, size_t k);

/* `candidate` has the highest score that the word is thought to be able to have. */
sv_status sv_shortlist_add(sv_shortlist *list, sv_match candidate, sv_error *error);

/* Scores the words that are still waiting. */
sv_status sv_shortlist_flush(sv_shortlist *list, sv_error *error);

#endif
