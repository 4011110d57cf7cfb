/*
 * Product quantisation cuts a row into parts, and stores for each part one byte that picks one of
 * 256 centroids. Our rows and fastText's differ only in the row's length: ours start with it as a
 * float, where fastText has a byte that picks one of 256 norms. So a matrix can be written only if
 * its rows have at most 256 distinct lengths.
 */
#include "formats/fasttext_quantised.h"

typedef struct quantiser {
    int32_t dim, parts, part_dim, last_part_dim;
} quantiser;

/* The last part may be narrower than the others, and the file then packs its centroids closer. */
static size_t centroid_dim(const quantiser *shape, size_t centroid)
{
    const bool is_in_last_part = centroid / SV_CENTROIDS + 1 == (size_t)shape->parts;
    return (size_t)(is_in_last_part ? shape->last_part_dim : shape->part_dim);
}

/* ---- Reading ---- */

sv_status sv_ftz_read_kept_buckets(sv_cursor *cursor, sv_model *model, int64_t count,
                                   sv_error *error)
{
    /*
     * The index of buckets is allocated by a number in the header, which the size of the file does
     * not bound. Without a limit, a tiny file could claim a great deal of memory.
     */
    enum {
        MOST_PRUNED_BUCKETS = 1 << 26
    };
    if (model->options.buckets > MOST_PRUNED_BUCKETS)
        return sv_fail(error, SV_ERROR_LIMIT, "byte 40: a pruned model may have at most %d buckets",
                       MOST_PRUNED_BUCKETS);
    sv_buckets *buckets = &model->buckets;
    const char *pairs = nullptr;
    uint32_t pair[2];
    SV_TRY(sv_cursor_skip(cursor, count, sizeof pair, &pairs, "the list of kept buckets", error));
    SV_TRY(sv_buckets_allocate(buckets, (size_t)model->options.buckets, error));
    for (size_t i = 0; i < (size_t)count; i++) {
        memcpy(pair, pairs + i * sizeof pair, sizeof pair);
        SV_TRY(sv_cursor_expect(cursor, pair[0] < model->options.buckets && pair[1] < count,
                                "a kept bucket", error));
        sv_buckets_mark(buckets, pair[0]);
    }
    SV_TRY(sv_buckets_rank(buckets, error));
    for (size_t i = 0; i < (size_t)count; i++) {
        memcpy(pair, pairs + i * sizeof pair, sizeof pair);
        buckets->rows[sv_buckets_place(buckets, pair[0])] = buckets->first_row + pair[1];
    }
    model->skips_missing = true;
    return SV_OK;
}

static sv_status read_quantiser(sv_cursor *cursor, size_t dim, quantiser *shape,
                                const char **centroids, sv_error *error)
{
    SV_TRY(sv_cursor_take(cursor, shape, sizeof *shape, "a quantiser", error));
    const int64_t covered = ((int64_t)shape->parts - 1) * shape->part_dim + shape->last_part_dim;
    SV_TRY(sv_cursor_expect(cursor,
                            (size_t)shape->dim == dim && shape->parts > 0 &&
                                shape->last_part_dim > 0 &&
                                shape->last_part_dim <= shape->part_dim && covered == shape->dim,
                            "a quantiser", error));
    SV_TRY(sv_cursor_skip(cursor, shape->dim, SV_CENTROIDS * sizeof(float), centroids,
                          "the centroids", error));
    return sv_cursor_expect(cursor, sv_floats_are_sound(*centroids, dim * SV_CENTROIDS),
                            "a centroid", error);
}

/* Repacks the rows, which are small, into our own product-quantised storage. */
sv_status sv_ftz_read_rows(sv_cursor *cursor, bool has_norms, sv_rows *rows, sv_error *error)
{
    int32_t code_count = 0;
    quantiser shape;
    const char *codes = nullptr;
    const char *centroids = nullptr;
    const char *norm_codes = nullptr;
    const char *norms = nullptr;
    SV_TRY(sv_cursor_take(cursor, &code_count, sizeof code_count, "a matrix", error));
    SV_TRY(sv_cursor_skip(cursor, code_count, 1, &codes, "a matrix", error));
    SV_TRY(read_quantiser(cursor, rows->dim, &shape, &centroids, error));
    const size_t parts = (size_t)shape.parts;
    SV_TRY(
        sv_cursor_expect(cursor, rows->count * parts == (size_t)code_count, "a quantiser", error));
    if (has_norms) {
        SV_TRY(sv_cursor_skip(cursor, (int64_t)rows->count, 1, &norm_codes, "the norms", error));
        SV_TRY(read_quantiser(cursor, 1, &(quantiser){0}, &norms, error));
    }
    rows->storage = SV_STORAGE_PRODUCT;
    rows->part_dim = sv_min((size_t)shape.part_dim, rows->dim);
    SV_TRY(sv_rows_allocate_packed(rows, error));
    for (size_t i = 0; i < parts * SV_CENTROIDS; i++) {
        const size_t size = centroid_dim(&shape, i) * sizeof(float);
        memcpy(rows->owned_codebook + i * rows->part_dim, centroids, size);
        centroids += size;
    }
    for (size_t i = 0; i < rows->count; i++) {
        char *row = (char *)rows->owned + i * rows->stride;
        float norm = 1;
        if (has_norms)
            memcpy(&norm, norms + (uint8_t)norm_codes[i] * sizeof norm, sizeof norm);
        memcpy(row, &norm, sizeof norm);
        memcpy(row + sizeof(float), codes + i * parts, parts);
    }
    return SV_OK;
}

/* ---- Writing ---- */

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

static sv_status write_quantiser(size_t dim, size_t part_dim, const float *codebook,
                                 sv_output *output, sv_error *error)
{
    const size_t parts = sv_divide_up(dim, part_dim);
    const quantiser shape = {
        .dim = (int32_t)dim,
        .parts = (int32_t)parts,
        .part_dim = (int32_t)part_dim,
        .last_part_dim = (int32_t)(dim - (parts - 1) * part_dim),
    };
    SV_TRY(sv_output_write(output, &shape, sizeof shape, error));
    for (size_t i = 0; i < parts * SV_CENTROIDS; i++) {
        const size_t size = centroid_dim(&shape, i);
        SV_TRY(sv_output_write(output, codebook + i * part_dim, size * sizeof(float), error));
    }
    return SV_OK;
}

sv_status sv_ftz_write_rows(const sv_rows *rows, const uint32_t *order, size_t count,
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

/*
 * Fills `order` with the row of each word and then of each bucket. A pruned model leaves out the
 * buckets that have no row, and writes each of the others with its new number.
 */
static sv_status write_pruned_buckets(const sv_model *model, uint32_t *order, size_t *count,
                                      sv_output *output, sv_error *error)
{
    const uint32_t words = sv_vocab_size(model->vocab);
    for (*count = 0; *count < words; ++*count)
        order[*count] = (uint32_t)*count;
    for (uint32_t bucket = 0; bucket < model->options.buckets; bucket++) {
        SV_TRY(sv_buckets_find(&model->buckets, bucket, &order[*count], error));
        if (model->skips_missing && order[*count] == SV_NO_ROW)
            continue;
        const uint32_t pair[] = {bucket, (uint32_t)*count - words};
        ++*count;
        if (model->skips_missing)
            SV_TRY(sv_output_write(output, pair, sizeof pair, error));
    }
    return SV_OK;
}

sv_status sv_ftz_write_input(const sv_model *model, sv_output *output, sv_error *error)
{
    size_t count = 0;
    uint32_t *order =
        sv_allocate(sv_vocab_size(model->vocab) + (size_t)model->options.buckets, sizeof *order);
    SV_TRY(sv_check_memory(order, "the list of rows", error));
    sv_status status = write_pruned_buckets(model, order, &count, output, error);
    if (status == SV_OK)
        status = sv_ftz_write_rows(&model->input, order, count, output, error);
    free(order);
    return status;
}
