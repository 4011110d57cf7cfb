/* The exact search: a pass over the model's sketch, whose scores are never too low. */
#ifndef SV_QUERY_SCAN_H
#define SV_QUERY_SCAN_H

#include "query/shortlist.h"

/* Offers the shortlist every word that could matter to its question, which has one term. */
sv_status sv_scan_one(sv_shortlist *list, sv_error *error);

/* sv_searcher_run for a searcher that has a sketch. Its threads share out the words. */
sv_status sv_scan_batch(const sv_searcher *searcher, const sv_question *questions, size_t count,
                        sv_match *matches, sv_error *error);

#endif
