/*
 * The approximate search: probing the cells of an inverted file that are near the query.
 *
 * The number of cells to probe is not fixed, as Faiss's nprobe is, but adapts to each query. The
 * nearest cell is probed first. Another cell is probed if
 *
 *     (its centroid's squared distance) - (the nearest centroid's) <= margin * unit,
 *
 * where the unit grows with the distance of the worst match so far. A query with close matches
 * therefore stops early, and one whose matches are far away or excluded probes more cells. Words
 * whose estimated cosines are high enough go on a shortlist, which rescores them exactly.
 *
 * The margin that gives a certain recall depends on the data. An index therefore stores the margins
 * that were needed to find the true neighbours of a sample of its own words, and a search takes the
 * quantile that matches the recall it was asked for.
 */
#ifndef SV_QUERY_PROBE_H
#define SV_QUERY_PROBE_H

#include "query/index_query.h"
#include "query/shortlist.h"

/* The least margin at which `cell` is probed, when the worst match has this cosine. */
float sv_probe_margin_needed(const sv_index_query *query, uint32_t cell, float worst_cosine);

/* Searches for one question, which must have a single term. `query` is used as scratch. */
sv_status sv_probe_one(sv_shortlist *list, sv_index_query *query, sv_error *error);

/* sv_searcher_run for a searcher that has an index. The questions are divided among threads. */
sv_status sv_probe_batch(const sv_searcher *searcher, const sv_question *questions, size_t count,
                         sv_match *matches, sv_error *error);

#endif
