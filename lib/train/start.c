#include "train/start.h"

#include "base/error.h"
#include "base/parallel.h"
#include "train/tuning.h"

#include <math.h>

typedef struct start {
    const sv_model *model;
    const sv_input *input;
} start;

/*
 * The rows that n-grams have to themselves start at zero, so that an unseen word gets no noise from
 * them. A bucket that only one word uses has no such row, and shares that word's random one.
 */
static sv_status start_afresh(void *context, size_t first, size_t end, uint32_t, sv_error *)
{
    const start *self = context;
    const sv_model *model = self->model;
    const sv_row_shape shape = self->input->shape;
    const sv_row_kind kind = self->input->has_bags ? SV_BAG_ROWS : SV_INPUTS;
    const float spread = SV_INITIAL_SPREAD / sqrtf((float)shape.dim) / shape.units.of[kind];
    float values[SV_MOST_DIM];
    memset(values, 0, shape.width * sizeof *values);
    for (size_t row = first; row < end; row++) {
        sv_row *input = memset(sv_row_at(model->input.owned, row, shape.stride), 0, shape.stride);
        if (row >= sv_vocab_size(model->vocab))
            continue;
        sv_random random = sv_random_stream(~(uint64_t)model->options.seed, row);
        for (size_t d = 0; d < shape.dim; d++)
            values[d] = sv_random_signed(&random) * spread;
        shape.rows->write_row(input, values, shape.width, nullptr);
    }
    return SV_OK;
}

static sv_status clear_outputs(void *context, size_t first, size_t end, uint32_t, sv_error *)
{
    const start *self = context;
    const size_t stride = self->input->shape.stride;
    memset(sv_row_at(self->model->output.owned, first, stride), 0, (end - first) * stride);
    return SV_OK;
}

sv_status sv_start_rows(sv_model *model, size_t input_count, const sv_input *input,
                        uint32_t threads, sv_error *error)
{
    start start = {.model = model, .input = input};
    model->has_own_rows = true;
    SV_TRY(sv_rows_allocate(&model->input, input_count, sv_model_dim(model), error));
    SV_TRY(sv_rows_allocate(&model->output, sv_vocab_size(sv_model_targets(model)),
                            sv_model_dim(model), error));
    SV_TRY(sv_parallel_for(threads, model->output.count, sv_rows_per_task(input->shape),
                           clear_outputs, &start, error));
    return sv_parallel_for(threads, input_count, sv_rows_per_task(input->shape), start_afresh,
                           &start, error);
}
