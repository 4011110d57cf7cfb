/*
 * Hot-row copies. Under Hogwild, the most frequent rows would bounce between cores at every use. So
 * each thread trains a chunk on its own copies of them, and then merges those.
 */
#ifndef SV_TRAIN_SYNC_HOT_ROWS_H
#define SV_TRAIN_SYNC_HOT_ROWS_H

#include "base/arena.h"
#include "train/row_map.h"

/* Chooses the rows, if any, and gives the map room for them. Check `memory->failed` afterwards. */
void sv_hot_rows_add(sv_row_map *map, const sv_parameters *table, float chunk_share,
                     sv_arena *memory);

void sv_hot_rows_copy(const sv_row_map *map, sv_row_shape shape);

/* A row's saturation is `saturation_per_use` times its uses in an epoch. */
void sv_hot_rows_merge(const sv_row_map *map, const sv_parameters *table, sv_row_shape shape,
                       float saturation_per_use);

#endif
