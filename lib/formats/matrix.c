/* A model from keys and vectors that the caller has in memory. */
#include "base/error.h"
#include "formats/formats.h"

sv_status sv_bare_add_keyed(sv_bare *bare, sv_word key, const float *vector, sv_error *error)
{
    if (key.length == 0)
        return sv_fail(error, SV_ERROR_DATA, "the key is empty");
    SV_TRY(sv_bare_check_finite(key, vector, bare->heading.dim, error));
    SV_TRY(sv_bare_add(bare, key, vector, error));
    if (bare->model->dropped_rows > 0)
        return sv_fail(error, SV_ERROR_DATA, "the key %s has come before, and keys must differ",
                       sv_quote(key.bytes, key.length).text);
    return SV_OK;
}

static sv_status add_rows(sv_bare *bare, const char *text, const size_t *offsets,
                          const float *vectors, size_t count, sv_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const sv_status status = sv_bare_add_keyed(bare, sv_packed_at(text, offsets, i),
                                                   vectors + i * bare->heading.dim, error);
        if (status != SV_OK) {
            sv_error_locate(error, "row %zu", i);
            return status;
        }
    }
    return sv_bare_finish(bare, error);
}

sv_status sv_model_create_from_vectors(const char *text, const size_t *offsets,
                                       const float *vectors, size_t count, uint32_t dim,
                                       const sv_options *options, sv_model **model, sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = nullptr;
    if (count == 0 || count > SV_MOST_WORDS || dim == 0 || dim > SV_MOST_DIM)
        return sv_fail(error, SV_ERROR_ARGUMENT,
                       "a model has 1 to %d vectors of dimension 1 to %d, not %zu of dimension %u",
                       SV_MOST_WORDS, SV_MOST_DIM, count, dim);
    SV_REQUIRE(vectors, error);
    SV_TRY(sv_packed_check(text, offsets, count, error));
    SV_TRY(sv_model_create_bare(options, model, error));
    sv_bare bare = {.model = *model, .heading.dim = dim};
    const sv_status status = add_rows(&bare, text, offsets, vectors, count, error);
    return sv_model_finish_opening(status, options, model, error);
}
