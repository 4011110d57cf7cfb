/* The kernels in plain C: the definition that every other provider is tested against. */
#include "kernels/kernels.h"

#include <math.h>
#include <string.h>

static void add_scaled(float *target, float scale, const float *source, size_t dim)
{
    for (size_t d = 0; d < dim; d++)
        target[d] += scale * source[d];
}

static float dot(const float *a, const float *b, size_t dim)
{
    float sum = 0;
    for (size_t d = 0; d < dim; d++)
        sum += a[d] * b[d];
    return sum;
}

static void sum_rows(float *sum, const sv_row *const *rows, const float *weights, size_t count,
                     size_t dim)
{
    memset(sum, 0, dim * sizeof *sum);
    for (size_t j = 0; j < count; j++)
        add_scaled(sum, weights[j], rows[j], dim);
}

static void add_to_rows(sv_row *const *rows, const float *weights, size_t count, const float *step,
                        const float *, size_t width, float *)
{
    for (size_t j = 0; j < count; j++)
        add_scaled(rows[j], weights[j], step, width);
}

static void write_row(sv_row *row, const float *values, size_t width, float *)
{
    memcpy(row, values, width * sizeof *values);
}

static void dot_rows(float *products, const float *const *rows, size_t count, const float *vector,
                     size_t dim)
{
    for (size_t j = 0; j < count; j++)
        products[j] = dot(rows[j], vector, dim);
}

static void widen_bytes(float *values, const void *codes, float scale, size_t dim)
{
    for (size_t d = 0; d < dim; d++)
        values[d] = scale * (float)((const int8_t *)codes)[d];
}

static void widen_halves(float *values, const void *codes, float scale, size_t dim)
{
    for (size_t d = 0; d < dim; d++) {
        uint16_t half = 0;
        memcpy(&half, (const char *)codes + d * sizeof half, sizeof half);
        const int exponent = half >> 10 & 31;
        const float size = exponent ? ldexpf((float)(1024 + half % 1024), exponent - 25) : 0;
        values[d] = scale * (half >> 15 ? -size : size);
    }
}

static size_t find_least(const float *values, size_t count)
{
    size_t least = 0;
    for (size_t i = 1; i < count; i++)
        least = values[i] < values[least] ? i : least;
    return least;
}

static uint64_t finish_scores(float *scores, const int32_t *sums, const sv_code_block *block,
                              const sv_code_query *query, float threshold)
{
    uint64_t marks = 0;
    for (size_t row = 0; row < SV_BLOCK_ROWS; row++) {
        scores[row] = block->scales[row] * (query->step * (float)sums[row] + query->bias) +
                      block->offsets[row];
        marks |= (uint64_t)(scores[row] > threshold) << row;
    }
    return marks;
}

static uint64_t score_bytes(float *scores, const sv_code_block *block, const sv_code_query *query,
                            float threshold)
{
    int32_t sums[SV_BLOCK_ROWS] = {};
    for (size_t d = 0; d < query->width; d += 4) {
        const uint8_t *codes = block->codes + sv_byte_code_place(0, d);
        const int8_t *weights = query->weights + d;
        for (size_t row = 0; row < SV_BLOCK_ROWS; row++, codes += 4)
            sums[row] += codes[0] * weights[0] + codes[1] * weights[1] + codes[2] * weights[2] +
                         codes[3] * weights[3];
    }
    return finish_scores(scores, sums, block, query, threshold);
}

static uint64_t score_signs(float *scores, const sv_code_block *block, const sv_code_query *query,
                            float threshold)
{
    int32_t sums[SV_BLOCK_ROWS] = {};
    for (size_t d = 0; d < query->width; d += 4) {
        const int8_t *table = query->weights + d / 4 * SV_SIGN_TABLE_SIZE;
        for (size_t row = 0; row < SV_BLOCK_ROWS; row++)
            sums[row] += table[block->codes[sv_sign_code_place(row, d)] >> d % 8 & 15];
    }
    return finish_scores(scores, sums, block, query, threshold);
}

static float *gradient_of(const sv_tile *tile, size_t i)
{
    return (float *)tile->gradient + i * tile->width;
}

static void gather_example(float *sum, const sv_tile *tile, const sv_panel *panel, size_t i)
{
    memset(sum, 0, tile->width * sizeof *sum);
    for (size_t j = 0; j < panel->count; j++)
        add_scaled(sum, panel->weights[j * tile->height + i], panel->rows[j], tile->width);
}

static void spread_example(const float *step, const sv_tile *tile, const sv_panel *panel, size_t i)
{
    for (size_t j = 0; j < panel->count; j++)
        add_scaled(panel->rows[j], panel->weights[j * tile->height + i], step, tile->width);
}

static void average(const sv_tile *tile, const sv_panel *contexts)
{
    for (size_t i = 0; i < tile->height; i++)
        gather_example(tile->hidden[i], tile, contexts, i);
}

static void scatter(const sv_tile *tile, const sv_panel *contexts)
{
    for (size_t i = 0; i < tile->height; i++)
        spread_example(gradient_of(tile, i), tile, contexts, i);
}

static void apply_baseline(const sv_tile *tile, const sv_panel *outputs, size_t i)
{
    for (size_t j = 0; j < outputs->count; j++) {
        const float taken_off =
            tile->rate * outputs->baseline * fminf(outputs->weights[j * tile->height + i], 0);
        add_scaled(gradient_of(tile, i), -taken_off, outputs->rows[j], tile->width);
        add_scaled(gradient_of(tile, i), taken_off, outputs->mean_negative, tile->width);
    }
}

static float sampled_gradient(const sv_tile *tile, const sv_panel *outputs)
{
    const sv_panel steps = {
        .rows = outputs->rows, .weights = tile->scratch, .count = outputs->count};
    float loss = 0;
    for (size_t at = 0; at < outputs->count * tile->height; at++) {
        const float weight = outputs->weights[at];
        const float score =
            dot(outputs->rows[at / tile->height], tile->hidden[at % tile->height], tile->width);
        const float miss = weight > 0 ? -score : score;
        const float size = tile->rate * fabsf(weight) / (1 + expf(-miss));
        steps.weights[at] = copysignf(size, weight);
        loss += fabsf(weight) * ((miss + fabsf(miss)) / 2 + log1pf(expf(-fabsf(miss))));
    }
    for (size_t i = 0; i < tile->height; i++)
        gather_example(gradient_of(tile, i), tile, &steps, i);
    if (outputs->mean_negative)
        for (size_t i = 0; i < tile->height; i++)
            apply_baseline(tile, outputs, i);
    for (size_t i = 0; i < tile->height; i++)
        spread_example(tile->hidden[i], tile, &steps, i);
    return loss;
}

static void square_gradient(const sv_tile *tile, float *squares)
{
    for (size_t i = 0; i < tile->height; i++)
        squares[i] = dot(gradient_of(tile, i), gradient_of(tile, i), tile->width);
}

static void softmax_columns(float *scores, size_t count, const float *scales, float *losses)
{
    for (size_t i = 0; i < SV_MOST_LANES; i++) {
        float highest = -INFINITY;
        for (size_t j = 0; j < count; j++)
            highest = fmaxf(highest, scores[j * SV_MOST_LANES + i]);
        double total = 0;
        for (size_t j = 0; j < count; j++)
            total += scores[j * SV_MOST_LANES + i] = expf(scores[j * SV_MOST_LANES + i] - highest);
        for (size_t j = 0; j < count; j++)
            scores[j * SV_MOST_LANES + i] *= scales[i] / (float)total;
        losses[i] = highest + (float)log(total);
    }
}

static void sigmoid_columns(float *scores, size_t count, const float *scales, float *losses)
{
    memset(losses, 0, SV_MOST_LANES * sizeof *losses);
    for (size_t at = 0; at < count * SV_MOST_LANES; at++) {
        losses[at % SV_MOST_LANES] += fmaxf(scores[at], 0) + log1pf(expf(-fabsf(scores[at])));
        scores[at] = scales[at % SV_MOST_LANES] / (1 + expf(-scores[at]));
    }
}

static float softmax_gradient(float *scores, size_t count, float scale)
{
    float highest = -INFINITY;
    for (size_t j = 0; j < count; j++)
        highest = fmaxf(highest, scores[j]);
    double total = 0;
    for (size_t j = 0; j < count; j++) {
        scores[j] = expf(scores[j] - highest);
        total += scores[j];
    }
    for (size_t j = 0; j < count; j++)
        scores[j] *= scale / (float)total;
    return highest + (float)log(total);
}

static void multiply(const sv_product *product)
{
    for (size_t row = 0; row < product->rows; row++) {
        for (size_t column = 0; column < product->columns; column++) {
            float *result = &product->result[row * product->result_stride + column];
            float sum = 0;
            for (size_t k = 0; k < product->depth; k++)
                sum += *sv_operand_at(&product->left, row, k) *
                       *sv_operand_at(&product->right, k, column);
            *result = product->accumulate ? *result + sum : sum;
        }
    }
}

void sv_kernels_use_reference(sv_kernels *kernels)
{
    *kernels = (sv_kernels){
        .name = "reference",
        .float_rows = {.value_size = sizeof(float),
                       .lanes = 1,
                       .tile_height = SV_QUAD,
                       .sum_rows = sum_rows,
                       .add_to_rows = add_to_rows,
                       .write_row = write_row,
                       .average = average,
                       .scatter = scatter,
                       .sampled_gradient = sampled_gradient,
                       .square_gradient = square_gradient},
        .dot_rows = dot_rows,
        .widen_bytes = widen_bytes,
        .widen_halves = widen_halves,
        .find_least = find_least,
        .score_bytes = score_bytes,
        .score_signs = score_signs,
        .softmax_gradient = softmax_gradient,
        .softmax_columns = softmax_columns,
        .sigmoid_columns = sigmoid_columns,
        .multiply = multiply,
        .multiply_padded = multiply,
    };
}
