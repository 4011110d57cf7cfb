/* A vector provider: the softmax, and the table that its other parts are gathered into. */
#include "kernels/vector.h"

#include "kernels/activation.h"

static float softmax_gradient(float *scores, size_t count, float scale)
{
    float highest = 0;
    const float total = exponentiate(scores, count, &highest);
    const float factor = scale / total;
    for (size_t j = 0; j < count; j++)
        scores[j] *= factor;
    return highest + logf(total);
}

void SV_FOR_TARGET(sv_kernels_use)(sv_kernels *kernels)
{
    kernels->name = SV_TARGET_NAME;
    kernels->float_rows = SV_FOR_TARGET(sv_float_rows);
    kernels->fixed_rows = SV_FOR_TARGET(sv_fixed_rows);
    kernels->softmax_gradient = softmax_gradient;
    kernels->softmax_columns = softmax_columns;
    kernels->sigmoid_columns = sigmoid_columns;
    SV_FOR_TARGET(sv_kernels_use_serving)(kernels);
    SV_FOR_TARGET(sv_kernels_use_codes)(kernels);
}
