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

#include "query/shortlist.h"

/* A unit vector as an index sees it. */
typedef struct sv_position {
    const sv_index *index;
    float *point;
    float *scores; /* of the centroids */
    size_t nearest_cell;
    float nearest_score;
    uint32_t *candidates; /* scratch, for a list of cells */
} sv_position;

/* Makes room, which lasts for any number of vectors. Free `point` afterwards. */
sv_status sv_position_init(sv_position *position, const sv_index *index, sv_error *error);

sv_status sv_position_find(sv_position *position, const sv_kernels *kernels, const float *unit,
                           sv_error *error);

/* The least reach at which a search from here would find a word in `cell`, if the worst match had
 * this cosine. */
float sv_position_reach(const sv_position *position, uint32_t cell, float worst_cosine);

/* Offers the shortlist the words that seem to matter to its question, which has one term. */
sv_status sv_probe_one(sv_shortlist *list, sv_position *position, sv_error *error);

/* sv_searcher_run for a searcher that has an index. Its threads share out the questions. */
sv_status sv_probe_batch(const sv_searcher *searcher, const sv_question *questions, size_t count,
                         sv_match *matches, sv_error *error);

#endif
