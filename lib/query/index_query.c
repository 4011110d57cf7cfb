#include "query/index_query.h"

#include "base/error.h"

sv_status sv_index_query_init(sv_index_query *query, const sv_index *index, sv_error *error)
{
    const size_t cells = index->parts[SV_INDEX_CENTROIDS].count * SV_BLOCK_ROWS;
    float *memory = sv_allocate_aligned(index->width + 2 * cells, sizeof *memory);
    SV_TRY(sv_check_memory(memory, "searching", error));
    *query = (sv_index_query){.index = index,
                              .point = memory,
                              .scores = memory + index->width,
                              .candidates = (uint32_t *)(memory + index->width + cells)};
    return SV_OK;
}

sv_status sv_index_query_set(sv_index_query *query, const sv_kernels *kernels, const float *unit,
                             sv_error *error)
{
    const sv_index *index = query->index;
    sv_index_transform(index, unit, query->point);
    if (!sv_floats_are_sound(query->point, index->width))
        return sv_fail(error, SV_ERROR_DATA, "the model is damaged: its index is not finite");
    query->nearest_cell = sv_index_score_cells(index, kernels, query->point, query->scores);
    query->nearest_score = query->scores[query->nearest_cell];
    return SV_OK;
}

void sv_index_query_release(sv_index_query *query)
{
    /* The other arrays are in the same allocation. */
    free(query->point);
}
