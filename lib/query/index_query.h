/* A query vector, transformed into an index's space and scored against all its centroids. */
#ifndef SV_QUERY_INDEX_QUERY_H
#define SV_QUERY_INDEX_QUERY_H

#include "model/index.h"

typedef struct sv_index_query {
    const sv_index *index;
    float *point;
    float *scores; /* of each cell's centroid; higher is nearer */
    size_t nearest_cell;
    float nearest_score;
    uint32_t *candidates; /* scratch, for a list of cells */
} sv_index_query;

/* Allocates the arrays, which can be reused for any number of vectors. */
sv_status sv_index_query_init(sv_index_query *query, const sv_index *index, sv_error *error);
void sv_index_query_release(sv_index_query *query);

sv_status sv_index_query_set(sv_index_query *query, const sv_kernels *kernels, const float *unit,
                             sv_error *error);

#endif
