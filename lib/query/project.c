/* A flat map of some words, by their principal components. */
#include "base/error.h"
#include "model/model.h"
#include "transform/axes.h"

static sv_status read_centred(const sv_model *model, const char *text, const size_t *offsets,
                              size_t count, float *vectors, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    float mean[SV_MOST_DIM] = {};
    for (size_t i = 0; i < count; i++) {
        float *vector = vectors + i * dim;
        SV_TRY(sv_model_read_unit(model, sv_packed_at(text, offsets, i), vector, error));
        for (size_t d = 0; d < dim; d++)
            mean[d] += vector[d] / (float)count;
    }
    for (size_t i = 0; i < count * dim; i++)
        vectors[i] -= mean[i % dim];
    return SV_OK;
}

sv_status sv_model_project(const sv_model *model, const char *text, const size_t *offsets,
                           size_t count, float *points, size_t capacity, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE_ARRAY(points, count, error);
    SV_TRY(sv_check_batch(capacity, count, 2, error));
    SV_TRY(sv_packed_check(text, offsets, count, error));
    const size_t dim = sv_model_dim(model);
    float *axes = nullptr;
    float *vectors = sv_allocate(count, dim * sizeof *vectors);
    SV_TRY(sv_check_memory(vectors, "a map of words", error));
    sv_status status = read_centred(model, text, offsets, count, vectors, error);
    if (status == SV_OK)
        status = sv_find_axes(&model->kernels, vectors, count, dim, 2, &axes, error);
    for (size_t i = 0; status == SV_OK && i < count; i++)
        sv_project(&model->kernels, axes, 2, vectors + i * dim, dim, points + 2 * i);
    free(axes);
    free(vectors);
    return status;
}
