/*
 * Where one worker finds the rows of one table. This is all that the input layer and the losses
 * know of synchronising: a row that they are given may be shared, or may be the worker's own copy.
 */
#ifndef SV_TRAIN_ROW_MAP_H
#define SV_TRAIN_ROW_MAP_H

#include "train/parameters.h"

#include <string.h>

/* A worker's private copies of just those rows that it has used since they were last merged. */
typedef struct sv_sparse_copy {
    uint32_t *slot_of_row; /* 0 for a row that it does not hold */
    sv_row *slots;         /* one more than the rows, of which only the lowest are ever touched */
    uint32_t *free_slots;  /* a stack */
    uint32_t free_count;
    uint32_t highest_slot;
} sv_sparse_copy;

typedef struct sv_row_map {
    sv_row *shared;
    size_t stride;
    float *peak; /* the worker's own for these rows, or NULL outside training */

    sv_row *hot; /* Under Hogwild, copies of `hot_count` rows from `first_hot`. */
    uint32_t first_hot;
    uint32_t hot_count;

    sv_sparse_copy *sparse; /* Under local SGD among threads. `shared` is then only read. */
} sv_row_map;

static inline sv_row_map sv_row_map_direct(sv_row *rows, sv_row_shape shape)
{
    return (sv_row_map){.shared = rows, .stride = shape.stride};
}

/* Copies a row that the copy does not hold, and returns its slot. */
uint32_t sv_sparse_copy_take(sv_sparse_copy *copy, sv_row *shared, size_t stride, uint32_t row);

static inline sv_row *sv_row_map_find(const sv_row_map *map, uint32_t row)
{
    if (__builtin_expect(map->sparse != nullptr, 0)) {
        uint32_t slot = map->sparse->slot_of_row[row];
        if (slot == 0)
            slot = sv_sparse_copy_take(map->sparse, map->shared, map->stride, row);
        return sv_row_at(map->sparse->slots, slot, map->stride);
    }
    if (map->hot_count == 0)
        return sv_row_at(map->shared, row, map->stride);
    /* Whether a row is hot cannot be predicted, so this takes no branch. */
    sv_row *const starts[] = {map->shared, map->hot};
    const uint32_t is_hot = row - map->first_hot < map->hot_count;
    return sv_row_at(starts[is_hot], row - is_hot * map->first_hot, map->stride);
}

/* Where the row's value is now, for prefetching. Unlike sv_row_map_find, it copies nothing. */
static inline sv_row *sv_row_map_peek(const sv_row_map *map, uint32_t row)
{
    if (map->sparse && map->sparse->slot_of_row[row] == 0)
        return sv_row_at(map->shared, row, map->stride);
    return sv_row_map_find(map, row);
}

#endif
