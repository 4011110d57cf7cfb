#include "train/sync/copies.h"

#include "base/error.h"
#include "train/merge.h"
#include "train/tuning.h"

enum {
    ROWS_AT_A_TIME = 64, /* that one thread merges */
    LOOK_AHEAD = 6,
    MOST_PREFETCHED_COPIES = 2
};

static sv_row_map make_sparse_copy(sv_copies *copies, const sv_parameters *table)
{
    sv_arena *memory = &copies->memory;
    sv_row_map map = sv_row_map_direct(table->rows, copies->setup->shape);
    map.sparse = sv_arena_take(memory, 1, sizeof *map.sparse);
    if (map.sparse)
        *map.sparse = (sv_sparse_copy){
            .slot_of_row = sv_arena_take(memory, table->count, sizeof(uint32_t)),
            .slots = sv_arena_take_unset(memory, 1 + table->count, map.stride),
            .free_slots = sv_arena_take_unset(memory, table->count, sizeof(uint32_t)),
        };
    return map;
}

static sv_row_map make_copy(sv_copies *copies, const sv_parameters *table, uint32_t number)
{
    const sv_row_shape shape = copies->setup->shape;
    /* An empty table needs no copy, and the first copy can use the trainer's own cache. */
    if (table->count == 0 || (table->is_cache && number == 0))
        return sv_row_map_direct(table->rows, shape);
    /* A rank's one copy must be whole: its threads could not copy rows without locks. */
    if (!table->is_cache && !table->is_dense && copies->setup->plan.copies > SV_MOST_WHOLE_COPIES)
        return make_sparse_copy(copies, table);
    sv_row *rows = sv_arena_take_unset(&copies->memory, table->count, shape.stride);
    if (rows)
        memcpy(rows, table->rows, table->count * shape.stride);
    return sv_row_map_direct(rows, shape);
}

sv_status sv_copies_init(sv_copies *copies, const sv_sync_setup *setup, sv_error *error)
{
    sv_arena *memory = &copies->memory;
    copies->setup = setup;
    copies->maps = sv_arena_take(memory, setup->plan.copies, sizeof *copies->maps);
    for (uint32_t copy = 0; !memory->failed && copy < setup->plan.copies; copy++)
        for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++)
            copies->maps[copy][id] = make_copy(copies, &setup->tables[id], copy);
    if (setup->comm) {
        copies->sums =
            sv_arena_take(memory, SV_ROWS_FOR_A_RANK, setup->shape.width * sizeof(float));
        copies->has_sum = sv_arena_take(memory, SV_ROWS_FOR_A_RANK, sizeof *copies->has_sum);
    }
    sv_cadence_init(&copies->cadence, setup, memory);
    return sv_check_memory(!memory->failed, "the copies of the parameters", error);
}

void sv_copies_release(sv_copies *copies)
{
    sv_arena_release(&copies->memory);
    free(copies->message.bytes);
}

static sv_row *agreed_row(const sv_copies *copies, sv_due_row due)
{
    return sv_row_at(copies->setup->tables[due.table].rows, due.row, copies->setup->shape.stride);
}

/* NULL if a sparse copy does not hold the row. */
static sv_row *copied_row(const sv_copies *copies, uint32_t copy, sv_due_row due)
{
    const sv_row_map *map = &copies->maps[copy][due.table];
    return map->sparse && map->sparse->slot_of_row[due.row] == 0 ? nullptr
                                                                 : sv_row_map_find(map, due.row);
}

static void prefetch_row(const sv_row *row, size_t size)
{
    for (size_t at = 0; at < size; at += SV_CACHE_LINE)
        __builtin_prefetch((const char *)row + at);
}

void sv_copies_prefetch(const sv_copies *copies, sv_due_row due)
{
    const size_t size = sv_row_size(copies->setup->shape);
    bool is_held = false;
    for (uint32_t copy = 0; copy < sv_min(copies->setup->plan.copies, MOST_PREFETCHED_COPIES);
         copy++) {
        const sv_row *row = copied_row(copies, copy, due);
        if (row)
            prefetch_row(row, size);
        is_held |= row != nullptr;
    }
    if (is_held)
        prefetch_row(agreed_row(copies, due), size);
}

void sv_fold_change(sv_row_shape shape, float *sum, bool is_first, const float *change,
                    float saturation)
{
    if (is_first)
        memcpy(sum, change, shape.width * sizeof *sum);
    else
        sv_add_scaled(shape, sum, sv_merge_share(shape, change, sum, saturation), change);
}

bool sv_copies_fold(const sv_copies *copies, sv_due_row due, float saturation_per_use, float *sum)
{
    const sv_row_shape shape = copies->setup->shape;
    const sv_row *agreed = agreed_row(copies, due);
    bool is_first = true;
    for (uint32_t copy = 0; copy < copies->setup->plan.copies; copy++) {
        const sv_row *now = copied_row(copies, copy, due);
        if (!now || memcmp(now, agreed, sv_row_size(shape)) == 0)
            continue;
        float change[SV_MOST_DIM];
        sv_find_change(shape, change, agreed, now);
        sv_fold_change(shape, sum, is_first, change, saturation_per_use * due.uses);
        is_first = false;
    }
    return !is_first;
}

void sv_copies_apply(const sv_copies *copies, sv_due_row due, const float *sum, sv_peaks *peaks)
{
    const sv_row_shape shape = copies->setup->shape;
    sv_row *agreed = agreed_row(copies, due);
    shape.rows->add_to_rows(&agreed, &(float){1}, 1, sum, nullptr, shape.width,
                            &peaks->of[copies->setup->tables[due.table].kind]);
    if (copies->maps[0][due.table].sparse)
        return;
    for (uint32_t copy = 0; copy < copies->setup->plan.copies; copy++)
        memcpy(copied_row(copies, copy, due), agreed, sv_row_size(shape));
}

void sv_copies_merge_share(const sv_copies *copies, sv_merge merge, uint32_t thread)
{
    const size_t stride = (size_t)copies->setup->plan.threads * ROWS_AT_A_TIME;
    for (size_t first = (size_t)thread * ROWS_AT_A_TIME; first < merge.count; first += stride) {
        const size_t end = sv_min(first + ROWS_AT_A_TIME, merge.count);
        for (size_t i = first; i < end; i++) {
            float sum[SV_MOST_DIM];
            const size_t ahead =
                i + LOOK_AHEAD < end ? i + LOOK_AHEAD : i + LOOK_AHEAD + stride - ROWS_AT_A_TIME;
            if (ahead < merge.count)
                sv_copies_prefetch(copies, merge.rows[ahead]);
            if (sv_copies_fold(copies, merge.rows[i], merge.saturation_per_use, sum))
                sv_copies_apply(copies, merge.rows[i], sum, merge.peaks);
        }
    }
}

void sv_copies_drop(const sv_copies *copies, sv_merge merge, uint32_t copy)
{
    const sv_row_map *maps = copies->maps[copy];
    for (size_t i = 0; i < merge.count; i++) {
        const sv_due_row due = merge.rows[i];
        sv_sparse_copy *sparse = maps[due.table].sparse;
        if (!sparse || sparse->slot_of_row[due.row] == 0)
            continue;
        sparse->free_slots[sparse->free_count++] = sparse->slot_of_row[due.row];
        sparse->slot_of_row[due.row] = 0;
    }
}
