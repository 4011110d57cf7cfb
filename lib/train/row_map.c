#include "train/row_map.h"

uint32_t sv_row_map_take_copy(const sv_row_map *map, uint32_t row)
{
    sv_sparse_copy *copy = map->sparse;
    const uint32_t slot =
        copy->free_count > 0 ? copy->free_slots[--copy->free_count] : ++copy->highest_slot;
    memcpy(copy->slots + slot * map->stride, map->shared + row * map->stride,
           map->stride * sizeof(float));
    return copy->slot_of_row[row] = slot;
}
