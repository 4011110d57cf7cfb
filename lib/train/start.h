/* The rows that a run starts from: random ones, or a parent model's. */
#ifndef SV_TRAIN_START_H
#define SV_TRAIN_START_H

#include "train/input/input.h"

/*
 * Allocates and fills the model's `input_count` input rows and its output rows, in the input
 * layer's shape, which for a parent must be floats. The parent, if it has a model, gains its words'
 * vectors, and then lets go of that model.
 */
sv_status sv_start_rows(sv_model *model, size_t input_count, const sv_input *input,
                        sv_parent *parent, uint32_t threads, sv_error *error);

/* Copies the floats of each n-gram row that is no word's own from the same bucket of `old`. */
sv_status sv_copy_bucket_rows(const sv_model *model, const sv_model *old, sv_error *error);

/* Rows for a task of sv_parallel_for: a huge page of them, so that one thread faults each in. */
static inline size_t sv_rows_per_task(sv_row_shape shape)
{
    return (2 << 20) / shape.stride;
}

#endif
