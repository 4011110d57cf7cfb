#include "model/line_reader.h"

#include "base/error.h"
#include "model/model.h"
#include "text/cutter.h"

enum {
    ROWS_AT_ONCE = 64,
    /* Past either limit, a reader clears its cache. The frequent tokens soon come back. */
    MOST_REMEMBERED_TOKENS = 1 << 18,
    MOST_REMEMBERED_BYTES = 16 << 20,
};

static void forget(sv_line_reader *reader)
{
    const sv_model *model = reader->lexicon.model;
    sv_tokens_clear(&reader->tokens, model->vocab->rules, model->options.label_prefix);
    sv_lexicon_clear(&reader->lexicon);
}

sv_status sv_model_borrow_reader(const sv_model *model, sv_line_reader **reader, sv_error *error)
{
    const sv_rows *input = nullptr;
    SV_TRY(sv_model_feature_rows(model, &input, error));
    *reader = sv_model_take_idle_reader(model);
    if (*reader)
        return SV_OK;
    *reader = sv_allocate_private(1, sizeof **reader);
    SV_TRY(sv_check_memory(*reader, "classifying", error));
    **reader = (sv_line_reader){
        .input = input, .tokens = {.is_lasting = true}, .lexicon = {.model = model}};
    forget(*reader);
    return SV_OK;
}

/* After a failure the reader's cache may be inconsistent, so it is not reused. */
sv_status sv_model_return_reader(const sv_model *model, sv_line_reader *reader, sv_status status)
{
    if (status == SV_OK)
        sv_model_keep_idle_reader(model, reader);
    else
        sv_line_reader_destroy(reader);
    return status;
}

void sv_line_reader_destroy(sv_line_reader *reader)
{
    sv_tokens_release(&reader->tokens);
    sv_lexicon_release(&reader->lexicon);
    sv_line_features_release(&reader->line);
    free(reader);
}

sv_status sv_line_reader_add(sv_line_reader *reader, sv_word text, sv_error *error)
{
    sv_buffer *padded = &reader->tokens.scratch;
    padded->length = 0;
    SV_TRY(
        sv_check_memory(sv_buffer_reserve(padded, text.length + SV_BLOCK_SLACK), "a line", error));
    memcpy(padded->bytes, text.bytes, text.length);
    memset(padded->bytes + text.length, 0, SV_BLOCK_SLACK);
    return sv_check_memory(sv_tokens_split(&reader->tokens, padded->bytes, text.length), "a line",
                           error);
}

static sv_status find_features(sv_line_reader *reader, bool is_ended, sv_error *error)
{
    sv_tokens *tokens = &reader->tokens;
    sv_lexicon *lexicon = &reader->lexicon;
    if (is_ended && !sv_tokens_add_exactly(tokens, sv_word_of(SV_LINE_END_WORD)))
        return sv_fail_memory(error, "a line");
    for (size_t code = sv_max(lexicon->code_count, SV_FIRST_WORD_CODE);
         code < SV_FIRST_WORD_CODE + tokens->words.count; code++)
        SV_TRY(sv_lexicon_describe(
            lexicon, (uint32_t)code,
            sv_word_table_at(&tokens->words, (uint32_t)code - SV_FIRST_WORD_CODE), error));
    reader->line.rows.count = reader->line.labels.count = 0;
    /* If no word has been seen yet, the line holds only line ends, which have no features. */
    if (lexicon->code_count == 0)
        tokens->count = 0;
    return sv_lexicon_expand(lexicon, tokens->codes, tokens->count, &reader->line, error);
}

/*
 * Rows are added one by one in fastText's order, so that the sum is rounded as fastText's is. The
 * first row of each batch is the sum so far.
 */
static sv_status add_rows(const sv_line_reader *reader, sv_rows input, float *sum, sv_error *error)
{
    const sv_kernels *kernels = &reader->lexicon.model->kernels;
    const sv_numbers wanted = reader->line.rows;
    const size_t dim = sv_model_dim(reader->lexicon.model);
    const bool needs_no_checks = input.owned && input.storage == SV_STORAGE_FLOAT;
    const size_t most =
        needs_no_checks ? ROWS_AT_ONCE : sv_min(ROWS_AT_ONCE, SV_SCRATCH_FLOATS / dim - 1);
    memset(sum, 0, dim * sizeof *sum);
    float scratch[SV_SCRATCH_FLOATS];
    const sv_row *rows[1 + ROWS_AT_ONCE] = {scratch};
    float ones[1 + ROWS_AT_ONCE];
    for (size_t i = 0; i <= most; i++)
        ones[i] = 1;
    for (size_t first = 0; first < wanted.count; first += most) {
        const size_t count = sv_min(most, wanted.count - first);
        for (size_t i = 0; i < count; i++) {
            if (wanted.at[first + i] >= input.count)
                return sv_fail(error, SV_ERROR_DATA,
                               "the model is damaged: a row is out of bounds");
            rows[1 + i] = input.bytes + wanted.at[first + i] * input.stride;
            sv_rows_prefetch(&input, wanted.at[first + i]);
        }
        for (size_t i = 0; i < count && !needs_no_checks; i++) {
            sv_view view;
            SV_TRY(sv_rows_view(&input, kernels, wanted.at[first + i], 1, scratch + (1 + i) * dim,
                                &view, error));
            rows[1 + i] = view.values;
        }
        memcpy(scratch, sum, dim * sizeof *sum);
        kernels->float_rows.sum_rows(sum, rows, ones, 1 + count, dim);
    }
    return SV_OK;
}

/*
 * Checking a mapped row each time it is used would cost more than adding it. A damaged value shows
 * up in the sum, so the rows are checked only then, to report which one is at fault.
 */
static sv_status sum_rows(const sv_line_reader *reader, float *sum, sv_error *error)
{
    sv_rows trusted = *reader->input;
    trusted.suspect = false;
    SV_TRY(add_rows(reader, trusted, sum, error));
    if (!reader->input->suspect || sv_floats_are_sound(sum, trusted.dim))
        return SV_OK;
    return add_rows(reader, *reader->input, sum, error);
}

/* For a model that was shrunk to its words' vectors, each of which is the mean of a bag. */
static sv_status add_composed_words(const sv_line_reader *reader, float *sum, sv_error *error)
{
    const sv_model *model = reader->lexicon.model;
    for (size_t i = 0; i < reader->tokens.count; i++) {
        const sv_token_features token = reader->lexicon.by_code[reader->tokens.codes[i]];
        float vector[SV_MOST_DIM];
        if (!token.is_word || token.id == SV_NO_WORD)
            continue;
        SV_TRY(sv_model_read(model, SV_MATRIX_WORDS, token.id, 1, vector, error));
        sv_add_multiple(sum, (float)token.size, vector, sv_model_dim(model));
    }
    return SV_OK;
}

sv_status sv_line_reader_average(sv_line_reader *reader, bool is_ended, float *hidden,
                                 sv_error *error)
{
    const sv_model *model = reader->lexicon.model;
    sv_tokens *tokens = &reader->tokens;
    SV_TRY(find_features(reader, is_ended, error));
    SV_TRY(sum_rows(reader, hidden, error));
    if (!model->has_own_rows)
        SV_TRY(add_composed_words(reader, hidden, error));
    sv_scale(hidden, (float)(1 / (double)sv_max(reader->line.size, 1)), sv_model_dim(model));

    tokens->count = 0;
    if (tokens->words.count + tokens->reworked.count > MOST_REMEMBERED_TOKENS ||
        tokens->words.text.length + tokens->reworked.text.length +
                reader->lexicon.rows.count * sizeof(uint32_t) >
            MOST_REMEMBERED_BYTES)
        forget(reader);
    return SV_OK;
}

sv_status sv_model_average_features(const sv_model *model, sv_word line, bool is_ended,
                                    float *vector, sv_error *error)
{
    sv_line_reader *reader = nullptr;
    SV_TRY(sv_model_borrow_reader(model, &reader, error));
    sv_status status = sv_line_reader_add(reader, line, error);
    if (status == SV_OK)
        status = sv_line_reader_average(reader, is_ended, vector, error);
    return sv_model_return_reader(model, reader, status);
}
