/*
 * The approximate search: a visit to those cells of an index that are near the query.
 *
 * A cell's gap is its centroid's squared distance from the query, less that of the nearest
 * centroid. A cell is visited if its gap is at most the reach, in a unit that grows with the
 * distance of the worst match so far. So a query
 * with close matches stops early, and one whose matches are far, or excluded, goes on.
 *
 * The reach that gives a recall depends on the data. An index therefore stores the reaches that
 * the true neighbours of some of its own words needed, and a search takes a quantile of them.
 */
#ifndef SV_QUERY_PROBE_H
#define SV_QUERY_PROBE_H

#include "query/index_query.h"
#include "query/shortlist.h"

/* The least reach at which a search from here would find a word in `cell`, if the worst match had
 * this cosine. */
float sv_probe_margin_needed(const sv_index_query *query, uint32_t cell, float worst_cosine);

/* Offers the shortlist the words that seem to matter to its question, which has one term. */
sv_status sv_probe_one(sv_shortlist *list, sv_index_query *query, sv_error *error);

/* sv_searcher_run for a searcher that has an index. Its threads share out the questions. */
sv_status sv_probe_batch(const sv_searcher *searcher, const sv_question *questions, size_t count,
                         sv_match *matches, sv_error *error);

#endif
