#include "model/sample.h"

#include "base/error.h"

#include <math.h>

static constexpr size_t DENSE_SAMPLES = 2048;
static constexpr float RANK_POWER = 0.8F; /* A higher one gains similarity, and loses analogies. */

/* Past the first words, the gap between samples doubles whenever the id does. */
static size_t gap_after(size_t id)
{
    size_t gap = 1;
    while (id >= gap * DENSE_SAMPLES)
        gap *= 2;
    return gap;
}

size_t sv_sample_next(size_t id)
{
    return id + gap_after(id);
}

float sv_sample_weight(size_t id)
{
    return (float)gap_after(id) * powf((float)id + 10, -RANK_POWER);
}

float sv_sample_total_weight(size_t word_count)
{
    double total = 0;
    for (size_t id = 0; id < word_count; id = sv_sample_next(id))
        total += sv_sample_weight(id);
    return (float)total;
}

sv_status sv_model_find_mean(const sv_model *model, sv_matrix matrix, float *mean, float *length,
                             sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    const size_t word_count = sv_vocab_size(model->vocab);
    const float total = sv_sample_total_weight(word_count);
    memset(mean, 0, dim * sizeof *mean);
    *length = 0;
    for (size_t id = 0; id < word_count; id = sv_sample_next(id)) {
        const float share = sv_sample_weight(id) / total;
        float row[SV_MOST_DIM];
        SV_TRY(sv_model_read(model, matrix, id, 1, row, error));
        sv_add_multiple(mean, share, row, dim);
        *length += share * sv_norm(&model->kernels, row, dim);
    }
    return SV_OK;
}

sv_status sv_model_looks_refined(const sv_model *model, float share, bool *is_refined,
                                 sv_error *error)
{
    *is_refined = model->options.refine == SV_REFINE_FULL;
    if (*is_refined)
        return SV_OK;
    float mean[SV_MOST_DIM];
    float length = 0;
    SV_TRY(sv_model_find_mean(model, SV_MATRIX_WORDS, mean, &length, error));
    *is_refined = sv_norm(&model->kernels, mean, sv_model_dim(model)) <= share * length;
    return SV_OK;
}
