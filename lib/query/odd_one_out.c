/* The word of a list that is least like the others. */
#include "base/error.h"
#include "model/model.h"

#include <math.h>

sv_status sv_model_odd_one_out(const sv_model *model, const char *text, const size_t *offsets,
                               size_t count, size_t *odd, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(odd, error);
    SV_TRY(sv_packed_check(text, offsets, count, error));
    if (count == 0)
        return sv_fail(error, SV_ERROR_ARGUMENT, "an empty list has no odd one out");
    const size_t dim = sv_model_dim(model);
    float sum[SV_MOST_DIM] = {};
    float unit[SV_MOST_DIM];
    for (size_t i = 0; i < count; i++) {
        SV_TRY(sv_model_read_unit(model, sv_packed_at(text, offsets, i), unit, error));
        sv_add_multiple(sum, 1, unit, dim);
    }
    float least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        SV_TRY(sv_model_read_unit(model, sv_packed_at(text, offsets, i), unit, error));
        const float likeness = sv_dot(&model->kernels, unit, sum, dim);
        if (likeness < least) {
            least = likeness;
            *odd = i;
        }
    }
    return SV_OK;
}
