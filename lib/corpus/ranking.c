/* Making a vocabulary: from a corpus's counts, from two others, or from the caller's list. */
#include "base/error.h"
#include "corpus/corpus.h"

#include <inttypes.h>

typedef struct candidate {
    uint64_t count;
    uint32_t tie_breaker; /* Among equal counts, the lower comes first. */
    sv_word word;
} candidate;

static int by_rank(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    if (a->tie_breaker != b->tie_breaker)
        return a->tie_breaker < b->tie_breaker ? -1 : 1;
    const int order = memcmp(a->word.bytes, b->word.bytes, sv_min(a->word.length, b->word.length));
    return order ? order : (a->word.length > b->word.length) - (a->word.length < b->word.length);
}

static sv_status add_first(sv_vocab **vocab, const candidate *candidates, size_t count,
                           sv_error *error)
{
    SV_TRY(sv_vocab_create_empty(vocab, error));
    for (size_t i = 0; i < count; i++)
        SV_TRY(sv_vocab_add(*vocab, candidates[i].word, candidates[i].count, error));
    return SV_OK;
}

static sv_status keep_if_whole(sv_status status, sv_vocab **vocab)
{
    if (status != SV_OK) {
        sv_vocab_destroy(*vocab);
        *vocab = nullptr;
    }
    return status;
}

static sv_status rank_corpus(const sv_corpus *corpus, const sv_options *options,
                             const sv_vocab *parent, candidate *candidates, sv_vocab **vocab,
                             sv_error *error)
{
    const sv_tally *tally = sv_corpus_totals(corpus);
    size_t count = 0;
    uint64_t highest = 0;
    for (uint32_t i = 0; i < tally->words.count; i++) {
        const candidate next = {.count = tally->entries[i].count,

                                .word = sv_word_table_at(&tally->words, i)};
        if (sv_is_label(next.word, options->label_prefix))
            continue;
        highest = sv_max(highest, next.count);
        uint32_t old_id = SV_NO_WORD;
        if (parent && next.count < (uint64_t)options->min_count)
            SV_TRY(sv_vocab_lookup(parent, next.word, &old_id, error));
        if (next.count >= sv_max((size_t)options->min_count, 1) || old_id != SV_NO_WORD)
            candidates[count++] = next;
    }
    if (count == 0 && corpus->is_shared)
        return sv_fail(error, SV_ERROR_DATA, "no word reaches minCount %" PRId64,
                       options->min_count);
    if (count == 0)
        return sv_fail(error, SV_ERROR_DATA,
                       "no word reaches minCount %" PRId64 ": the highest count is %" PRIu64,
                       options->min_count, highest);
    const size_t most = options->max_vocab > 0 ? (size_t)options->max_vocab : count;
    qsort(candidates, count, sizeof *candidates, by_rank);
    SV_TRY(add_first(vocab, candidates, sv_min(count, most), error));
    return sv_vocab_copy_wording(*vocab, corpus->rules, corpus->phrases, error);
}

sv_status sv_corpus_rank(const sv_corpus *corpus, const sv_options *options, const sv_vocab *parent,
                         sv_vocab **vocab, sv_error *error)
{
    SV_TRY(sv_corpus_check_ready(corpus, error));
    if (sv_corpus_total_tokens(corpus) == 0)
        return sv_fail(error, SV_ERROR_DATA, "the corpus is empty");
    candidate *candidates = sv_allocate(sv_corpus_totals(corpus)->words.count, sizeof *candidates);
    SV_TRY(sv_check_memory(candidates, "sorting words", error));
    const sv_status status = rank_corpus(corpus, options, parent, candidates, vocab, error);
    free(candidates);
    return keep_if_whole(status, vocab);
}

sv_status sv_corpus_rank_labels(const sv_corpus *corpus, const sv_options *options,
                                sv_vocab **labels, sv_error *error)
{
    const sv_tally *tally = &corpus->tally;
    candidate *candidates = sv_allocate(tally->words.count, sizeof *candidates);
    SV_TRY(sv_check_memory(candidates, "sorting labels", error));
    size_t count = 0;
    for (uint32_t i = 0; i < tally->words.count; i++) {
        const candidate next = {.count = tally->entries[i].count,
                                .word = sv_word_table_at(&tally->words, i)};
        if (sv_is_label(next.word, options->label_prefix) &&
            next.count >= sv_max((size_t)options->min_label_count, 1))
            candidates[count++] = next;
    }
    qsort(candidates, count, sizeof *candidates, by_rank);
    const sv_status status = add_first(labels, candidates, count, error);
    free(candidates);
    return keep_if_whole(status, labels);
}

sv_status sv_vocab_create(const sv_corpus *corpus, const sv_options *options, sv_vocab **vocab,
                          sv_error *error)
{
    SV_REQUIRE(vocab, error);
    *vocab = nullptr;
    SV_REQUIRE(corpus, error);
    const sv_options values = sv_options_or_defaults(options);
    return sv_corpus_rank(corpus, &values, nullptr, vocab, error);
}

static sv_status rank_both(const sv_vocab *parent, const sv_vocab *fresh, bool keeps_ids,
                           candidate *candidates, sv_vocab **merged, sv_error *error)
{
    size_t count = parent->words.count;
    for (uint32_t id = 0; id < count; id++) {
        candidates[id].tie_breaker = id;
        SV_TRY(sv_vocab_at(parent, id, &candidates[id].word, error));
        SV_TRY(sv_vocab_count(parent, id, &candidates[id].count, error));
    }
    /* A .bin made from a .vec file gives every word a count of 1, which says nothing. */
    const bool has_counts = candidates[0].count > 1 && candidates[count - 1].count > 0;
    for (uint32_t id = 0; id < fresh->words.count; id++) {
        const sv_word word = sv_word_table_at(&fresh->words, id);
        uint32_t old_id = 0;
        SV_TRY(sv_vocab_lookup(parent, word, &old_id, error));
        if (old_id == SV_NO_WORD)
            candidates[count++] =
                (candidate){.count = fresh->counts[id], .tie_breaker = SV_NO_WORD, .word = word};
        else
            candidates[old_id].count += fresh->counts[id];
    }
    /* Without counts, the old order is all that is known of the old frequencies. */
    if (has_counts && !keeps_ids)
        qsort(candidates, count, sizeof *candidates, by_rank);
    SV_TRY(add_first(merged, candidates, count, error));
    return sv_vocab_copy_wording(*merged, fresh->rules, fresh->phrases, error);
}

sv_status sv_vocab_merge(const sv_vocab *parent, const sv_vocab *fresh, bool keeps_ids,
                         sv_vocab **merged, sv_error *error)
{
    candidate *candidates =
        sv_allocate((size_t)parent->words.count + fresh->words.count, sizeof *candidates);
    SV_TRY(sv_check_memory(candidates, "sorting words", error));
    const sv_status status = rank_both(parent, fresh, keeps_ids, candidates, merged, error);
    free(candidates);
    return keep_if_whole(status, merged);
}

static sv_status add_listed(sv_vocab *vocab, sv_normaliser *normaliser, sv_word given,
                            uint64_t count, sv_error *error)
{
    const uint32_t index = vocab->words.count;
    SV_TRY(sv_check_memory(sv_normalise(normaliser, vocab->rules, given, false), "a word", error));
    SV_TRY(sv_vocab_add(vocab, sv_buffer_word(&normaliser->text), count, error));
    if (given.length == 0 || vocab->words.count == index)
        return sv_fail(error, SV_ERROR_ARGUMENT, "word %u of the list, %s, is %s", index,
                       sv_quote(given.bytes, given.length).text,
                       given.length ? "a repeat" : "empty");
    return SV_OK;
}

sv_status sv_vocab_create_from_words(const char *text, const size_t *offsets,
                                     const uint64_t *counts, size_t count,
                                     const sv_options *options, sv_vocab **vocab, sv_error *error)
{
    SV_REQUIRE(vocab, error);
    *vocab = nullptr;
    SV_TRY(sv_packed_check(text, offsets, count, error));
    SV_TRY(sv_vocab_create_empty(vocab, error));
    const sv_options values = sv_options_or_defaults(options);
    sv_normaliser normaliser = {};
    sv_status status = sv_text_rules_of(&values, &(*vocab)->rules, error);
    for (size_t i = 0; status == SV_OK && i < count; i++)
        status = add_listed(*vocab, &normaliser, sv_packed_at(text, offsets, i),
                            counts ? counts[i] : 0, error);
    sv_normaliser_release(&normaliser);
    return keep_if_whole(status, vocab);
}
