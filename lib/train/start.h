/* The rows that a run starts from, unless it inherits them. */
#ifndef SV_TRAIN_START_H
#define SV_TRAIN_START_H

#include "train/input/input.h"

/* Allocates and fills `input_count` input rows and the output rows, in the input layer's shape. */
sv_status sv_start_rows(sv_model *model, size_t input_count, const sv_input *input,
                        uint32_t threads, sv_error *error);

/*
 * The rows in one task of sv_parallel_for: a huge page of them, so that two threads seldom fault in
 * the same page.
 */
static inline size_t sv_rows_per_task(sv_row_shape shape)
{
    return (2 << 20) / shape.stride;
}

#endif
