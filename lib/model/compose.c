/* A word's vector from its bag of rows, and the matrices that follow from that. */
#include "base/error.h"
#include "model/model.h"

enum {
    MOST_ROWS = 48
};

/* Adds up input rows a batch at a time, so that their fetches from memory overlap. */
typedef struct summer {
    const sv_model *model;
    float *sum;
    size_t most;
    size_t added;
    size_t waiting;
    uint32_t rows[MOST_ROWS];
} summer;

static sv_status add_waiting(summer *summer, sv_error *error)
{
    const sv_model *model = summer->model;
    const size_t dim = sv_model_dim(model);
    float scratch[SV_SCRATCH_FLOATS];
    const sv_row *rows[MOST_ROWS + 1];
    float weights[MOST_ROWS + 1];
    size_t count = 0;
    if (summer->added > 0)
        rows[count++] = memcpy(scratch, summer->sum, dim * sizeof(float));
    for (size_t i = 0; i < summer->waiting; i++) {
        sv_view view;
        SV_TRY(sv_rows_view(&model->input, &model->kernels, summer->rows[i], 1,
                            scratch + count * dim, &view, error));
        rows[count++] = view.values;
    }
    for (size_t i = 0; i < count; i++)
        weights[i] = 1;
    model->kernels.float_rows.sum_rows(summer->sum, rows, weights, count, dim);
    summer->added += summer->waiting;
    summer->waiting = 0;
    return SV_OK;
}

static sv_status add_row(summer *summer, uint32_t row, sv_error *error)
{
    if (summer->waiting == summer->most)
        SV_TRY(add_waiting(summer, error));
    if (row < summer->model->input.count)
        sv_rows_prefetch(&summer->model->input, row);
    summer->rows[summer->waiting++] = row;
    return SV_OK;
}

/* Each of the `count` vectors is the sum of `summed` n-grams' rows. */
static sv_status refine_ngrams(const sv_model *model, float *vectors, size_t count, size_t summed,
                               sv_error *error)
{
    if (!model->refinement.bytes || summed == 0)
        return SV_OK;
    return sv_refinement_apply(&model->refinement, &model->kernels, vectors, count, (float)summed,
                               error);
}

/* A refined word's vector does not follow from its stored row, so it is stored too. */
static bool serves_own_rows(const sv_model *model)
{
    return model->has_own_rows && !model->refinement.bytes;
}

/* Gives the sum of a bag, and the number that it is to be divided by. */
static sv_status sum_bag(const sv_model *model, sv_word word, uint32_t id, float *sum,
                         float *divisor, sv_error *error)
{
    summer summer = {.model = model,
                     .sum = sum,
                     .most = sv_min(MOST_ROWS, SV_SCRATCH_FLOATS / sv_model_dim(model) - 1)};
    size_t missing = 0;
    if (id != SV_NO_WORD)
        SV_TRY(add_row(&summer, id, error));
    sv_ngrams ngrams = sv_ngrams_of(word.bytes, word.length, &model->options);
    for (size_t count = MOST_ROWS; count == MOST_ROWS;) {
        uint32_t rows[MOST_ROWS];
        for (count = 0; count < MOST_ROWS && sv_ngrams_next(&ngrams); count++)
            rows[count] = sv_ngrams_bucket(&ngrams);
        for (size_t i = 0; i < count; i++)
            SV_TRY(sv_buckets_find(&model->buckets, rows[i], &rows[i], error));
        for (size_t i = 0; i < count; i++) {
            if (rows[i] != SV_NO_ROW)
                SV_TRY(add_row(&summer, rows[i], error));
            missing += rows[i] == SV_NO_ROW;
        }
    }
    SV_TRY(add_waiting(&summer, error));
    *divisor = (float)(summer.added + (model->skips_missing ? 0 : missing));
    return refine_ngrams(model, sum, 1, summer.added, error);
}

sv_status sv_model_compose(const sv_model *model, sv_word word, uint32_t id, float *vector,
                           sv_error *error)
{
    float divisor = 0;
    SV_TRY(sum_bag(model, word, id, vector, &divisor, error));
    if (divisor > 1 && !sv_model_sums_bags(model))
        sv_scale(vector, 1 / divisor, sv_model_dim(model));
    return SV_OK;
}

static sv_status read_word(const sv_model *model, uint32_t id, float *vector, sv_error *error)
{
    if (model->words.bytes)
        return sv_rows_read(&model->words, &model->kernels, id, 1, vector, error);
    sv_word word;
    SV_TRY(sv_vocab_at(model->vocab, id, &word, error));
    return sv_model_compose(model, word, id, vector, error);
}

/* Unless the stored row is served, this is the one that would give the word its vector. */
static sv_status read_own_row(const sv_model *model, uint32_t id, float *row, sv_error *error)
{
    if (serves_own_rows(model))
        return sv_rows_read(&model->input, &model->kernels, id, 1, row, error);
    sv_word word;
    float ngrams[SV_MOST_DIM];
    float others = 0;
    SV_TRY(sv_vocab_at(model->vocab, id, &word, error));
    SV_TRY(sum_bag(model, word, SV_NO_WORD, ngrams, &others, error));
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

sv_status sv_model_read_ngram_row(const sv_model *model, uint32_t row, float *values,
                                  sv_error *error)
{
    SV_TRY(sv_rows_read(&model->input, &model->kernels, row, 1, values, error));
    return refine_ngrams(model, values, 1, 1, error);
}

enum {
    BUCKETS_AT_ONCE = 256
};

/* The rows that exist lie side by side while they are refined, and then move to their places. */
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
    SV_TRY(refine_ngrams(model, vectors, found, 1, error));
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

sv_status sv_model_ngram_bucket(const sv_model *model, const char *ngram, size_t length,
                                uint32_t *bucket, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(ngram, error);
    SV_REQUIRE(bucket, error);
    if (model->options.buckets == 0)
        return sv_fail(error, SV_ERROR_UNSUPPORTED, "this model has no buckets for n-grams");
    *bucket = sv_fnv_hash((sv_word){ngram, length}) % (uint32_t)model->options.buckets;
    return SV_OK;
}

static sv_status visit_word(const sv_model *model, sv_word word, sv_buffer *wrapped,
                            sv_ngram_fn visit, void *user, sv_error *error)
{
    if (!sv_buffer_append(wrapped, "<", 1) || !sv_buffer_append(wrapped, word.bytes, word.length) ||
        !sv_buffer_append(wrapped, ">", 1))
        return sv_fail_memory(error, "a word");
    float row[SV_MOST_DIM];
    for (sv_ngrams ngrams = sv_ngrams_of(word.bytes, word.length, &model->options);
         sv_ngrams_next(&ngrams);) {
        const uint32_t bucket = sv_ngrams_bucket(&ngrams);
        SV_TRY(read_buckets(model, bucket, 1, row, error));
        const int32_t result =
            visit(user, wrapped->bytes + ngrams.start, ngrams.end - ngrams.start, bucket, row);
        if (result != 0)
            return sv_fail(error, SV_ERROR_CALLBACK, "the n-gram callback returned %d", result);
    }
    return SV_OK;
}

sv_status sv_model_visit_ngrams(const sv_model *model, const char *word, size_t length,
                                sv_ngram_fn visit, void *user, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(word, error);
    SV_REQUIRE(visit, error);
    sv_wording wording = {};
    sv_buffer wrapped = {};
    sv_term term;
    sv_status status =
        sv_wording_of_word(&wording, model->vocab, (sv_word){word, length}, &term, error);
    if (status == SV_OK)
        status = visit_word(model, term.form, &wrapped, visit, user, error);
    sv_wording_release(&wording);
    free(wrapped.bytes);
    return status;
}
