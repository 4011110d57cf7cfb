#include "train/row_map.h"

uint32_t sv_sparse_copy_take(sv_sparse_copy *copy, sv_row *shared, size_t stride, uint32_t row)
{
    const uint32_t slot =
        copy->free_count > 0 ? copy->free_slots[--copy->free_count] : ++copy->highest_slot;
    memcpy(sv_row_at(copy->slots, slot, stride), sv_row_at(shared, row, stride), stride);
    return copy->slot_of_row[row] = slot;
}
