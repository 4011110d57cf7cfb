/* Copying a model, without the rows that nothing reads or that hold nothing. */
#include "base/error.h"
#include "base/parallel.h"
#include "model/model.h"

/*
 * Rows are compared with zero bit for bit, so that a negative zero survives copying. A quantised
 * row is always kept, and so is any row of a refined model, because the refinement shifts it.
 */
static sv_status is_worth_keeping(const sv_model *model, uint32_t row, bool *keep, sv_error *error)
{
    static const float ZEROS[SV_MOST_DIM];
    float values[SV_MOST_DIM];
    SV_TRY(sv_rows_read(&model->input, &model->kernels, row, 1, values, error));
    *keep =
        model->input.storage != SV_STORAGE_FLOAT || model->refinement.bytes ||
        memcmp((const char *)values, (const char *)ZEROS, model->input.dim * sizeof(float)) != 0;
    return SV_OK;
}

static sv_status select_rows(const sv_model *model, bool own_rows, bool *kept,
                             sv_selection *selection, sv_error *error)
{
    const size_t bucket_count = (size_t)model->options.buckets;
    for (uint32_t bucket = 0; bucket < bucket_count; bucket++) {
        uint32_t row = 0;
        SV_TRY(sv_buckets_find_within(&model->buckets, bucket, model->input.count, &row, error));
        if (row != SV_NO_ROW && !kept[row])
            SV_TRY(is_worth_keeping(model, row, &kept[row], error));
    }
    if (own_rows)
        for (uint32_t id = 0; id < sv_vocab_size(model->vocab); id++)
            kept[id] = true;
    return sv_buckets_select(&model->buckets, bucket_count, kept, model->input.count, selection,
                             error);
}

sv_status sv_model_select_rows(const sv_model *model, bool own_rows, sv_selection *selection,
                               sv_error *error)
{
    bool *kept = sv_allocate(model->input.count, sizeof *kept);
    SV_TRY(sv_check_memory(kept, "the n-grams' rows", error));
    const sv_status status = select_rows(model, own_rows, kept, selection, error);
    free(kept);
    return status;
}

static sv_status copy_input(const sv_model *model, sv_model *copy, sv_error *error)
{
    sv_selection selection = {};
    sv_status status = sv_model_select_rows(model, model->has_own_rows, &selection, error);
    copy->buckets = selection.buckets;
    if (status == SV_OK)
        status = sv_rows_copy(&model->input, selection.rows, selection.count, &copy->input, error);
    free(selection.rows);
    return status;
}

sv_status sv_model_copy_but_words(const sv_model *model, sv_model **copy, sv_error *error)
{
    SV_TRY(sv_model_create(&model->options, copy, error));
    sv_model *made = *copy;
    made->has_own_rows = model->has_own_rows;
    made->skips_missing = model->skips_missing;
    made->tokens = model->tokens;
    SV_TRY(sv_vocab_copy(model->vocab, SIZE_MAX, &made->vocab, error));
    SV_TRY(copy_input(model, made, error));
    SV_TRY(sv_rows_copy(&model->output, nullptr, model->output.count, &made->output, error));
    SV_TRY(sv_rows_copy(&model->refinement, nullptr, model->refinement.count, &made->refinement,
                        error));
    return sv_fingerprints_copy(&model->fingerprints, &made->fingerprints, error);
}

typedef struct copying {
    const sv_model *model;
    const sv_rows *rows;
} copying;

static sv_status copy_some_words(void *context, size_t first, size_t end, uint32_t, sv_error *error)
{
    const copying *self = context;
    for (size_t id = first; id < end; id++)
        SV_TRY(
            sv_model_read(self->model, SV_MATRIX_WORDS, id, 1, sv_rows_at(self->rows, id), error));
    return SV_OK;
}

sv_status sv_model_copy_words(const sv_model *model, uint32_t threads, sv_rows *rows,
                              sv_error *error)
{
    constexpr size_t words_per_task = 4096;
    const size_t count = sv_vocab_size(model->vocab);
    SV_TRY(sv_rows_allocate(rows, count, sv_model_dim(model), error));
    return sv_parallel_for(threads, count, words_per_task, copy_some_words,
                           &(copying){.model = model, .rows = rows}, error);
}
