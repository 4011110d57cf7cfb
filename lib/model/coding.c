#include "model/coding.h"

#include "options/options.h"

#include <math.h>
#include <string.h>

/* Byte codes are unsigned, so they are shifted by this. */
constexpr int ZERO_CODE = 128;

/* A step smaller than this has an inverse that could overflow, and is too small to matter. */
constexpr float LEAST_STEP = 0x1p-60F;

void sv_block_clear_row(sv_code_block *block, size_t row)
{
    block->scales[row] = 0;
    block->offsets[row] = -INFINITY;
}

/*
 * Floats without their signs compare as their bits do. Comparing the bits as integers lets the
 * compiler vectorise the loop.
 */
static float largest_magnitude(const float *values, size_t count)
{
    int32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t bits = 0;
        memcpy(&bits, values + i, sizeof bits);
        largest = (bits & INT32_MAX) > largest ? bits & INT32_MAX : largest;
    }
    float magnitude = 0;
    memcpy(&magnitude, &largest, sizeof magnitude);
    return magnitude;
}

static float greater(float a, float b)
{
    return a > b ? a : b;
}

/*
 * Rounds to the nearest integer and adds ZERO_CODE. The sum is positive, so the cast rounds down.
 */
static uint8_t round_to_code(float value)
{
    return (uint8_t)(value + (ZERO_CODE + 0.5F));
}

/*
 * The limit on a row's length, in units of its own quantisation step. Encoding enlarges the step if
 * it must, so that one error bound serves all rows. That seldom costs precision, because a row's
 * largest value is usually over 2.5 times its root mean square.
 */
static float longest_row(size_t width)
{
    return INT8_MAX / 2.5F * sqrtf((float)width);
}

void sv_bytes_encode_row(const sv_kernels *kernels, sv_code_block *block, size_t row,
                         const float *values, size_t width, float offset)
{
    const float step_for_range = largest_magnitude(values, width) / INT8_MAX;
    const float step_for_length =
        sqrtf(sv_dot(kernels, values, values, width)) / longest_row(width);
    const float step = greater(greater(step_for_range, LEAST_STEP), step_for_length);
    const float inverse = 1 / step;
    uint8_t codes[SV_MOST_DIM];
    for (size_t d = 0; d < width; d++)
        codes[d] = round_to_code(values[d] * inverse);
    for (size_t d = 0; d < width; d += 4)
        memcpy(block->codes + sv_byte_code_place(row, d), codes + d, 4);
    block->scales[row] = step;
    block->offsets[row] = offset;
}

sv_code_query sv_bytes_encode_query(const float *values, size_t width, int8_t *weights)
{
    const float step = greater(largest_magnitude(values, width) / SV_MOST_BYTE_WEIGHT, LEAST_STEP);
    const float inverse = 1 / step;
    int32_t total = 0;
    for (size_t d = 0; d < width; d++) {
        weights[d] = (int8_t)(round_to_code(values[d] * inverse) - ZERO_CODE);
        total += weights[d];
    }
    return (sv_code_query){.weights = weights,
                           .width = width,
                           .step = step,
                           .bias = -step * (float)(ZERO_CODE * total)};
}

/*
 * With q and y for the query and a row, and q' and y' for them as rounded,
 *
 *     q . y - q' . y' = q' . (y - y') + (q - q') . y.
 *
 * Each value of y - y' is within half of the row's step, which bounds the first term. The second is
 * at most the product of its two lengths. Both are multiples of that step, as the bias is.
 */
void sv_bytes_bound_query(sv_code_query *query, const float *values)
{
    float magnitudes = 0;
    float squared_error = 0;
    for (size_t d = 0; d < query->width; d++) {
        const float rounded = query->step * (float)query->weights[d];
        magnitudes += fabsf(rounded);
        squared_error += (values[d] - rounded) * (values[d] - rounded);
    }
    query->bias += magnitudes / 2 + sqrtf(squared_error) * longest_row(query->width);
}

void sv_signs_encode_row(sv_code_block *block, size_t row, const float *values, size_t width)
{
    for (size_t d = 0; d < width; d += 8) {
        unsigned signs = 0;
        for (unsigned bit = 0; bit < 8; bit++)
            signs |= (unsigned)(values[d + bit] > 0) << bit;
        block->codes[sv_sign_code_place(row, d)] = (uint8_t)signs;
    }
}

static float sum_four_magnitudes(const float *values)
{
    return fabsf(values[0]) + fabsf(values[1]) + fabsf(values[2]) + fabsf(values[3]);
}

/*
 * Each group of four dimensions gets a lookup table with the query's dot product for each of the 16
 * patterns of four signs. The kernels need entries that are not negative, so each table is shifted
 * to start at zero, and the bias takes the shifts back out. The step is chosen so that an entry
 * fits in a signed byte, and the sum of one entry from each table fits in 16 bits.
 */
sv_code_query sv_signs_encode_query(const float *values, size_t width, int8_t *weights)
{
    static const float SIGNS[4][SV_SIGN_TABLE_SIZE] = {
        {-1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1},
        {-1, -1, 1, 1, -1, -1, 1, 1, -1, -1, 1, 1, -1, -1, 1, 1},
        {-1, -1, -1, -1, 1, 1, 1, 1, -1, -1, -1, -1, 1, 1, 1, 1},
        {-1, -1, -1, -1, -1, -1, -1, -1, 1, 1, 1, 1, 1, 1, 1, 1}};
    const size_t largest_entry = sv_min(INT8_MAX, UINT16_MAX / (width / 4));
    float widest = 0;
    for (size_t d = 0; d < width; d += 4)
        widest = greater(widest, sum_four_magnitudes(values + d));
    sv_code_query query = {.weights = weights,
                           .width = width,
                           .step = greater(2 * widest / (float)largest_entry, LEAST_STEP)};
    const float inverse = 1 / query.step;
    for (const float *four = values; four < values + width; four += 4) {
        const float shift = sum_four_magnitudes(four);
        int8_t table[SV_SIGN_TABLE_SIZE];
        for (size_t i = 0; i < SV_SIGN_TABLE_SIZE; i++) {
            const float sum = SIGNS[0][i] * four[0] + SIGNS[1][i] * four[1] +
                              SIGNS[2][i] * four[2] + SIGNS[3][i] * four[3];
            table[i] = (int8_t)((sum + shift) * inverse + 0.5F);
        }
        memcpy(weights, table, sizeof table);
        weights += sizeof table;
        query.bias -= shift;
    }
    return query;
}
