/* A map's `hot` is its copies, and after them the same rows as they were when they were copied. */
#include "train/sync/hot_rows.h"

#include "train/merge.h"
#include "train/tuning.h"

void sv_hot_rows_add(sv_row_map *map, const sv_parameters *table, float chunk_share,
                     sv_arena *memory)
{
    if (table->hot_end == SV_HOT_NOWHERE)
        return;
    const size_t row_size = map->stride;
    const size_t most = sv_min(table->count, SV_MOST_HOT_BYTES / row_size);
    const bool from_last = table->hot_end == SV_HOT_LAST;
    uint32_t count = table->is_dense ? (uint32_t)table->count : 0;
    while (count < most &&
           table->uses[from_last ? table->count - 1 - count : count] * chunk_share >=
               SV_HOT_USES_PER_CHUNK)
        count++;
    map->hot = sv_arena_take_unset(memory, 2 * (size_t)count, row_size);
    map->first_hot = from_last ? (uint32_t)table->count - count : 0;
    map->hot_count = count;
}

void sv_hot_rows_copy(const sv_row_map *map, sv_row_shape shape)
{
    for (size_t i = 0; i < map->hot_count; i++) {
        float values[SV_MOST_DIM];
        sv_row_read(shape, sv_row_at(map->shared, map->first_hot + i, shape.stride), 1, values);
        shape.rows->write_row(sv_row_at(map->hot, i, shape.stride), values, shape.width, nullptr);
        shape.rows->write_row(sv_row_at(map->hot, map->hot_count + i, shape.stride), values,
                              shape.width, nullptr);
    }
}

void sv_hot_rows_merge(const sv_row_map *map, const sv_parameters *table, sv_row_shape shape,
                       float saturation_per_use)
{
    for (size_t i = 0; i < map->hot_count; i++) {
        const size_t row = map->first_hot + i;
        const sv_row *base = sv_row_at(map->hot, map->hot_count + i, shape.stride);
        sv_row *shared = sv_row_at(map->shared, row, shape.stride);
        float change[SV_MOST_DIM];
        float moved[SV_MOST_DIM];
        sv_find_change(shape, change, base, sv_row_at(map->hot, i, shape.stride));
        sv_find_change(shape, moved, base, shared);
        const float share =
            sv_merge_share(shape, change, moved, saturation_per_use * table->uses[row]);
        shape.rows->add_to_rows(&shared, &share, 1, change, nullptr, shape.width, map->peak);
    }
}
