/* Creating a corpus, checking its state, finishing it and describing it. */
#include "corpus/corpus.h"

#include "base/error.h"
#include "corpus/joining.h"

#include <inttypes.h>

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

/*
 * A script without spaces, such as Chinese, yields whole clauses as tokens. The corpus is refused
 * if the words lost in that way number more than half its tokens, unless they are so few that they
 * could be a single quotation.
 */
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

/*
 * Copies the phrases of the model that training continues from, after any that the user listed.
 * Marks of passes that this corpus will not make are left out.
 */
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

/*
 * Runs each round of joining that joining.h describes. A pass learns new pairs only if the parent
 * model has no phrases from that pass or a later one.
 */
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

/* An entry that is only the prefix of a longer listed phrase is not counted. */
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
