#include "transform/encode.h"

#include "base/error.h"
#include "transform/kmeans.h"

#include <float.h>
#include <math.h>
#include <string.h>

constexpr int KMEANS_ROUNDS = 10;

static float *table_of(const sv_coder *coder, size_t part)
{
    return coder->tables + part * (coder->part_dim + 1) * SV_CENTROIDS;
}

sv_status sv_coder_init(sv_coder *coder, const sv_rows *rows, const sv_kernels *kernels,
                        sv_error *error)
{
    *coder = (sv_coder){.kernels = kernels, .part_dim = rows->part_dim};
    if (rows->storage != SV_STORAGE_PRODUCT)
        return SV_OK;
    coder->tables =
        sv_allocate_private(sv_divide_up(rows->dim, rows->part_dim) * (rows->part_dim + 1),
                            SV_CENTROIDS * sizeof(float));
    return sv_check_memory(coder->tables, "a codebook", error);
}

/*
 * Finds the centroid c nearest to p = scale * point, by minimising |c|^2 / 2 - p . c. That is a
 * weighted sum of the rows of the part's table, so one kernel call scores all the centroids.
 */
static size_t find_nearest(const sv_coder *coder, size_t part, const float *point, size_t size,
                           float scale)
{
    const float *table = table_of(coder, part);
    const sv_row *rows[SV_MOST_PART_DIM + 1];
    float weights[SV_MOST_PART_DIM + 1];
    float distances[SV_CENTROIDS];
    for (size_t d = 0; d < size; d++) {
        rows[d] = table + d * SV_CENTROIDS;
        weights[d] = -point[d] * scale;
    }
    rows[size] = table + coder->part_dim * SV_CENTROIDS;
    weights[size] = 1;
    coder->kernels->float_rows.sum_rows(distances, rows, weights, size + 1, SV_CENTROIDS);
    return coder->kernels->find_least(distances, SV_CENTROIDS);
}

typedef struct part_learner {
    const sv_coder *coder;
    size_t part;
    sv_kmeans kmeans;
} part_learner;

static void tabulate(void *context)
{
    const part_learner *self = context;
    const size_t part_dim = self->coder->part_dim;
    float *table = table_of(self->coder, self->part);
    for (size_t c = 0; c < SV_CENTROIDS; c++) {
        float square = 0;
        for (size_t d = 0; d < part_dim; d++) {
            const float value = self->kmeans.centroids[c * part_dim + d];
            table[d * SV_CENTROIDS + c] = value;
            square += value * value;
        }
        table[part_dim * SV_CENTROIDS + c] = square / 2;
    }
}

static sv_status assign_samples(void *context, uint32_t *nearest, sv_error *)
{
    const part_learner *self = context;
    const sv_kmeans *kmeans = &self->kmeans;
    for (size_t i = 0; i < kmeans->point_count; i++)
        nearest[i] = (uint32_t)find_nearest(
            self->coder, self->part, kmeans->points + i * kmeans->point_stride, kmeans->dim, 1);
    return SV_OK;
}

sv_status sv_coder_learn(const sv_coder *coder, const sv_rows *rows, size_t part,
                         const float *samples, size_t count, sv_error *error)
{
    const size_t first_dimension = part * coder->part_dim;
    part_learner self = {.coder = coder, .part = part};
    self.kmeans = (sv_kmeans){.points = samples + first_dimension,
                              .point_count = count,
                              .point_stride = rows->dim,
                              .centroids = rows->owned_codebook + first_dimension * SV_CENTROIDS,
                              .centroid_count = SV_CENTROIDS,
                              .centroid_stride = coder->part_dim,
                              .dim = sv_min(coder->part_dim, rows->dim - first_dimension),
                              .rounds = KMEANS_ROUNDS,
                              .prepare = tabulate,
                              .assign = assign_samples,
                              .context = &self};
    return sv_kmeans_run(&self.kmeans, error);
}

/*
 * Converts a value of magnitude at most 1 to half precision. The mantissa loses 13 bits, rounding
 * to nearest with ties to even, and the exponent's bias changes from 127 to 15. A value that would
 * be subnormal becomes zero.
 */
static uint16_t to_half(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint32_t rounded = ((bits & INT32_MAX) + 0x0FFFU + (bits >> 13 & 1)) >> 13;
    const uint32_t bias = (127 - 15) << 10;
    return rounded < bias + (1 << 10) ? 0 : (uint16_t)((bits >> 16 & 0x8000U) | (rounded - bias));
}

/* Returns the row's scale. */
static float encode_scalars(const sv_rows *rows, const float *values, char *codes)
{
    float largest = 0;
    for (size_t d = 0; d < rows->dim; d++)
        largest = fabsf(values[d]) > largest ? fabsf(values[d]) : largest;
    const float scale = rows->storage == SV_STORAGE_INT8 ? largest / INT8_MAX : largest;
    const float inverse = scale >= FLT_MIN ? 1 / scale : 0;
    for (size_t d = 0; d < rows->dim; d++) {
        const float value = values[d] * inverse;
        if (rows->storage == SV_STORAGE_INT8)
            ((int8_t *)codes)[d] = (int8_t)(value + copysignf(0.5F, value));
        else
            memcpy(codes + d * sizeof(uint16_t), &(uint16_t){to_half(value)}, sizeof(uint16_t));
    }
    return scale;
}

static float encode_parts(const sv_coder *coder, const sv_rows *rows, const float *values,
                          char *codes)
{
    const float norm = sv_norm(coder->kernels, values, rows->dim);
    for (size_t d = 0, part = 0; d < rows->dim; d += rows->part_dim, part++)
        ((uint8_t *)codes)[part] =
            (uint8_t)find_nearest(coder, part, values + d, sv_min(rows->part_dim, rows->dim - d),
                                  norm > 0 ? 1 / norm : 0);
    return norm;
}

void sv_encode(const sv_coder *coder, const sv_rows *rows, size_t index, const float *values)
{
    char *row = (char *)rows->owned + index * rows->stride;
    if (rows->storage == SV_STORAGE_FLOAT) {
        memcpy(row, values, rows->stride);
        return;
    }
    const float scale = rows->storage == SV_STORAGE_PRODUCT
                            ? encode_parts(coder, rows, values, row + sizeof scale)
                            : encode_scalars(rows, values, row + sizeof scale);
    memcpy(row, &scale, sizeof scale);
}

static float scale_at(const sv_rows *rows, size_t index)
{
    return sv_quantised_row_scale(rows->bytes + index * rows->stride);
}

/* The steps are even in the logarithm, and 2.7% apart. One of the 256 values is kept for zero. */
void sv_round_scales(const sv_rows *rows)
{
    const float steps_in_a_doubling = 26;
    const float lowest_step = 2 - SV_CENTROIDS;
    if (rows->storage != SV_STORAGE_PRODUCT)
        return;
    float largest = 0;
    for (size_t i = 0; i < rows->count; i++)
        largest = fmaxf(largest, scale_at(rows, i));
    if (largest == 0)
        return;
    for (size_t i = 0; i < rows->count; i++) {
        const float step = roundf(log2f(scale_at(rows, i) / largest) * steps_in_a_doubling);
        const float scale = step < lowest_step ? 0 : largest * exp2f(step / steps_in_a_doubling);
        memcpy((char *)rows->owned + i * rows->stride, &scale, sizeof scale);
    }
}
