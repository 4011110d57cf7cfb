/* A vector of floats as wide as the including file is compiled for, and what differs by target. */
#ifndef SV_KERNELS_SIMD_H
#define SV_KERNELS_SIMD_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#include <immintrin.h>
enum {
    LANES = 16,
    REGISTERS = 32
};
#elif defined(__AVX2__)
#include <immintrin.h>
enum {
    LANES = 8,
    REGISTERS = 16
};
#elif defined(__aarch64__)
#include <arm_neon.h>
enum {
    LANES = 4,
    REGISTERS = 32
};
#else
enum {
    LANES = 4,
    REGISTERS = 16
};
#endif

/* Block sizes reach the kernels as constants only by inlining, and only then stay in registers. */
#define INLINE [[gnu::always_inline]] static inline
#ifdef __clang__ /* Given a count, it would unroll the loop before it knew the block's size. */
#define UNROLLED _Pragma("clang loop unroll(full)")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef uint32_t bits __attribute__((vector_size(LANES * sizeof(float))));
typedef float quad __attribute__((vector_size(4 * sizeof(float))));

INLINE floats load(const float *address)
{
    floats value;
    memcpy(&value, address, sizeof value);
    return value;
}

INLINE void store(float *address, floats value)
{
    memcpy(address, &value, sizeof value);
}

INLINE floats splat(float value)
{
    return value - (floats){0};
}

/* The first `count` floats, fewer than LANES, and then `filler`. */
INLINE floats load_some(const float *address, size_t count, float filler)
{
    floats value = splat(filler);
    memcpy(&value, address, count * sizeof(float));
    return value;
}

/* Makes `count` floats up to a whole number of vectors with zeros. There must be room for LANES. */
INLINE void clear_past_end(float *array, size_t count)
{
    if (count % LANES != 0)
        store(array + count, splat(0));
}

INLINE floats load_bytes(const void *address)
{
#if defined(__AVX512F__)
    return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128(address)));
#elif defined(__AVX2__)
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64(address)));
#else
    const int8_t *bytes = address;
    return (floats){bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

/*
 * Widens half floats by moving their bits into a float's places, and then correcting the exponent's
 * bias. Denormal halves become zero.
 */
INLINE floats load_halves(const void *address)
{
    uint16_t __attribute__((vector_size(LANES * sizeof(uint16_t)))) halves;
    memcpy(&halves, address, sizeof halves);
    const bits wide = __builtin_convertvector(halves, bits);
    const bits normal = (bits)((wide & 0x7C00U) != 0);
    return (floats)((wide & 0x8000U) << 16 | ((wide & 0x7FFFU) << 13 & normal)) * 0x1p112F;
}

INLINE floats choose(bits condition, floats yes, floats no)
{
    return (floats)((condition & (bits)yes) | (~condition & (bits)no));
}

INLINE floats magnitude(floats value)
{
    return (floats)((bits)value & 0x7FFFFFFFU);
}

INLINE bits sign_of(floats value)
{
    return (bits)value & 0x80000000U;
}

INLINE floats lesser(floats a, floats b)
{
#if defined(__AVX512F__)
    return _mm512_min_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_min_ps(a, b);
#else
    return choose((bits)(a < b), a, b);
#endif
}

INLINE floats greater(floats a, floats b)
{
#if defined(__AVX512F__)
    return _mm512_max_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_max_ps(a, b);
#else
    return choose((bits)(a > b), a, b);
#endif
}

/* Exchanges each lane with the one `distance` away, which is a constant power of two. */
INLINE floats swap_lanes(floats value, size_t distance)
{
#if defined(__AVX512F__)
    return distance == 1   ? _mm512_permute_ps(value, 0xB1)
           : distance == 2 ? _mm512_permute_ps(value, 0x4E)
           : distance == 4 ? _mm512_shuffle_f32x4(value, value, 0xB1)
                           : _mm512_shuffle_f32x4(value, value, 0x4E);
#elif defined(__AVX2__)
    return distance == 1   ? _mm256_permute_ps(value, 0xB1)
           : distance == 2 ? _mm256_permute_ps(value, 0x4E)
                           : _mm256_permute2f128_ps(value, value, 1);
#else
    return distance == 1 ? (floats){value[1], value[0], value[3], value[2]}
                         : (floats){value[2], value[3], value[0], value[1]};
#endif
}

/* A bit for each lane. */
INLINE uint64_t mark_greater(floats a, floats b)
{
#if defined(__AVX512F__)
    return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
#elif defined(__AVX2__)
    return (uint64_t)_mm256_movemask_ps((floats)(a > b));
#else
    const bits marks = (bits)(a > b) & (bits){1, 2, 4, 8};
    return marks[0] | marks[1] | marks[2] | marks[3];
#endif
}

/* The sum of a vector's quads, in each of them. */
INLINE floats sum_quads(floats value)
{
    UNROLLED
    for (size_t distance = 4; distance < LANES; distance *= 2)
        value += swap_lanes(value, distance);
    return value;
}

INLINE float least_across(floats value)
{
    UNROLLED
    for (size_t distance = 1; distance < LANES; distance *= 2)
        value = lesser(value, swap_lanes(value, distance));
    return value[0];
}

/* The sums across each of four vectors. */
INLINE quad sum_each(floats a, floats b, floats c, floats d)
{
#if defined(__AVX512F__)
    const floats ab = _mm512_unpacklo_ps(a, b) + _mm512_unpackhi_ps(a, b);
    const floats cd = _mm512_unpacklo_ps(c, d) + _mm512_unpackhi_ps(c, d);
    const floats all = _mm512_shuffle_ps(ab, cd, 0x44) + _mm512_shuffle_ps(ab, cd, 0xEE);
    const __m256 half =
        _mm512_castps512_ps256(all) + (__m256)_mm512_extractf64x4_pd((__m512d)all, 1);
    return _mm256_castps256_ps128(half) + _mm256_extractf128_ps(half, 1);
#elif defined(__AVX2__)
    const floats ab = _mm256_shuffle_ps(a, b, 0x44) + _mm256_shuffle_ps(a, b, 0xEE);
    const floats cd = _mm256_shuffle_ps(c, d, 0x44) + _mm256_shuffle_ps(c, d, 0xEE);
    const floats all = _mm256_shuffle_ps(ab, cd, 0x88) + _mm256_shuffle_ps(ab, cd, 0xDD);
    return _mm256_castps256_ps128(all) + _mm256_extractf128_ps(all, 1);
#elif defined(__aarch64__)
    return vpaddq_f32(vpaddq_f32(a, b), vpaddq_f32(c, d));
#else
    return (quad){a[0], b[0], c[0], d[0]} + (quad){a[1], b[1], c[1], d[1]} +
           (quad){a[2], b[2], c[2], d[2]} + (quad){a[3], b[3], c[3], d[3]};
#endif
}

INLINE float sum_across(floats value)
{
    return sum_each(value, value, value, value)[0];
}

#endif
