/* A vector of 16-bit integers as wide as simd.h's floats, and what differs by target. */
#ifndef SV_KERNELS_SIMD_SHORTS_H
#define SV_KERNELS_SIMD_SHORTS_H

#include "kernels/simd.h"

typedef int16_t shorts __attribute__((vector_size(sizeof(floats))));
typedef uint16_t short_bits __attribute__((vector_size(sizeof(floats))));
typedef int32_t ints __attribute__((vector_size(sizeof(floats))));
typedef uint32_t quad_bits __attribute__((vector_size(sizeof(quad))));

/* x86's two widths differ only in their names. */
#if defined(__AVX512F__)
#define X86(name) _mm512_##name
typedef __m512i native;
#elif defined(__AVX2__)
#define X86(name) _mm256_##name
typedef __m256i native;
#endif

/* a * b / 2^15, to the nearest. */
INLINE shorts multiply_high(shorts a, shorts b)
{
#ifdef X86
    return (shorts)X86(mulhrs_epi16)((native)a, (native)b);
#else
    return vqrdmulhq_s16(a, b);
#endif
}

/* Adds two of the products to each lane of `sum`. */
INLINE ints multiply_widening(ints sum, shorts a, shorts b)
{
#ifdef X86
    return (ints)((bits)sum + (bits)X86(madd_epi16)((native)a, (native)b));
#else
    return vmlal_high_s16(vmlal_s16(sum, vget_low_s16(a), vget_low_s16(b)), a, b);
#endif
}

/* The sums across each of four vectors. */
INLINE quad_bits sum_each_of_ints(ints a, ints b, ints c, ints d)
{
#ifdef X86
    const native ab = X86(add_epi32)(X86(unpacklo_epi32)((native)a, (native)b),
                                     X86(unpackhi_epi32)((native)a, (native)b));
    const native cd = X86(add_epi32)(X86(unpacklo_epi32)((native)c, (native)d),
                                     X86(unpackhi_epi32)((native)c, (native)d));
    const native all = X86(add_epi32)(X86(unpacklo_epi64)(ab, cd), X86(unpackhi_epi64)(ab, cd));
#ifdef __AVX512F__
    const __m256i half =
        _mm256_add_epi32(_mm512_castsi512_si256(all), _mm512_extracti64x4_epi64(all, 1));
#else
    const __m256i half = all;
#endif
    return (quad_bits)_mm_add_epi32(_mm256_castsi256_si128(half),
                                    _mm256_extracti128_si256(half, 1));
#else
    return (quad_bits)vpaddq_s32(vpaddq_s32(a, b), vpaddq_s32(c, d));
#endif
}

INLINE shorts add_saturating(shorts a, shorts b)
{
#ifdef X86
    return (shorts)X86(adds_epi16)((native)a, (native)b);
#else
    return vqaddq_s16(a, b);
#endif
}

/* The greater of `peak` and the magnitude of `value`, both unsigned. */
INLINE shorts greater_magnitude(shorts peak, shorts value)
{
#ifdef X86
    return (shorts)X86(max_epu16)((native)peak, X86(abs_epi16)((native)value));
#else
    return (shorts)vmaxq_u16((short_bits)peak, (short_bits)vabsq_s16(value));
#endif
}

INLINE ints round_to_ints(floats value)
{
#ifdef X86
    return (ints)X86(cvtps_epi32)(value);
#else
    return vcvtnq_s32_f32(value);
#endif
}

/* The lanes of `low` and then of `high`, each saturated. */
INLINE shorts narrow(ints low, ints high)
{
#if defined(__AVX512F__)
    return (shorts)_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
                                            _mm512_packs_epi32((native)low, (native)high));
#elif defined(__AVX2__)
    return (shorts)_mm256_permute4x64_epi64(_mm256_packs_epi32((native)low, (native)high), 0xD8);
#else
    return vqmovn_high_s32(vqmovn_s32(low), high);
#endif
}

/* Half of a vector of shorts. */
INLINE ints load_widening(const int16_t *address)
{
#if defined(__AVX512F__)
    return (ints)_mm512_cvtepi16_epi32(_mm256_loadu_si256((const void *)address));
#elif defined(__AVX2__)
    return (ints)_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)address));
#else
    return vmovl_s16(vld1_s16(address));
#endif
}

/* Copies the low half of each lane over its high half. */
INLINE bits repeat_low_halves(ints value)
{
#ifdef X86
    return (bits)X86(shufflehi_epi16)(X86(shufflelo_epi16)((native)value, 0xA0), 0xA0);
#else
    return (bits)vtrn1q_s16((shorts)value, (shorts)value);
#endif
}

#endif
