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

static void sum_rows(float *sum, const float *const *rows, const float *weights, size_t count,
                     size_t dim)
{
    for (size_t d = 0; d < dim; d++) {
        float total = 0;
        for (size_t j = 0; j < count; j++)
            total += weights[j] * rows[j][d];
        sum[d] = total;
    }
}

static void add_to_rows(float *const *rows, const float *weights, size_t count, const float *step,
                        size_t width)
{
    for (size_t j = 0; j < count; j++)
        add_scaled(rows[j], weights[j], step, width);
}

static void dot_rows(float *products, const float *const *rows, size_t count, const float *vector,
                     size_t dim)
{
    for (size_t j = 0; j < count; j++)
        products[j] = dot(rows[j], vector, dim);
}

static void dot_bytes(float *products, const int8_t *rows, size_t stride, size_t count,
                      const float *vector, size_t dim)
{
    for (size_t j = 0; j < count; j++) {
        products[j] = 0;
        for (size_t d = 0; d < dim; d++)
            products[j] += (float)rows[j * stride + d] * vector[d];
    }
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

static uint64_t mark_above(const float *values, const float *thresholds, size_t count)
{
    uint64_t marks = 0;
    for (size_t i = 0; i < count; i++)
        marks |= (uint64_t)(values[i] > thresholds[i]) << i;
    return marks;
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
        spread_example(tile->gradient + i * tile->width, tile, contexts, i);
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
        gather_example(tile->gradient + i * tile->width, tile, &steps, i);
    for (size_t i = 0; i < tile->height; i++)
        spread_example(tile->hidden[i], tile, &steps, i);
    return loss;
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

static float element(const sv_operand *matrix, size_t row, size_t column)
{
    return matrix->transposed ? matrix->values[column * matrix->stride + row]
                              : matrix->values[row * matrix->stride + column];
}

static void multiply(const sv_product *product)
{
    for (size_t row = 0; row < product->rows; row++) {
        for (size_t column = 0; column < product->columns; column++) {
            float *result = &product->result[row * product->result_stride + column];
            float sum = 0;
            for (size_t k = 0; k < product->depth; k++)
                sum += element(&product->left, row, k) * element(&product->right, k, column);
            *result = product->accumulate ? *result + sum : sum;
        }
    }
}

void sv_kernels_use_reference(sv_kernels *kernels)
{
    *kernels = (sv_kernels){
        .name = "reference",
        .lanes = 1,
        .tile_height = SV_QUAD,
        .sum_rows = sum_rows,
        .add_to_rows = add_to_rows,
        .dot_rows = dot_rows,
        .dot_bytes = dot_bytes,
        .widen_bytes = widen_bytes,
        .widen_halves = widen_halves,
        .find_least = find_least,
        .mark_above = mark_above,
        .average = average,
        .scatter = scatter,
        .sampled_gradient = sampled_gradient,
        .softmax_gradient = softmax_gradient,
        .multiply = multiply,
        .multiply_padded = multiply,
    };
}
