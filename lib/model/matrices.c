/* Reading the matrices that sv_matrix names, whether they are stored or must be computed. */
#include "base/error.h"
#include "model/model.h"

/* After refining, a word's stored row no longer adds up with its n-grams to its vector. */
static bool has_usable_own_rows(const sv_model *model)
{
    return model->has_own_rows && !model->refinement.bytes;
}

static sv_status read_word(const sv_model *model, uint32_t id, float *vector, sv_error *error)
{
    if (model->words.bytes)
        return sv_rows_read(&model->words, &model->kernels, id, 1, vector, error);
    sv_word word;
    SV_TRY(sv_vocab_at(model->vocab, id, &word, error));
    return sv_model_compose(model, word, id, vector, error);
}

/*
 * A word's own input row. If the stored one is missing or will not do, this solves for the row that
 * would give the word its vector when it is composed with the word's n-grams.
 */
static sv_status read_own_row(const sv_model *model, uint32_t id, float *row, sv_error *error)
{
    if (has_usable_own_rows(model))
        return sv_rows_read(&model->input, &model->kernels, id, 1, row, error);
    sv_word word;
    float ngrams[SV_MOST_DIM];
    float others = 0;
    SV_TRY(sv_vocab_at(model->vocab, id, &word, error));
    SV_TRY(sv_model_sum_bag(model, word, SV_NO_WORD, ngrams, &others, error));
    SV_TRY(read_word(model, id, row, error));
    const float size = sv_model_sums_bags(model) ? 1 : others + 1;
    for (size_t d = 0; d < sv_model_dim(model); d++)
        row[d] = size * row[d] - ngrams[d];
    return SV_OK;
}

static sv_status read_output(const sv_model *model, uint32_t id, float *row, sv_error *error)
{
    return sv_rows_read(&model->output, &model->kernels, id, 1, row, error);
}

static sv_status read_sum(const sv_model *model, uint32_t id, float *row, sv_error *error)
{
    float output[SV_MOST_DIM];
    SV_TRY(read_word(model, id, row, error));
    SV_TRY(read_output(model, id, output, error));
    sv_add_multiple(row, 1, output, sv_model_dim(model));
    return SV_OK;
}

constexpr size_t BUCKETS_AT_ONCE = 256;

/*
 * Buckets without a row read as zeros. The rows that do exist are first read side by side, so that
 * they can be refined in one product, and are then spread backwards to their places.
 */
static sv_status read_buckets(const sv_model *model, size_t first, size_t count, float *vectors,
                              sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    uint32_t rows[BUCKETS_AT_ONCE];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        SV_TRY(sv_buckets_find(&model->buckets, (uint32_t)(first + i), &rows[i], error));
        if (rows[i] < model->input.count)
            sv_rows_prefetch(&model->input, rows[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (rows[i] != SV_NO_ROW)
            SV_TRY(sv_rows_read(&model->input, &model->kernels, rows[i], 1, vectors + found++ * dim,
                                error));
    SV_TRY(sv_model_refine_ngrams(model, vectors, found, 1, error));
    for (size_t end = count; end > found; end--) {
        const size_t i = end - 1;
        if (rows[i] == SV_NO_ROW)
            memset(vectors + i * dim, 0, dim * sizeof *vectors);
        else
            memcpy(vectors + i * dim, vectors + --found * dim, dim * sizeof *vectors);
    }
    return SV_OK;
}

sv_status sv_model_read(const sv_model *model, sv_matrix matrix, size_t first, size_t count,
                        float *rows, sv_error *error)
{
    static sv_status (*const READERS[])(const sv_model *, uint32_t, float *, sv_error *) = {
        [SV_MATRIX_WORDS] = read_word,    [SV_MATRIX_INPUT] = read_own_row,
        [SV_MATRIX_OUTPUT] = read_output, [SV_MATRIX_SUM] = read_sum,
        [SV_MATRIX_LABELS] = read_output,
    };
    const size_t step = matrix == SV_MATRIX_BUCKETS ? BUCKETS_AT_ONCE : 1;
    for (size_t i = 0; i < count; i += step) {
        float *next = rows + i * sv_model_dim(model);
        SV_TRY(matrix == SV_MATRIX_BUCKETS
                   ? read_buckets(model, first + i, sv_min(step, count - i), next, error)
                   : READERS[matrix](model, (uint32_t)(first + i), next, error));
    }
    return SV_OK;
}

sv_status sv_model_check_matrix(const sv_model *model, sv_matrix matrix, sv_error *error)
{
    if (matrix < SV_MATRIX_WORDS || matrix > SV_MATRIX_LABELS)
        return sv_fail(error, SV_ERROR_ARGUMENT, "there is no matrix number %d", matrix);
    if (matrix == SV_MATRIX_LABELS && !sv_model_can_classify(model))
        return sv_fail(error, SV_ERROR_UNSUPPORTED, "this model has no output vectors for labels");
    if ((matrix == SV_MATRIX_OUTPUT || matrix == SV_MATRIX_SUM) && !sv_model_has_output(model))
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "this model has no output vectors for its words");
    if (matrix == SV_MATRIX_SUM && model->options.loss == SV_LOSS_TREE)
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "under loss hs, output vectors belong to no word");
    return SV_OK;
}

sv_status sv_model_rows(const sv_model *model, sv_matrix matrix, uint32_t first, uint32_t count,
                        float *rows, size_t capacity, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE_ARRAY(rows, count, error);
    SV_TRY(sv_model_check_matrix(model, matrix, error));
    const bool buckets = matrix == SV_MATRIX_BUCKETS;
    const bool labels = matrix == SV_MATRIX_LABELS;
    const uint32_t total = buckets ? (uint32_t)model->options.buckets
                                   : sv_vocab_size(labels ? model->labels : model->vocab);
    if ((uint64_t)first + count > total)
        return sv_fail(error, SV_ERROR_ARGUMENT, "%u rows from %u go past the %u %s", count, first,
                       total,
                       buckets  ? "buckets"
                       : labels ? "labels"
                                : "words");
    SV_TRY(sv_check_batch(capacity, count, sv_model_dim(model), error));
    return sv_model_read(model, matrix, first, count, rows, error);
}

sv_status sv_model_view_vectors(const sv_model *model, const float **vectors, size_t *stride,
                                sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(vectors, error);
    SV_REQUIRE(stride, error);
    const sv_rows *words = &model->words;
    if (!words->bytes || !sv_rows_lie_as_floats(words))
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "this model does not store its words' vectors as floats");
    sv_view view;
    SV_TRY(sv_rows_view(words, &model->kernels, 0, words->count, nullptr, &view, error));
    *vectors = view.values;
    *stride = view.stride;
    return SV_OK;
}
