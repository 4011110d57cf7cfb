#include "corpus/vocab.h"

#include "base/error.h"
#include "corpus/corpus.h"

#include <inttypes.h>
#include <string.h>

sv_status sv_vocab_create_empty(sv_vocab **vocab, sv_error *error)
{
    *vocab = sv_allocate(1, sizeof **vocab);
    return *vocab ? SV_OK : sv_fail_memory(error, "a vocabulary");
}

void sv_vocab_destroy(sv_vocab *vocab)
{
    if (!vocab)
        return;
    sv_word_table_release(&vocab->words);
    free(vocab->counts);
    free(vocab);
}

static sv_status keep_if_whole(sv_status status, sv_vocab **vocab)
{
    if (status != SV_OK) {
        sv_vocab_destroy(*vocab);
        *vocab = NULL;
    }
    return status;
}

sv_status sv_vocab_add(sv_vocab *vocab, sv_word word, uint64_t count, sv_error *error)
{
    const uint32_t next_id = vocab->words.count;
    if (word.length > SV_MOST_WORD_BYTES)
        return sv_fail(error, SV_ERROR_LIMIT, "a word is longer than %d bytes", SV_MOST_WORD_BYTES);
    if (next_id == SV_MOST_WORDS)
        return sv_fail(error, SV_ERROR_LIMIT, "there are more than %d words", SV_MOST_WORDS);
    if (!sv_reserve(&vocab->counts, &vocab->count_capacity, (size_t)next_id + 1, sizeof count) ||
        sv_word_table_add(&vocab->words, word, sv_word_hash(word)) == SV_NO_WORD)
        return sv_fail_memory(error, "a vocabulary");
    vocab->counts[next_id] = count;
    return SV_OK;
}

static sv_status add_all(sv_vocab *vocab, const sv_vocab *source, sv_error *error)
{
    for (uint32_t id = 0; id < source->words.count; id++)
        SV_TRY(sv_vocab_add(vocab, sv_word_table_at(&source->words, id), source->counts[id], error));
    return SV_OK;
}

sv_status sv_vocab_copy(const sv_vocab *source, sv_vocab **copy, sv_error *error)
{
    SV_TRY(sv_vocab_create_empty(copy, error));
    return keep_if_whole(add_all(*copy, source, error), copy);
}

typedef struct candidate {
    uint64_t count;
    sv_word word;
} candidate;

static int by_count_then_bytes(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    const int order = memcmp(a->word.bytes, b->word.bytes, sv_min(a->word.length, b->word.length));
    return order ? order : (a->word.length > b->word.length) - (a->word.length < b->word.length);
}

static sv_status add_frequent(sv_vocab *vocab, const sv_tally *tally, const sv_options *options,
                              candidate *candidates, sv_error *error)
{
    size_t count = 0;
    uint64_t highest = 0;
    for (uint32_t i = 0; i < tally->words.count; i++) {
        highest = sv_max(highest, tally->entries[i].count);
        if (tally->entries[i].count >= (uint64_t)options->min_count)
            candidates[count++] =
                (candidate){tally->entries[i].count, sv_word_table_at(&tally->words, i)};
    }
    if (count == 0)
        return sv_fail(error, SV_ERROR_DATA,
                       "no word reaches minCount %" PRId64 ": the highest count is %" PRIu64,
                       options->min_count, highest);
    qsort(candidates, count, sizeof *candidates, by_count_then_bytes);
    if (options->max_vocab > 0)
        count = sv_min(count, (size_t)options->max_vocab);
    for (size_t i = 0; i < count; i++)
        SV_TRY(sv_vocab_add(vocab, candidates[i].word, candidates[i].count, error));
    return SV_OK;
}

sv_status sv_vocab_create(const sv_corpus *corpus, const sv_options *options, sv_vocab **vocab,
                          sv_error *error)
{
    SV_REQUIRE(vocab, error);
    *vocab = NULL;
    SV_REQUIRE(corpus, error);
    SV_TRY(sv_corpus_check_whole(corpus, error));
    if (corpus->tokens == 0)
        return sv_fail(error, SV_ERROR_DATA, "the corpus is empty");
    SV_TRY(sv_vocab_create_empty(vocab, error));

    const sv_options values = sv_options_or_defaults(options);
    candidate *candidates = sv_allocate(corpus->tally.words.count, sizeof *candidates);
    const sv_status status = candidates
                                 ? add_frequent(*vocab, &corpus->tally, &values, candidates, error)
                                 : sv_fail_memory(error, "sorting words");
    free(candidates);
    return keep_if_whole(status, vocab);
}

static sv_status add_listed(sv_vocab *vocab, const char *text, const size_t *offsets,
                            const uint64_t *counts, size_t count, sv_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const sv_word word = sv_packed_at(text, offsets, i);
        SV_TRY(sv_vocab_add(vocab, word, counts ? counts[i] : 0, error));
        if (word.length == 0 || vocab->words.count == i)
            return sv_fail(error, SV_ERROR_ARGUMENT, "word %zu of the list, %s, is %s", i,
                           sv_quote(word.bytes, word.length).text,
                           word.length ? "a repeat" : "empty");
    }
    return SV_OK;
}

sv_status sv_vocab_create_from_words(const char *text, const size_t *offsets,
                                     const uint64_t *counts, size_t count,
                                     const sv_options *options, sv_vocab **vocab, sv_error *error)
{
    (void)options;
    SV_REQUIRE(vocab, error);
    *vocab = NULL;
    SV_TRY(sv_packed_check(text, offsets, count, error));
    SV_TRY(sv_vocab_create_empty(vocab, error));
    return keep_if_whole(add_listed(*vocab, text, offsets, counts, count, error), vocab);
}

uint32_t sv_vocab_size(const sv_vocab *vocab)
{
    return vocab ? vocab->words.count : 0;
}

sv_status sv_vocab_find(const sv_vocab *vocab, const char *word, size_t length, uint32_t *id,
                        sv_error *error)
{
    SV_REQUIRE(vocab, error);
    SV_REQUIRE(word, error);
    SV_REQUIRE(id, error);
    *id = sv_word_table_find(&vocab->words, (sv_word){word, length});
    return SV_OK;
}

static sv_status check_id(const sv_vocab *vocab, uint32_t id, sv_error *error)
{
    if (id >= vocab->words.count)
        return sv_fail(error, SV_ERROR_ARGUMENT, "there is no id %u among %u words", id,
                       vocab->words.count);
    return SV_OK;
}

sv_status sv_vocab_word(const sv_vocab *vocab, uint32_t id, const char **word, size_t *length,
                        sv_error *error)
{
    SV_REQUIRE(vocab, error);
    SV_REQUIRE(word, error);
    SV_REQUIRE(length, error);
    SV_TRY(check_id(vocab, id, error));
    const sv_word found = sv_word_table_at(&vocab->words, id);
    *word = found.bytes;
    *length = found.length;
    return SV_OK;
}

sv_status sv_vocab_count(const sv_vocab *vocab, uint32_t id, uint64_t *count, sv_error *error)
{
    SV_REQUIRE(vocab, error);
    SV_REQUIRE(count, error);
    SV_TRY(check_id(vocab, id, error));
    *count = vocab->counts[id];
    return SV_OK;
}
