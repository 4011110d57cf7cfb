/*
 * The exact search. A pass over the model's sketch gives an upper bound on each word's score, and
 * only the words whose bounds reach the threshold are rescored from their full vectors.
 */
#ifndef SV_QUERY_SCAN_H
#define SV_QUERY_SCAN_H

#include "query/shortlist.h"

/* Searches for one question, which must have a single term. */
sv_status sv_scan_one(sv_shortlist *list, sv_error *error);

/* sv_searcher_run for a searcher that has a sketch. The words are divided among threads. */
sv_status sv_scan_batch(const sv_searcher *searcher, const sv_question *questions, size_t count,
                        sv_match *matches, sv_error *error);

#endif
