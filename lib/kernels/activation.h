/* The sigmoid and the softmax on vectors, for every provider but the reference. */
#ifndef SV_KERNELS_ACTIVATION_H
#define SV_KERNELS_ACTIVATION_H

#include "kernels/kernels.h"
#include "kernels/simd.h"

#include <math.h>

/*
 * 2 to a power, to three parts in a million. The power is split into the nearest integer n and a
 * remainder f in [-0.5, 0.5]. A polynomial gives 2^f, and n is added to the bits of its exponent.
 * The polynomial is evaluated in two independent halves, because latency limits the speed here.
 *
 * The power is clamped to [-60, 60], because denormal numbers are slow and the library may not
 * change the host's floating-point mode.
 */
INLINE floats two_to_the(floats power)
{
    const float rounder = 0x1.8p23F; /* adding this leaves the nearest integer in the low bits */
    const floats bounded = greater(lesser(power, splat(60)), splat(-60));
    const floats shifted = bounded + rounder;
    const floats f = bounded - (shifted - rounder);
    const floats square = f * f;
    const floats two_to_f = (1 + f * 0.693124185F) +
                            square * (0.240240988F + f * 0.0559065012F + square * 0.00958287123F);
    return (floats)((bits)two_to_f + ((bits)shifted << 23));
}

#define LOG2_E 1.44269504F

/* e to the power -x */
INLINE floats exp_of_minus(floats x)
{
    return two_to_the(x * -LOG2_E);
}

/* -log(1 - x) on [0, 0.5], to within 1e-5. Only the reported loss depends on it. */
INLINE floats minus_log_of_one_minus(floats x)
{
    return x * (1.00078676F +
                x * (0.479661222F + x * (0.500494856F + x * (-0.320139343F + x * 0.968830431F))));
}

/*
 * The logistic loss's steps for a vector of scores, at a learning rate of 1. The true score is
 * `score` times `unit`. Adds the weighted losses to `loss`.
 *
 * With m the true score times its weight's sign, the chance of the wrong choice is p = 1 / (1 +
 * e^m), and the step is weight * p. The loss is -log(1 - p). For m < 0 that is taken as -log(p) -
 * m, so that the polynomial's argument stays within [0, 0.5].
 */
INLINE floats logistic_step(floats score, float unit, floats weight, floats *loss)
{
    const floats margin = (floats)((bits)score ^ sign_of(weight));
    const floats wrong = 1 / (1 + two_to_the(margin * (unit * LOG2_E)));
    *loss += magnitude(weight) *
             (minus_log_of_one_minus(lesser(wrong, 1 - wrong)) - unit * lesser(splat(0), margin));
    return weight * wrong;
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

    floats total = exp_of_minus(top - rest);
    memcpy(scores + whole, &total, (count - whole) * sizeof(float));
    for (size_t at = 0; at < whole; at += LANES) {
        const floats value = exp_of_minus(top - load(scores + at));
        store(scores + at, value);
        total += value;
    }
    *highest = top;
    return sum_across(total);
}

static inline void softmax_columns(float *scores, size_t count, const float *scales, float *losses)
{
    const size_t end = count * SV_MOST_LANES;
    for (size_t i = 0; i < SV_MOST_LANES; i += LANES) {
        floats highest = load(scores + i);
        for (size_t at = i; at < end; at += SV_MOST_LANES)
            highest = greater(highest, load(scores + at));
        floats total = {};
        for (size_t at = i; at < end; at += SV_MOST_LANES) {
            const floats value = exp_of_minus(highest - load(scores + at));
            store(scores + at, value);
            total += value;
        }
        const floats factor = load(scales + i) / total;
        for (size_t at = i; at < end; at += SV_MOST_LANES)
            store(scores + at, load(scores + at) * factor);
        for (size_t lane = 0; lane < LANES; lane++)
            losses[i + lane] = highest[lane] + logf(total[lane]);
    }
}

/* Each score is taken as a negative's, whose step is minus its sigmoid. */
static inline void sigmoid_columns(float *scores, size_t count, const float *scales, float *losses)
{
    for (size_t i = 0; i < SV_MOST_LANES; i += LANES) {
        const floats scale = -load(scales + i);
        floats loss = {};
        for (size_t at = i; at < count * SV_MOST_LANES; at += SV_MOST_LANES)
            store(scores + at, scale * logistic_step(load(scores + at), 1, splat(-1), &loss));
        store(losses + i, loss);
    }
}

#endif
