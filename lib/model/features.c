#include "model/features.h"

#include "base/error.h"
#include "model/model.h"
#include "text/ngrams.h"

/*
 * Rows are copied in fixed groups of this size, which needs no call to memcpy. Most tokens fit in
 * one group. Both arrays keep this much spare room, so that a group may run past a token's end.
 */
constexpr size_t ROWS_COPIED_AT_ONCE = 8;

static inline sv_status make_room(sv_numbers *numbers, size_t more, sv_error *error)
{
    return sv_check_memory(
        sv_reserve(&numbers->at, &numbers->capacity, numbers->count + more, sizeof *numbers->at),
        "a line's features", error);
}

/*
 * Appends a bucket's row, if it has one, and counts it in the mean's divisor. The caller has made
 * room. Whether a bucket has a row is unpredictable, so this is written without branches.
 */
static sv_status add_bucket(const sv_model *model, uint32_t bucket, sv_numbers *rows, size_t *size,
                            sv_error *error)
{
    uint32_t row = 0;
    SV_TRY(sv_buckets_find(&model->buckets, bucket, &row, error));
    rows->at[rows->count] = row;
    rows->count += row != SV_NO_ROW;
    *size += (row != SV_NO_ROW) | !model->skips_missing;
    return SV_OK;
}

static sv_status describe_word(sv_lexicon *lexicon, sv_word word, sv_token_features *features,
                               sv_error *error)
{
    const sv_model *model = lexicon->model;
    sv_numbers *rows = &lexicon->rows;
    const bool is_known = features->id != SV_NO_WORD;
    size_t size = is_known;
    const size_t first = rows->count;
    SV_TRY(make_room(rows, 1, error));
    if (is_known)
        rows->at[rows->count++] = features->id;
    for (sv_ngrams ngrams = sv_ngrams_of(word.bytes, word.length, &model->options);
         sv_ngrams_next(&ngrams);) {
        SV_TRY(make_room(rows, 1, error));
        SV_TRY(add_bucket(model, sv_ngrams_bucket(&ngrams), rows, &size, error));
    }
    /* A model without own rows stores each known word's whole bag as one vector instead. */
    if (is_known && !model->has_own_rows)
        rows->count = first;
    SV_TRY(make_room(rows, ROWS_COPIED_AT_ONCE, error));
    if (rows->count > UINT32_MAX)
        return sv_fail(error, SV_ERROR_LIMIT, "the words have more than 2^32 n-grams in all");
    *features = (sv_token_features){.first = (uint32_t)first,
                                    .count = (uint32_t)(rows->count - first),
                                    .size = (uint32_t)size,
                                    .hash = sv_fnv_hash(word),
                                    .id = features->id,
                                    .is_word = true};
    return SV_OK;
}

sv_status sv_lexicon_describe(sv_lexicon *lexicon, uint32_t code, sv_word token, sv_error *error)
{
    const sv_model *model = lexicon->model;
    if (!sv_reserve(&lexicon->by_code, &lexicon->code_capacity, (size_t)code + 1,
                    sizeof *lexicon->by_code))
        return sv_fail_memory(error, "the words' features");
    while (lexicon->code_count <= code)
        lexicon->by_code[lexicon->code_count++] = (sv_token_features){};

    sv_token_features *features = &lexicon->by_code[code];
    SV_TRY(sv_vocab_lookup(model->vocab, token, &features->id, error));
    if (features->id == SV_NO_WORD) {
        /* A .bin does not record its label prefix, so a label may lack the usual one. */
        if (model->labels)
            SV_TRY(sv_vocab_lookup(model->labels, token, &features->id, error));
        features->is_label =
            features->id != SV_NO_WORD || sv_is_label(token, model->options.label_prefix);
    }
    return features->is_label ? SV_OK : describe_word(lexicon, token, features, error);
}

void sv_lexicon_clear(sv_lexicon *lexicon)
{
    lexicon->code_count = lexicon->rows.count = 0;
}

void sv_lexicon_release(sv_lexicon *lexicon)
{
    free(lexicon->by_code);
    free(lexicon->rows.at);
}

/* fastText widens each word's hash as a signed number. */
static uint64_t widen(uint32_t hash)
{
    return (uint64_t)(int64_t)(int32_t)hash;
}

static sv_status add_word_ngrams(const sv_model *model, sv_line_features *line, sv_error *error)
{
    const uint64_t fasttexts_multiplier = 116049371;
    const sv_options *options = &model->options;
    if (options->buckets == 0 || options->word_ngrams < 2)
        return SV_OK;
    const sv_numbers hashes = line->hashes;
    for (size_t first = 0; first < hashes.count; first++) {
        const size_t end = sv_min(first + (size_t)options->word_ngrams, hashes.count);
        uint64_t hash = widen(hashes.at[first]);
        SV_TRY(make_room(&line->rows, end - first, error));
        for (size_t last = first + 1; last < end; last++) {
            hash = hash * fasttexts_multiplier + widen(hashes.at[last]);
            SV_TRY(add_bucket(model, (uint32_t)(hash % (uint64_t)options->buckets), &line->rows,
                              &line->size, error));
        }
    }
    return SV_OK;
}

sv_status sv_lexicon_expand(const sv_lexicon *lexicon, const uint32_t *codes, size_t count,
                            sv_line_features *line, sv_error *error)
{
    line->size = line->hashes.count = 0;
    SV_TRY(make_room(&line->hashes, count, error));
    /* A separate loop for prefetching lets the cache misses of a line's rare tokens overlap. */
    for (size_t i = 0; i < count; i++)
        if (lexicon->by_code[codes[i]].is_word)
            __builtin_prefetch(lexicon->rows.at + lexicon->by_code[codes[i]].first);
    for (size_t i = 0; i < count; i++) {
        const sv_token_features token = lexicon->by_code[codes[i]];
        if (token.is_label && token.id != SV_NO_WORD) {
            SV_TRY(make_room(&line->labels, 1, error));
            line->labels.at[line->labels.count++] = token.id;
        }
        if (!token.is_word)
            continue;
        SV_TRY(make_room(&line->rows, (size_t)token.count + ROWS_COPIED_AT_ONCE, error));
        const uint32_t *from = lexicon->rows.at + token.first;
        uint32_t *to = line->rows.at + line->rows.count;
        for (size_t at = 0; at == 0 || at < token.count; at += ROWS_COPIED_AT_ONCE)
            memcpy(to + at, from + at, ROWS_COPIED_AT_ONCE * sizeof *to);
        line->rows.count += token.count;
        line->size += token.size;
        line->hashes.at[line->hashes.count++] = token.hash;
    }
    return add_word_ngrams(lexicon->model, line, error);
}

void sv_line_features_release(sv_line_features *line)
{
    free(line->rows.at);
    free(line->labels.at);
    free(line->hashes.at);
}
