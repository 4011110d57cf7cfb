/*
 * Writing a matrix of an .ftz. Each of our product-quantised rows has a float for its scale, where
 * fastText has a byte that picks one of 256 norms. So the rows may have only so many scales.
 */
#include "base/error.h"
#include "formats/formats.h"

typedef struct norms {
    float values[SV_CENTROIDS];
    size_t count;
} norms;

static sv_status find_row(const sv_rows *rows, uint32_t row, const char **bytes, sv_error *error)
{
    static const char ZEROS[sizeof(float) + SV_MOST_DIM];
    if (row != SV_NO_ROW && row >= rows->count)
        return sv_fail(error, SV_ERROR_DATA, "the model is damaged: a row is out of bounds");
    *bytes = row == SV_NO_ROW ? ZEROS : rows->bytes + row * rows->stride;
    return row == SV_NO_ROW ? SV_OK : sv_image_check(rows->image, *bytes, rows->stride, error);
}

static sv_status find_norm(norms *norms, const char *row, uint8_t *code, sv_error *error)
{
    float scale = 0;
    memcpy(&scale, row, sizeof scale);
    size_t place = 0;
    while (place < norms->count && norms->values[place] != scale)
        place++;
    if (place == SV_CENTROIDS)
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "an .ftz cannot hold the rows' lengths: quantise the original model again");
    norms->values[place] = scale;
    norms->count = sv_max(norms->count, place + 1);
    *code = (uint8_t)place;
    return SV_OK;
}

/* The last part may be narrower than the others, and its centroids are then packed closer. */
static sv_status write_quantiser(size_t dim, size_t part_dim, const float *codebook,
                                 sv_output *output, sv_error *error)
{
    const size_t parts = sv_divide_up(dim, part_dim);
    const size_t last_part_dim = dim - (parts - 1) * part_dim;
    const int32_t shape[] = {(int32_t)dim, (int32_t)parts, (int32_t)part_dim,
                             (int32_t)last_part_dim};
    SV_TRY(sv_output_write(output, shape, sizeof shape, error));
    for (size_t i = 0; i < parts * SV_CENTROIDS; i++) {
        const size_t size = i / SV_CENTROIDS + 1 < parts ? part_dim : last_part_dim;
        SV_TRY(sv_output_write(output, codebook + i * part_dim, size * sizeof(float), error));
    }
    return SV_OK;
}

sv_status sv_fasttext_write_quantised(const sv_rows *rows, const uint32_t *order, size_t count,
                                      sv_output *output, sv_error *error)
{
    const size_t parts = sv_divide_up(rows->dim, rows->part_dim);
    if (count * parts > INT32_MAX)
        return sv_fail(error, SV_ERROR_LIMIT,
                       "an .ftz holds at most 2 GB of codes: set option cutoff");
    const struct [[gnu::packed]] {
        uint8_t is_quantised;
        uint8_t has_norms;
        uint64_t count;
        uint64_t dim;
        int32_t code_count;
    } head = {.is_quantised = 1,
              .has_norms = 1,
              .count = count,
              .dim = rows->dim,
              .code_count = (int32_t)(count * parts)};
    SV_TRY(sv_output_write(output, &head, sizeof head, error));
    const char *row = nullptr;
    for (uint32_t i = 0; i < count; i++) {
        SV_TRY(find_row(rows, order ? order[i] : i, &row, error));
        SV_TRY(sv_output_write(output, row + sizeof(float), parts, error));
    }
    SV_TRY(sv_image_check(rows->image, rows->codebook, sv_rows_codebook_size(rows) * sizeof(float),
                          error));
    SV_TRY(write_quantiser(rows->dim, rows->part_dim, rows->codebook, output, error));

    norms norms = {};
    for (uint32_t i = 0; i < count; i++) {
        uint8_t code = 0;
        SV_TRY(find_row(rows, order ? order[i] : i, &row, error));
        SV_TRY(find_norm(&norms, row, &code, error));
        SV_TRY(sv_output_write(output, &code, 1, error));
    }
    return write_quantiser(1, 1, norms.values, output, error);
}
