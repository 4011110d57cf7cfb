#include "model/model.h"

#include "base/error.h"

sv_status sv_model_create(const sv_options *options, sv_model **model, sv_error *error)
{
    sv_kernels kernels;
    SV_TRY(sv_kernels_select(options->kernels, &kernels, error));
    *model = sv_allocate(1, sizeof **model);
    if (!*model)
        return sv_fail_memory(error, "a model");
    (*model)->options = *options;
    (*model)->kernels = kernels;
    return SV_OK;
}

void sv_model_destroy(sv_model *model)
{
    if (!model)
        return;
    sv_vocab_destroy(model->vocab);
    sv_rows_release(&model->input);
    sv_buckets_release(&model->buckets);
    sv_rows_release(&model->output);
    sv_rows_release(&model->words);
    free(model);
}

uint32_t sv_model_dim(const sv_model *model)
{
    return model ? (uint32_t)model->options.dim : 0;
}

const sv_vocab *sv_model_vocab(const sv_model *model)
{
    return model ? model->vocab : NULL;
}

const sv_options *sv_model_options(const sv_model *model)
{
    return model ? &model->options : NULL;
}

sv_status sv_model_rows(const sv_model *model, sv_matrix matrix, uint32_t first, uint32_t count,
                        float *rows, size_t capacity, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(rows, error);
    const sv_rows *const matrices[] = {&model->words, &model->input, &model->output};
    if (matrix < 0 || (size_t)matrix >= SV_COUNT_OF(matrices))
        return sv_fail(error, SV_ERROR_ARGUMENT, "there is no matrix number %d", matrix);
    if ((uint64_t)first + count > sv_vocab_size(model->vocab))
        return sv_fail(error, SV_ERROR_ARGUMENT, "%u rows from id %u go past the %u words", count,
                       first, sv_vocab_size(model->vocab));
    SV_TRY(sv_check_capacity(capacity, (size_t)count * sv_model_dim(model), error));
    return sv_rows_read(matrices[matrix], first, count, rows, error);
}
