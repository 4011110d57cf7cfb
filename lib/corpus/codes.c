/*
 * A corpus's sequence of codes: appending a block of tokens to it, and reading it back.
 *
 * Each block is tokenised on its own thread, and so numbers its words in its own way. Appending it
 * looks up each distinct word once in the corpus's tally, and then translates the block's codes.
 */
#include "base/error.h"
#include "base/random.h"
#include "corpus/corpus.h"

#include <xxhash.h>

void sv_block_release(sv_block *block)
{
    sv_tokens_release(&block->tokens);
    free(block->words);
}

sv_status sv_block_prepare(sv_block *block, sv_error *error)
{
    const sv_tokens *tokens = &block->tokens;
    const size_t code_count = SV_FIRST_WORD_CODE + (size_t)tokens->words.count;
    if (!sv_reserve(&block->words, &block->word_capacity, code_count, sizeof *block->words))
        return sv_fail_memory(error, "counting words");
    memset(block->words, 0, code_count * sizeof *block->words);
    for (uint32_t i = 0; i < tokens->words.count; i++)
        block->words[SV_FIRST_WORD_CODE + i].hash =
            sv_word_hash(sv_word_table_at(&tokens->words, i));
    for (size_t i = 0; i < tokens->count; i++)
        block->words[tokens->codes[i]].count++;
    return SV_OK;
}

/*
 * Finding a word reads its slot, then its offset, and then its text, and each is likely to miss the
 * cache. Only one thread can count, so each is prefetched in turn as the word draws nearer.
 */
[[gnu::always_inline]] static inline void
prefetch_ahead(const sv_tally *tally, const sv_block_word *word, size_t words_left)
{
    enum {
        SLOT_AHEAD = 24,
        OFFSET_AHEAD = 16,
        TEXT_AHEAD = 8
    };
    const sv_word_table *table = &tally->words;
    if (words_left <= SLOT_AHEAD || table->count == 0)
        return;
    sv_word_table_prefetch(table, word[SLOT_AHEAD].hash);
    const uint32_t index = sv_word_table_guess(table, word[OFFSET_AHEAD].hash);
    __builtin_prefetch(&table->offsets[index]);
    __builtin_prefetch(&tally->entries[index], 1);
    __builtin_prefetch(
        sv_word_table_at(table, sv_word_table_guess(table, word[TEXT_AHEAD].hash)).bytes);
}

static sv_status tally_words(sv_corpus *corpus, sv_block *block, sv_error *error)
{
    const sv_word_table *table = &block->tokens.words;
    sv_block_word *words = block->words + SV_FIRST_WORD_CODE;
    for (uint32_t i = 0; i < table->count; i++) {
        prefetch_ahead(&corpus->tally, &words[i], table->count - i);
        words[i].corpus_code =
            sv_tally_add(&corpus->tally, sv_word_table_at(table, i), words[i].hash, words[i].count,
                         sv_corpus_length(corpus));
        if (words[i].corpus_code == SV_CODE_FORGOTTEN)
            return sv_fail_memory(error, "counting words");
        corpus->tokens += words[i].count;
    }
    return SV_OK;
}

/*
 * Translates the block's codes to the corpus's in place, and returns how many are kept. Empty lines
 * are dropped, so that the kind of line end in a file cannot change the vectors.
 */
static size_t recode(sv_corpus *corpus, sv_block *block)
{
    uint32_t *codes = block->tokens.codes;
    bool in_sentence = corpus->in_sentence;
    size_t kept = 0;
    for (size_t i = 0; i < block->tokens.count; i++) {
        const bool is_word = codes[i] != SV_CODE_LINE_END;
        codes[kept] = block->words[codes[i]].corpus_code;
        kept += is_word | in_sentence;
        in_sentence = is_word;
    }
    corpus->in_sentence = in_sentence;
    return kept;
}

static sv_status store(sv_corpus *corpus, const uint32_t *codes, size_t count, sv_error *error)
{
    SV_TRY(sv_spool_append(&corpus->codes, codes, count * sizeof *codes, error));
    corpus->checksum = sv_scramble(corpus->checksum) + XXH3_64bits(codes, count * sizeof *codes);
    corpus->sentences = sv_corpus_length(corpus) - corpus->tokens;
    return SV_OK;
}

sv_status sv_corpus_append(sv_corpus *corpus, sv_block *block, sv_error *error)
{
    SV_TRY(tally_words(corpus, block, error));
    SV_TRY(store(corpus, block->tokens.codes, recode(corpus, block), error));
    sv_tally_trim(&corpus->tally);
    return SV_OK;
}

sv_status sv_corpus_end_sentence(sv_corpus *corpus, sv_error *error)
{
    const size_t count = corpus->in_sentence;
    corpus->in_sentence = false;
    return store(corpus, &(uint32_t){SV_CODE_LINE_END}, count, error);
}

/*
 * A code may have been reused since it was stored (see tally.h). A use from before its present
 * meaning began belongs to a word that was forgotten.
 */
sv_status sv_corpus_read(const sv_corpus *corpus, uint64_t first, size_t count, uint32_t *codes,
                         sv_error *error)
{
    SV_TRY(
        sv_spool_read(&corpus->codes, first * sizeof *codes, codes, count * sizeof *codes, error));
    if (corpus->tally.forgotten_tokens > 0)
        for (size_t i = 0; i < count; i++)
            if (codes[i] >= SV_FIRST_WORD_CODE && first + i < corpus->tally.births[codes[i]])
                codes[i] = SV_CODE_FORGOTTEN;
    return SV_OK;
}

sv_status sv_corpus_read_padded(const sv_corpus *corpus, uint64_t first, size_t count,
                                uint32_t *codes, sv_error *error)
{
    const size_t present = sv_min(count, sv_corpus_length(corpus) - first);
    for (size_t i = present; i < count; i++)
        codes[i] = SV_CODE_LINE_END;
    return sv_corpus_read(corpus, first, present, codes, error);
}
