/* Composing a word's vector from its bag: its own input row and the rows of its n-grams. */
#include "base/error.h"
#include "model/model.h"

constexpr size_t MOST_ROWS = 48;

/* Adds up input rows a batch at a time, so that their fetches from memory overlap. */
typedef struct summer {
    const sv_model *model;
    float *sum;
    size_t most; /* rows in a batch */
    size_t added;
    size_t waiting;
    uint32_t rows[MOST_ROWS];
} summer;

static sv_status add_waiting(summer *summer, sv_error *error)
{
    const sv_model *model = summer->model;
    const size_t dim = sv_model_dim(model);
    float scratch[SV_SCRATCH_FLOATS];
    const sv_row *rows[MOST_ROWS + 1];
    float weights[MOST_ROWS + 1];
    size_t count = 0;
    if (summer->added > 0)
        rows[count++] = memcpy(scratch, summer->sum, dim * sizeof(float));
    for (size_t i = 0; i < summer->waiting; i++) {
        sv_view view;
        SV_TRY(sv_rows_view(&model->input, &model->kernels, summer->rows[i], 1,
                            scratch + count * dim, &view, error));
        rows[count++] = view.values;
    }
    for (size_t i = 0; i < count; i++)
        weights[i] = 1;
    model->kernels.float_rows.sum_rows(summer->sum, rows, weights, count, dim);
    summer->added += summer->waiting;
    summer->waiting = 0;
    return SV_OK;
}

static sv_status add_row(summer *summer, uint32_t row, sv_error *error)
{
    if (summer->waiting == summer->most)
        SV_TRY(add_waiting(summer, error));
    if (row < summer->model->input.count)
        sv_rows_prefetch(&summer->model->input, row);
    summer->rows[summer->waiting++] = row;
    return SV_OK;
}

sv_status sv_model_refine_ngrams(const sv_model *model, float *vectors, size_t count, size_t summed,
                                 sv_error *error)
{
    if (!model->refinement.bytes || summed == 0)
        return SV_OK;
    return sv_refinement_apply(&model->refinement, &model->kernels, vectors, count, (float)summed,
                               error);
}

sv_status sv_model_sum_bag(const sv_model *model, sv_word word, uint32_t id, float *sum,
                           float *divisor, sv_error *error)
{
    summer summer = {.model = model,
                     .sum = sum,
                     .most = sv_min(MOST_ROWS, SV_SCRATCH_FLOATS / sv_model_dim(model) - 1)};
    size_t missing = 0;
    if (id != SV_NO_WORD)
        SV_TRY(add_row(&summer, id, error));
    sv_ngrams ngrams = sv_ngrams_of(word.bytes, word.length, &model->options);
    for (size_t count = MOST_ROWS; count == MOST_ROWS;) {
        uint32_t rows[MOST_ROWS];
        for (count = 0; count < MOST_ROWS && sv_ngrams_next(&ngrams); count++)
            rows[count] = sv_ngrams_bucket(&ngrams);
        for (size_t i = 0; i < count; i++)
            SV_TRY(sv_buckets_find(&model->buckets, rows[i], &rows[i], error));
        for (size_t i = 0; i < count; i++) {
            if (rows[i] != SV_NO_ROW)
                SV_TRY(add_row(&summer, rows[i], error));
            missing += rows[i] == SV_NO_ROW;
        }
    }
    SV_TRY(add_waiting(&summer, error));
    *divisor = (float)(summer.added + (model->skips_missing ? 0 : missing));
    return sv_model_refine_ngrams(model, sum, 1, summer.added, error);
}

sv_status sv_model_compose(const sv_model *model, sv_word word, uint32_t id, float *vector,
                           sv_error *error)
{
    float divisor = 0;
    SV_TRY(sv_model_sum_bag(model, word, id, vector, &divisor, error));
    if (divisor > 1 && !sv_model_sums_bags(model))
        sv_scale(vector, 1 / divisor, sv_model_dim(model));
    return SV_OK;
}

sv_status sv_model_read_ngram_row(const sv_model *model, uint32_t row, float *values,
                                  sv_error *error)
{
    SV_TRY(sv_rows_read(&model->input, &model->kernels, row, 1, values, error));
    return sv_model_refine_ngrams(model, values, 1, 1, error);
}
