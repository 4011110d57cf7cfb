#include "model/sketch.h"

#include "base/error.h"
#include "base/parallel.h"

typedef struct sketching {
    const sv_sketch *sketch;
    const sv_rows *words;
    const sv_kernels *kernels;
} sketching;

static sv_status encode_words(void *context, size_t first, size_t end, uint32_t, sv_error *error)
{
    const sketching *self = context;
    const sv_sketch *sketch = self->sketch;
    const size_t dim = self->words->dim;
    float values[SV_MOST_DIM] = {};
    for (size_t id = first; id < end; id++) {
        sv_code_block *block = sv_sketch_block(sketch, id / SV_BLOCK_ROWS);
        if (id >= self->words->count) {
            /* The last block is scored whole, so its unused rows need defined codes too. */
            sv_bytes_encode_row(self->kernels, block, id % SV_BLOCK_ROWS, values, sketch->width, 0);
            sv_block_clear_row(block, id % SV_BLOCK_ROWS);
            continue;
        }
        SV_TRY(sv_rows_read_unit(self->words, self->kernels, id, values, nullptr, error));
        sv_add_multiple(values, -1, sketch->mean, dim);
        sv_bytes_encode_row(self->kernels, block, id % SV_BLOCK_ROWS, values, sketch->width,
                            sv_dot(self->kernels, sketch->mean, values, dim));
    }
    return SV_OK;
}

sv_status sv_sketch_make(sv_sketch *sketch, const sv_rows *words, const sv_kernels *kernels,
                         uint32_t threads, sv_error *error)
{
    constexpr size_t words_per_task = 64 * SV_BLOCK_ROWS;
    const size_t blocks = sv_divide_up(words->count, SV_BLOCK_ROWS);
    sketch->width = sv_round_up(words->dim, 4);
    sketch->mean = sv_allocate(words->dim, sizeof *sketch->mean);
    sketch->blocks = sv_allocate_aligned(blocks, sv_byte_block_size(sketch->width));
    SV_TRY(sv_check_memory(sketch->mean && sketch->blocks, "searching", error));
    SV_TRY(sv_rows_estimate_mean_unit(words, kernels, sketch->mean, error));
    return sv_parallel_for(threads, blocks * SV_BLOCK_ROWS, words_per_task, encode_words,
                           &(sketching){.sketch = sketch, .words = words, .kernels = kernels},
                           error);
}

void sv_sketch_release(sv_sketch *sketch)
{
    free(sketch->mean);
    free(sketch->blocks);
    *sketch = (sv_sketch){};
}

sv_sketch_query sv_sketch_encode_query(const sv_sketch *sketch, const sv_kernels *kernels,
                                       const float *unit, size_t dim, float sign, int8_t *weights)
{
    /* This is well above the rounding error of either the bound or the cosine. */
    constexpr float rounding = 2e-5F;
    float centred[SV_MOST_DIM];
    for (size_t d = 0; d < sketch->width; d++)
        centred[d] = d < dim ? sign * unit[d] - sketch->mean[d] : 0;
    sv_sketch_query query = {.codes = sv_bytes_encode_query(centred, sketch->width, weights),
                             .constant =
                                 sign * sv_dot(kernels, unit, sketch->mean, dim) + rounding};
    sv_bytes_bound_query(&query.codes, centred);
    return query;
}
