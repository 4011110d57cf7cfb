#include "kernels/rotation.h"

size_t sv_rotation_rounds(size_t width)
{
    size_t rounds = 4;
    for (size_t reached = 1; reached < width; reached *= 4)
        rounds += 2;
    return rounds;
}

static void mix_halves(float *restrict mixed, const float *restrict vector, size_t half,
                       const float *signs, float factor)
{
    for (size_t i = 0; i < half; i++) {
        const float partner = signs[i] * vector[half + i];
        mixed[2 * i] = factor * (vector[i] + partner);
        mixed[2 * i + 1] = factor * (vector[i] - partner);
    }
}

void sv_rotate(float *vector, size_t width, const float *signs, float *scratch)
{
    const size_t half = width / 2;
    /* Each round multiplies lengths by the square root of two. */
    for (size_t round = 0; round < sv_rotation_rounds(width); round += 2, signs += width) {
        mix_halves(scratch, vector, half, signs, 1);
        mix_halves(vector, scratch, half, signs + half, 0.5F);
    }
}
