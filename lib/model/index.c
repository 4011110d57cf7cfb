#include "model/index.h"

#include "base/error.h"
#include "kernels/rotation.h"
#include "options/options.h"

#include <math.h>

sv_index sv_index_outline(size_t dim)
{
    /* With fewer bits than this, the estimates would be too rough to rule out many words. */
    constexpr size_t least_width = 64;
    return (sv_index){.dim = dim, .width = sv_max(least_width, sv_round_up(dim, 16))};
}

void sv_index_release(sv_index *index)
{
    sv_arena_release(&index->memory);
    *index = (sv_index){};
}

size_t sv_index_item_size(const sv_index *index, sv_index_part part)
{
    switch (part) {
    case SV_INDEX_ROTATION:
        return index->width / 2 * sizeof(float);
    case SV_INDEX_CENTROIDS:
        return sv_byte_block_size(index->width);
    case SV_INDEX_CELLS:
        return sizeof(sv_cell);
    case SV_INDEX_BLOCKS:
        return sv_sign_block_size(index->width) + SV_BLOCK_ROWS * sizeof(uint32_t);
    default:
        return sizeof(float);
    }
}

sv_status sv_index_allocate(sv_index *index, sv_index_part part, size_t count, sv_error *error)
{
    index->parts[part].count = count;
    index->parts[part].items =
        sv_arena_take(&index->memory, count, sv_index_item_size(index, part));
    return sv_check_memory(index->parts[part].items, "an index", error);
}

bool sv_index_parts_fit(const sv_index *index)
{
    const size_t cells = index->parts[SV_INDEX_CELLS].count;
    return cells > 0 && index->parts[SV_INDEX_MEAN].count == index->dim &&
           index->parts[SV_INDEX_ROTATION].count == sv_rotation_rounds(index->width) &&
           index->parts[SV_INDEX_CENTROIDS].count == sv_divide_up(cells, SV_BLOCK_ROWS) &&
           index->parts[SV_INDEX_BLOCKS].items && index->parts[SV_INDEX_MARGINS].count > 0;
}

sv_status sv_index_verify(const sv_index *index, sv_error *error)
{
    for (sv_index_part part = 0; part < SV_INDEX_PARTS; part++)
        if (part != SV_INDEX_BLOCKS)
            SV_TRY(sv_image_check(index->image, index->parts[part].items,
                                  index->parts[part].count * sv_index_item_size(index, part),
                                  error));
    return SV_OK;
}

void sv_index_transform(const sv_index *index, const float *unit, float *point)
{
    const float *mean = index->parts[SV_INDEX_MEAN].items;
    float scratch[SV_MOST_DIM];
    for (size_t d = 0; d < index->dim; d++)
        point[d] = unit[d] - mean[d];
    for (size_t d = index->dim; d < index->width; d++)
        point[d] = 0;
    sv_rotate(point, index->width, index->parts[SV_INDEX_ROTATION].items, scratch);
}

size_t sv_index_score_cells(const sv_index *index, const sv_kernels *kernels, const float *point,
                            float *scores)
{
    int8_t weights[SV_MOST_DIM];
    const sv_code_query query = sv_bytes_encode_query(point, index->width, weights);
    size_t nearest = 0;
    for (size_t first = 0; first < index->parts[SV_INDEX_CELLS].count; first += SV_BLOCK_ROWS) {
        const sv_code_block *block = sv_index_centroid_block(index, first);
        const float highest = first > 0 ? scores[nearest] : -INFINITY;
        const uint64_t higher = kernels->score_bytes(scores + first, block, &query, highest);
        if (higher)
            nearest = first + sv_best_marked(scores + first, higher);
    }
    return nearest;
}
