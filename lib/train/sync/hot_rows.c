/* A map's `hot` is its copies, and after them the same rows as they were when they were copied. */
#include "train/sync/hot_rows.h"

#include "train/merge.h"
#include "train/tuning.h"

void sv_hot_rows_add(sv_row_map *map, const sv_parameters *table, float chunk_share,
                     sv_arena *memory)
{
    if (table->hot_end == SV_HOT_NOWHERE)
        return;
    const size_t row_size = map->stride * sizeof(float);
    const size_t most = sv_min(table->count, SV_MOST_HOT_BYTES / row_size);
    const bool from_last = table->hot_end == SV_HOT_LAST;
    uint32_t count = 0;
    while (count < most &&
           table->uses[from_last ? table->count - 1 - count : count] * chunk_share >=
               SV_HOT_USES_PER_CHUNK)
        count++;
    map->hot = sv_arena_take(memory, 2 * (size_t)count, row_size);
    map->first_hot = from_last ? (uint32_t)table->count - count : 0;
    map->hot_count = count;
}

void sv_hot_rows_copy(const sv_row_map *map, sv_row_shape shape)
{
    for (size_t i = 0; i < map->hot_count; i++) {
        float *copy = map->hot + i * shape.stride;
        sv_copy_shared_row(shape, copy, map->shared + (map->first_hot + i) * shape.stride);
        memcpy(copy + map->hot_count * shape.stride, copy, shape.width * sizeof *copy);
    }
}

void sv_hot_rows_merge(const sv_row_map *map, const sv_parameters *table, sv_row_shape shape,
                       float saturation_per_use)
{
    for (size_t i = 0; i < map->hot_count; i++) {
        const size_t row = map->first_hot + i;
        const float *now = map->hot + i * shape.stride;
        const float *base = now + map->hot_count * shape.stride;
        float change[SV_MOST_DIM];
        sv_find_change(shape, change, base, now);
        sv_merge_change(shape, change, base, map->shared + row * shape.stride,
                        saturation_per_use * table->uses[row]);
    }
}
