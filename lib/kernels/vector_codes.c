/* The vector kernels that score blocks of codes. codes.h describes their layout. */
#include "base/memory.h"
#include "kernels/simd_shorts.h"
#include "kernels/vector.h"

typedef uint8_t bytes __attribute__((vector_size(sizeof(floats))));

INLINE bytes load_codes(const uint8_t *address)
{
    bytes value;
    memcpy(&value, address, sizeof value);
    return value;
}

/* Adds to each lane of `sum` the four products of unsigned codes and signed weights in it. */
INLINE ints multiply_bytes(ints sum, bytes codes, ints weights)
{
#ifdef X86
    const shorts pairs = (shorts)X86(maddubs_epi16)((native)codes, (native)weights);
    return multiply_widening(sum, pairs, (shorts){} + 1);
#else
    const shorts even = (shorts)((short_bits)weights << 8) >> 8;
    const shorts odd = (shorts)weights >> 8;
    return vpadalq_s16(sum, (shorts)((short_bits)codes & 0xFF) * even +
                                (shorts)((short_bits)codes >> 8) * odd);
#endif
}

/* Replaces each index, which is below 16, by that entry of the table. */
INLINE bytes look_up(const int8_t *table, bytes indices)
{
#if defined(__AVX512F__)
    const native tables = _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)table));
    return (bytes)_mm512_shuffle_epi8(tables, (native)indices);
#elif defined(__AVX2__)
    const native tables = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
    return (bytes)_mm256_shuffle_epi8(tables, (native)indices);
#else
    return vqtbl1q_u8(vld1q_u8((const uint8_t *)table), indices);
#endif
}

/* Turns the sums of the rows from `first` on into their scores, and marks the good ones. */
INLINE uint64_t finish_scores(float *scores, size_t first, ints sums, const sv_code_block *block,
                              sv_code_query query, float threshold)
{
    const floats products = query.step * __builtin_convertvector(sums, floats) + query.bias;
    const floats result = load(block->scales + first) * products + load(block->offsets + first);
    store(scores + first, result);
    return mark_greater(result, splat(threshold)) << first;
}

/* Hardware prefetching stops at the end of a page, and cannot guess which block comes next. */
INLINE void prefetch_upcoming(sv_code_query query, size_t offset, size_t length)
{
    for (size_t at = 0; query.upcoming && at < length; at += SV_CACHE_LINE)
        __builtin_prefetch((const char *)query.upcoming + offset + at);
}

static uint64_t score_bytes(float *scores, const sv_code_block *block, const sv_code_query *query,
                            float threshold)
{
    constexpr size_t VECTORS = SV_BLOCK_ROWS / LANES;
    const sv_code_query held = *query;
    ints sums[VECTORS] = {};
    const uint8_t *codes = block->codes;
    prefetch_upcoming(held, 0, sizeof *block);
    for (size_t d = 0; d < held.width; d += 4, codes += 4 * SV_BLOCK_ROWS) {
        prefetch_upcoming(held, (size_t)(codes - (const uint8_t *)block), 4 * SV_BLOCK_ROWS);
        int32_t four_weights = 0;
        memcpy(&four_weights, held.weights + d, sizeof four_weights);
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++)
            sums[v] = multiply_bytes(sums[v], load_codes(codes + v * sizeof(bytes)),
                                     (ints){} + four_weights);
    }
    uint64_t marks = 0;
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++)
        marks |= finish_scores(scores, v * LANES, sums[v], block, held, threshold);
    return marks;
}

/*
 * Each 16-bit lane holds the entries of two rows. Adding whole lanes sums the low row plus 256
 * times the high one, so only the high row needs a sum of its own.
 */
static uint64_t score_signs(float *scores, const sv_code_block *block, const sv_code_query *query,
                            float threshold)
{
    constexpr size_t VECTORS = SV_BLOCK_ROWS / sizeof(bytes);
    constexpr size_t QUARTER = SV_BLOCK_ROWS / 4;
    const sv_code_query held = *query;
    short_bits both[VECTORS] = {};
    short_bits high[VECTORS] = {};
    const uint8_t *codes = block->codes;
    prefetch_upcoming(held, 0, sizeof *block);
    const int8_t *tables = held.weights;
    for (size_t d = 0; d < held.width; d += 8, tables += 2 * SV_SIGN_TABLE_SIZE) {
        prefetch_upcoming(held, (size_t)(codes - (const uint8_t *)block), SV_BLOCK_ROWS);
        UNROLLED
        for (size_t v = 0; v < VECTORS; v++, codes += sizeof(bytes)) {
            const bytes eight_signs = load_codes(codes);
            const bytes entries = look_up(tables, eight_signs & 15) +
                                  look_up(tables + SV_SIGN_TABLE_SIZE, eight_signs >> 4);
            both[v] += (short_bits)entries;
            high[v] += (short_bits)entries >> 8;
        }
    }
    uint64_t marks = 0;
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        const bits low = (bits)(both[v] - (high[v] << 8));
        const bits quarters[] = {low & 0xFFFF, (bits)high[v] & 0xFFFF, low >> 16,
                                 (bits)high[v] >> 16};
        UNROLLED
        for (size_t q = 0; q < 4; q++)
            marks |= finish_scores(scores, q * QUARTER + v * LANES, (ints)quarters[q], block, held,
                                   threshold);
    }
    return marks;
}

void SV_FOR_TARGET(sv_kernels_use_codes)(sv_kernels *kernels)
{
    kernels->score_bytes = score_bytes;
    kernels->score_signs = score_signs;
}
