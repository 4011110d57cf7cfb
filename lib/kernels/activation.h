/* The sigmoid and the softmax on vectors, for every provider but the reference. */
#ifndef SV_KERNELS_ACTIVATION_H
#define SV_KERNELS_ACTIVATION_H

#include "kernels/kernels.h"
#include "kernels/simd.h"

#include <math.h>

/*
 * e to the power -x for x >= 0, to three parts in a million. It stops falling at x = 40, because
 * denormal numbers are slow and the floating-point mode is the host's.
 */
INLINE floats decay(floats x)
{
    const float rounder = 0x1.8p23F; /* adding this leaves the nearest integer in the low bits */
    const floats power = lesser(x, splat(40)) * -1.44269504F;
    const floats shifted = power + rounder;
    const floats f = power - (shifted - rounder);
    const floats two_to_f =
        1 +
        f * (0.693147181F +
             f * (0.240226507F + f * (0.0555041087F + f * (0.00961812911F + f * 0.00133335581F))));
    return two_to_f * (floats)(((bits)shifted + 127) << 23);
}

/* log(1 + x) on [0, 1], to within 1e-5. Only the reported loss depends on it. */
INLINE floats log_one_plus(floats x)
{
    return x * (0.99949556F +
                x * (-0.49190896F + x * (0.28947478F + x * (-0.13606275F + x * 0.03215845F))));
}

/* Turns the scores of a panel into their steps, and returns the loss. */
static inline float logistic_steps(const sv_tile *tile, const sv_panel *outputs, float *scores)
{
    const size_t count = outputs->count * tile->height;
    const float *weights = outputs->weights;
    if (count % LANES != 0) {
        store(outputs->weights + count, splat(0));
        store(scores + count, splat(0));
    }
    const floats rate = splat(tile->rate);
    floats loss = {0};
    for (size_t at = 0; at < count; at += LANES) {
        const floats weight = load(weights + at);
        const floats margin = (floats)((bits)load(scores + at) ^ sign_of(weight));
        const floats tail = decay(magnitude(margin));
        const floats wrong = choose((bits)(margin < 0), splat(1), tail) / (1 + tail);
        const floats size = rate * magnitude(weight) * wrong;
        store(scores + at, (floats)((bits)size | sign_of(weight)));
        loss += magnitude(weight) * (0.5F * (magnitude(margin) - margin) + log_one_plus(tail));
    }
    return sum_across(loss);
}

/* Replaces each score by its exponential relative to `*highest`, and returns their sum. */
static inline float exponentiate(float *scores, size_t count, float *highest)
{
    const size_t whole = count - count % LANES;
    const floats rest = load_some(scores + whole, count - whole, -INFINITY);
    floats lowest_negated = -rest;
    for (size_t at = 0; at < whole; at += LANES)
        lowest_negated = lesser(lowest_negated, -load(scores + at));
    const float top = -least_across(lowest_negated);

    floats total = decay(top - rest);
    memcpy(scores + whole, &total, (count - whole) * sizeof(float));
    for (size_t at = 0; at < whole; at += LANES) {
        const floats value = decay(top - load(scores + at));
        store(scores + at, value);
        total += value;
    }
    *highest = top;
    return sum_across(total);
}

#endif
