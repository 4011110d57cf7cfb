/*
 * What the formats that hold only words and vectors (word2vec's and GloVe's) have in common: the
 * heading line, collecting the rows that are read, and formatting those that are written.
 */
#include "base/error.h"
#include "base/number.h"
#include "formats/formats.h"
#include "formats/row_writer.h"

#include <inttypes.h>
#include <stdio.h>

sv_status sv_bare_check_finite(sv_word word, const float *vector, size_t dim, sv_error *error)
{
    if (sv_floats_are_finite(vector, dim))
        return SV_OK;
    return sv_fail(error, SV_ERROR_DATA, "the vector of %s is not finite",
                   sv_quote(word.bytes, word.length).text);
}

/* ---- Reading ---- */

static bool parse_count(sv_word token, uint64_t *count)
{
    *count = 0;
    for (size_t i = 0; i < token.length; i++) {
        if (token.bytes[i] < '0' || token.bytes[i] > '9')
            return false;
        *count = sv_min(*count * 10 + (uint64_t)(token.bytes[i] - '0'), UINT64_MAX / 16);
    }
    return token.length > 0;
}

sv_status sv_bare_read_heading(sv_word head, sv_heading *heading, sv_error *error)
{
    const size_t blank = strspn(head.bytes, " \t\r\n");
    const size_t end = blank + strcspn(head.bytes + blank, "\r\n");
    sv_word line = {head.bytes, end};
    uint64_t rows = 0;
    uint64_t dim = 0;
    *heading = (sv_heading){};
    if (!parse_count(sv_take_token(&line), &rows) || !parse_count(sv_take_token(&line), &dim) ||
        sv_take_token(&line).length > 0)
        return SV_OK;
    if (dim < 1 || dim > SV_MOST_DIM || rows > SV_MOST_WORDS)
        return sv_fail(error, SV_ERROR_LIMIT,
                       "line 1: the header promises %" PRIu64 " rows of dimension %" PRIu64
                       ", and the limits are %d and 1 to %d",
                       rows, dim, SV_MOST_WORDS, SV_MOST_DIM);
    *heading = (sv_heading){.length = end, .rows = rows, .dim = dim};
    return SV_OK;
}

sv_status sv_bare_add(sv_bare *bare, sv_word word, const float *vector, sv_error *error)
{
    sv_model *model = bare->model;
    sv_rows *rows = &model->input;
    const size_t row_size = bare->heading.dim * sizeof *vector;
    if (bare->heading.length > 0 && bare->rows == bare->heading.rows)
        return sv_fail(error, SV_ERROR_DATA,
                       "the header promises %" PRIu64 " rows, and the file has more", bare->rows);
    if (!model->vocab)
        SV_TRY(sv_vocab_create_empty(&model->vocab, error));
    bare->rows++;
    if (word.length > 0)
        SV_TRY(sv_vocab_add(model->vocab, word, 0, error));
    if (sv_vocab_size(model->vocab) == rows->count) {
        model->dropped_rows++;
        return SV_OK;
    }
    SV_TRY(sv_check_memory(sv_reserve(&rows->owned, &bare->capacity, rows->count + 1, row_size),
                           "the vectors", error));
    memcpy((char *)rows->owned + rows->count++ * row_size, vector, row_size);
    return SV_OK;
}

bool sv_bare_is_full(const sv_bare *bare)
{
    const int64_t most = bare->model->options.first_words;
    return most > 0 && bare->model->input.count == (size_t)most;
}

sv_status sv_bare_finish(sv_bare *bare, sv_error *error)
{
    sv_model *model = bare->model;
    if (!sv_bare_is_full(bare) && bare->rows < bare->heading.rows)
        return sv_fail(error, SV_ERROR_DATA,
                       "cut off: the header promises %" PRIu64 " rows, and the file has %" PRIu64,
                       bare->heading.rows, bare->rows);
    if (model->input.count == 0)
        return sv_fail(error, SV_ERROR_DATA, "the file holds no vectors with words");
    model->input.bytes = model->input.owned;
    model->input.dim = bare->heading.dim;
    model->input.stride = bare->heading.dim * sizeof(float);
    model->has_own_rows = true;
    char dim[SV_FLOAT_ROOM];
    sv_format_double(dim, (double)bare->heading.dim);
    return sv_options_set(&model->options, "dim", dim, error);
}

/* ---- Writing ---- */

typedef struct formatter {
    const sv_model *model;
    sv_matrix matrix;
    int digits;
    sv_row_fn append_row;
} formatter;

static sv_status format_rows(const void *context, size_t first, size_t end, sv_buffer *text,
                             sv_error *error)
{
    const formatter *self = context;
    const sv_model *model = self->model;
    const size_t dim = sv_model_dim(model);
    for (size_t id = first; id < end; id++) {
        float row[SV_MOST_DIM];
        sv_word word;
        SV_TRY(sv_vocab_at(model->vocab, (uint32_t)id, &word, error));
        SV_TRY(sv_model_read(model, self->matrix, id, 1, row, error));
        SV_TRY(sv_bare_check_finite(word, row, dim, error));
        if (sv_is_one_token(word) && !self->append_row(text, word, row, dim, self->digits))
            return sv_fail_memory(error, "writing vectors");
    }
    return SV_OK;
}

/* These formats end a word at white space, so they cannot hold a word that contains any. */
static sv_status count_rows(const sv_vocab *vocab, bool lossy, uint32_t *count, sv_error *error)
{
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++) {
        sv_word word;
        SV_TRY(sv_vocab_at(vocab, id, &word, error));
        if (sv_is_one_token(word))
            ++*count;
        else if (!lossy)
            return sv_fail(error, SV_ERROR_UNSUPPORTED,
                           "this format cannot hold the word %s; write .sv, or set option lossy to "
                           "leave such words out",
                           sv_quote(word.bytes, word.length).text);
    }
    return SV_OK;
}

sv_status sv_bare_check(const sv_model *model, const sv_options *options, sv_error *error)
{
    SV_TRY(sv_model_check_matrix(model, (sv_matrix)options->vectors, error));
    return count_rows(model->vocab, options->lossy, &(uint32_t){0}, error);
}

/*
 * Trained vectors get five significant digits by default, as in fastText. Imported ones are left at
 * SV_AUTO, which writes them exactly. They are recognised by their count of tokens, which is either
 * 0 or, after a trip through a .bin file, the number of words.
 */
static int choose_digits(const sv_model *model, const sv_options *options)
{
    const int fasttext_digits = 5;
    const bool is_trained = model->tokens > sv_vocab_size(model->vocab);
    return options->digits == SV_AUTO && is_trained ? fasttext_digits : (int)options->digits;
}

sv_status sv_bare_write(const sv_model *model, const sv_options *options, sv_row_fn append_row,
                        sv_output *output, sv_error *error)
{
    uint32_t count = 0;
    SV_TRY(count_rows(model->vocab, options->lossy, &count, error));
    char heading[32];
    const int length = snprintf(heading, sizeof heading, "%u %u\n", count, sv_model_dim(model));
    if (options->format != SV_FORMAT_GLOVE)
        SV_TRY(sv_output_write(output, heading, (size_t)length, error));

    const formatter self = {
        .model = model,
        .matrix = (sv_matrix)options->vectors,
        .digits = choose_digits(model, options),
        .append_row = append_row,
    };
    const sv_row_writer writer = {
        .row_count = sv_vocab_size(model->vocab),
        .dim = sv_model_dim(model),
        .encode = format_rows,
        .context = &self,
    };
    return sv_row_writer_run(&writer, sv_options_threads(options), output, error);
}
