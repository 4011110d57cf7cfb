#include "corpus/corpus.h"

#include "base/error.h"
#include "base/random.h"
#include "corpus/joining.h"

#include <inttypes.h>
#include <xxhash.h>

sv_status sv_corpus_create(const sv_options *options, sv_corpus **corpus, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    *corpus = nullptr;
    const sv_options values = sv_options_or_defaults(options);
    sv_text_rules rules;
    SV_TRY(sv_text_rules_of(&values, &rules, error));
    SV_TRY(sv_fields_parse(&(sv_fields){}, &values, sv_tags_for_training(&values), error));
    if (values.model == SV_CLASSIFIER && !sv_is_one_token(sv_word_of(values.label_prefix)))
        return sv_fail(error, SV_ERROR_OPTION,
                       "a classifier needs option label, with no space in it");
    sv_corpus *made = *corpus = sv_allocate(1, sizeof *made);
    SV_TRY(sv_check_memory(made, "a corpus", error));
    made->options = values;
    made->rules = rules;
    made->tally = sv_tally_make((uint64_t)made->options.vocab_megabytes << 20);
    made->codes = sv_spool_make((uint64_t)made->options.corpus_megabytes << 20);
    return SV_OK;
}

void sv_corpus_destroy(sv_corpus *corpus)
{
    if (!corpus)
        return;
    sv_tally_release(&corpus->tally);
    sv_tally_release(&corpus->shared_tally);
    sv_spool_release(&corpus->codes);
    sv_vocab_destroy(corpus->phrases);
    sv_comm_release(&corpus->comm);
    free(corpus);
}

static sv_status check_whole(const sv_corpus *corpus, sv_error *error)
{
    if (corpus->broken)
        return sv_fail(error, SV_ERROR_STATE, "the corpus is incomplete, because a source failed");
    return SV_OK;
}

sv_status sv_corpus_check_open(const sv_corpus *corpus, sv_error *error)
{
    SV_TRY(check_whole(corpus, error));
    return corpus->finished ? sv_fail(error, SV_ERROR_STATE, "the corpus is finished") : SV_OK;
}

sv_status sv_corpus_check_split(const sv_corpus *corpus, sv_error *error)
{
    const sv_corpus_sightings *unsplit = &corpus->oddities[SV_UNSPLIT_WORDS];
    const uint64_t words_in_a_quotation = 100;
    const bool is_slight =
        unsplit->count <= words_in_a_quotation && corpus->oddities[SV_OVERLONG_TOKENS].count == 0;
    if (is_slight || 2 * unsplit->count <= corpus->tokens)
        return SV_OK;
    return sv_fail(error, SV_ERROR_LIMIT,
                   "%s: line %" PRIu64 ": here and in much of the text, no spaces separate the "
                   "words: for Chinese set option language to zh, or option splitHan; split other "
                   "text into words first",
                   unsplit->first_source, unsplit->first_line);
}

sv_status sv_corpus_check_ready(const sv_corpus *corpus, sv_error *error)
{
    SV_TRY(check_whole(corpus, error));
    if (!corpus->finished &&
        (corpus->is_shared || corpus->phrases || corpus->options.phrase_passes > 0))
        return sv_fail(error, SV_ERROR_STATE,
                       "a corpus with phrases or ranks needs sv_corpus_finish");
    return corpus->finished ? SV_OK : sv_corpus_check_split(corpus, error);
}

/* Takes those of a parent's phrases that have a part in our rounds, after any that are listed. */
static sv_status take_phrases(sv_corpus *corpus, const sv_vocab *parents, sv_error *error)
{
    const uint64_t all_passes = (1ULL << SV_MOST_PHRASE_PASSES) - 1;
    const uint64_t our_passes = (1ULL << corpus->options.phrase_passes) - 1;
    corpus->has_parents_phrases = parents != nullptr;
    for (uint32_t id = 0; id < sv_vocab_size(parents); id++) {
        sv_word phrase;
        uint64_t marks = 0;
        SV_TRY(sv_vocab_at(parents, id, &phrase, error));
        SV_TRY(sv_vocab_count(parents, id, &marks, error));
        if (marks & (our_passes | sv_marks_of_round(SV_LISTED_ROUND)))
            SV_TRY(
                sv_vocab_mark(corpus->phrases, phrase, marks & (our_passes | ~all_passes), error));
    }
    return SV_OK;
}

/* A pass is learnt unless the parent has made it, or a later one. */
static sv_status make_phrases(sv_corpus *corpus, const sv_vocab *parents, sv_error *error)
{
    if (!corpus->phrases)
        SV_TRY(sv_vocab_create_empty(&corpus->phrases, error));
    SV_TRY(take_phrases(corpus, parents, error));
    uint64_t marks = 0;
    for (uint32_t id = 0; id < sv_vocab_size(corpus->phrases); id++)
        marks |= corpus->phrases->counts[id];
    const uint64_t passes_made = marks % (1ULL << SV_MOST_PHRASE_PASSES);
    const int first = marks & SV_PHRASE_IS_LISTED ? SV_LISTED_ROUND : 0;
    for (int round = first; round < corpus->options.phrase_passes; round++) {
        if (round != SV_LISTED_ROUND && passes_made >> round == 0)
            SV_TRY(sv_corpus_learn_pairs(corpus, round, error));
        SV_TRY(sv_corpus_join_phrases(corpus, round, error));
        SV_TRY(sv_corpus_share_counts(corpus, error));
    }
    return SV_OK;
}

/* What only starts a listed phrase is not one. */
static uint64_t count_phrases(const sv_vocab *phrases)
{
    uint64_t count = 0;
    for (uint32_t id = 0; id < sv_vocab_size(phrases); id++)
        count += phrases->counts[id] != SV_PHRASE_STARTS_LISTED;
    return count;
}

sv_status sv_corpus_finish(sv_corpus *corpus, const sv_vocab *parent, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_TRY(sv_corpus_check_open(corpus, error));
    corpus->finished = corpus->broken = true;
    SV_TRY(sv_corpus_check_split(corpus, error));
    SV_TRY(sv_corpus_share_counts(corpus, error));
    const bool has_labels = corpus->options.model == SV_CLASSIFIER;
    if (has_labels && (corpus->phrases || corpus->options.phrase_passes > 0))
        return sv_fail(error, SV_ERROR_OPTION,
                       "a classifier has option wordNgrams in place of phrases");
    const sv_vocab *parents = parent && !has_labels ? parent->phrases : nullptr;
    if (corpus->phrases || parents || corpus->options.phrase_passes > 0)
        SV_TRY(make_phrases(corpus, parents, error));
    if (sv_vocab_size(corpus->phrases) == 0 && corpus->options.phrase_passes == 0) {
        sv_vocab_destroy(corpus->phrases);
        corpus->phrases = nullptr;
    }
    corpus->broken = false;
    return SV_OK;
}

sv_status sv_corpus_describe(const sv_corpus *corpus, sv_corpus_info *info, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(info, error);
    const sv_corpus_sightings *invalid = &corpus->oddities[SV_INVALID_TOKENS];
    const sv_corpus_sightings *overlong = &corpus->oddities[SV_OVERLONG_TOKENS];
    const sv_corpus_sightings *unlabelled = &corpus->oddities[SV_UNLABELLED_LINES];
    const sv_corpus_info filled = {
        .tokens = sv_corpus_total_tokens(corpus),
        .sentences = sv_corpus_total_sentences(corpus),
        .distinct_words = corpus->tally.words.count,
        .phrases = count_phrases(corpus->phrases),
        .invalid_tokens = invalid->count,
        .first_invalid_line = invalid->first_line,
        .first_invalid_source = invalid->first_source,
        .overlong_tokens = overlong->count,
        .first_overlong_line = overlong->first_line,
        .first_overlong_source = overlong->first_source,
        .unlabelled_lines = unlabelled->count,
        .first_unlabelled_line = unlabelled->first_line,
        .first_unlabelled_source = unlabelled->first_source,
        .forgotten_tokens = corpus->tally.forgotten_tokens,
        .spilled_bytes = corpus->codes.size - sv_min(corpus->codes.size, corpus->codes.budget),
    };
    return sv_give_sized(info, &filled, sizeof filled, error);
}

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

/* Empty lines leave no trace, so that how a file ends its lines cannot change the vectors. */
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
