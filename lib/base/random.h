/*
 * Random numbers by SplitMix64. A stream is derived from a seed and a key, so any stream can be
 * made again when it is needed, and none has to be stored.
 */
#ifndef SV_BASE_RANDOM_H
#define SV_BASE_RANDOM_H

#include <stdint.h>

typedef struct sv_random {
    uint64_t state;
} sv_random;

/* SplitMix64's finaliser: a bijection under which neighbouring values look unrelated. */
static inline uint64_t sv_scramble(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9U;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBU;
    return value ^ (value >> 31);
}

static inline uint64_t sv_random_next(sv_random *random)
{
    random->state += 0x9E3779B97F4A7C15U;
    return sv_scramble(random->state);
}

static inline sv_random sv_random_stream(uint64_t seed, uint64_t key)
{
    sv_random random = {seed};
    return (sv_random){sv_scramble(sv_random_next(&random) + key)};
}

/* Maps 32 random bits to [0, bound) without dividing. */
static inline uint32_t sv_scale_bits(uint32_t bits, uint32_t bound)
{
    return (uint32_t)(((uint64_t)bits * bound) >> 32);
}

static inline uint32_t sv_random_below(sv_random *random, uint32_t bound)
{
    return sv_scale_bits((uint32_t)sv_random_next(random), bound);
}

/*
 * Stratified sampling: cuts [0, count) into `stretches` equal parts, and draws from one of them.
 * One draw from each part covers the range evenly and, unlike a fixed stride, cannot fall in step
 * with a pattern in the items.
 */
static inline uint32_t sv_random_in_stretch(sv_random *random, uint64_t stretch, uint64_t stretches,
                                            uint64_t count)
{
    const uint64_t first = stretch * count / stretches;
    const uint64_t end = (stretch + 1) * count / stretches;
    return (uint32_t)first + sv_random_below(random, (uint32_t)(end - first));
}

/* Uniform on [-1, 1]. */
static inline float sv_random_signed(sv_random *random)
{
    return (float)(int32_t)(uint32_t)sv_random_next(random) * 0x1p-31F;
}

#endif
