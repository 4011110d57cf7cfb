#include "train/examples/replay.h"

#include "base/error.h"
#include "train/examples/baskets.h"
#include "train/tuning.h"

#include <math.h>

static constexpr uint32_t ALWAYS = 0x80000000U;

enum {
    LOOK_AHEAD = 192 /* Few codes miss the cache, and those take long. */
};

typedef struct sv_replay_entry {
    uint32_t word;
    uint32_t chance; /* of being kept, out of ALWAYS; 0 outside the vocabulary */
} entry;

/* Returns the number of tokens that the vocabulary covers. */
static uint64_t match_words(sv_replay *replay, const sv_vocab *vocab, uint32_t *codes)
{
    const sv_tally *tally = &replay->corpus->tally;
    const sv_tally *totals = sv_corpus_totals(replay->corpus);
    uint64_t total = 0;
    for (uint32_t id = 0; id < vocab->words.count; id++) {
        const sv_word word = sv_word_table_at(&vocab->words, id);
        uint32_t index = sv_word_table_find(&tally->words, word);
        if (index != SV_NO_WORD)
            codes[id] = tally->entries[index].code;
        if (totals != tally)
            index = sv_word_table_find(&totals->words, word);
        if (index != SV_NO_WORD)
            total += replay->counts[id] = totals->entries[index].count;
    }
    return total;
}

/*
 * Works out the subsampling. With option t, a word whose share of the tokens is f is kept with
 * probability sqrt(t / f) + t / f, as in word2vec.
 */
static sv_status fill_entries(sv_replay *replay, const sv_vocab *vocab, double subsampling,
                              uint32_t *codes, sv_error *error)
{
    const double total = (double)match_words(replay, vocab, codes);
    const double threshold = fmax(subsampling * total, SV_LEAST_SUBSAMPLING_TOKENS);
    double all_uses = 0;
    double top_uses = 0;
    uint32_t present = 0;
    for (uint32_t id = 0; id < vocab->words.count; id++) {
        if (replay->counts[id] == 0)
            continue;
        const double ratio = threshold / (double)replay->counts[id];
        const double chance = subsampling > 0 ? fmin(sqrt(ratio) + ratio, 1) : 1;
        if (codes[id] >= SV_FIRST_WORD_CODE) /* Otherwise only other ranks have it. */
            replay->by_code[codes[id]] =
                (entry){.word = id, .chance = (uint32_t)ceil(chance * ALWAYS)};
        replay->uses[id] = (float)(chance * (double)replay->counts[id]);
        all_uses += replay->uses[id];
        top_uses = fmax(top_uses, replay->uses[id]);
        present++;
    }
    if (present < 2)
        return sv_fail(
            error, SV_ERROR_DATA,
            "training needs at least two words, but the vocabulary has %u from the corpus",
            present);
    replay->top_share = top_uses / all_uses;
    return SV_OK;
}

sv_status sv_replay_init(sv_replay *replay, const sv_corpus *corpus, const sv_vocab *vocab,
                         const sv_options *options, sv_error *error)
{
    *replay = (sv_replay){
        .corpus = corpus,
        .length = sv_corpus_length(corpus),
        .by_code = sv_allocate_private(corpus->tally.code_count, sizeof *replay->by_code),
        .counts = sv_allocate(vocab->words.count, sizeof *replay->counts),
        .uses = sv_allocate(vocab->words.count, sizeof *replay->uses),
        .has_baskets = options->reach == SV_REACH_LINE,
        .shuffled = sv_spool_make(corpus->codes.budget),
    };
    uint32_t *codes = sv_allocate(vocab->words.count, sizeof *codes);
    const sv_status status = replay->by_code && replay->counts && replay->uses && codes
                                 ? fill_entries(replay, vocab, options->subsampling, codes, error)
                                 : sv_fail_memory(error, "the words' frequencies");
    free(codes);
    if (status != SV_OK || !replay->has_baskets)
        return status;
    const sv_random random = {sv_scramble((uint64_t)options->seed)};
    return sv_baskets_shuffle_corpus(corpus, random, &replay->shuffled, error);
}

void sv_replay_release(sv_replay *replay)
{
    free(replay->by_code);
    free(replay->counts);
    free(replay->uses);
    if (replay->has_baskets)
        sv_spool_release(&replay->shuffled);
    *replay = (sv_replay){};
}

/*
 * A linear congruential generator, which costs one multiplication. Only its high bits are random
 * enough.
 */
static uint32_t quick_draw(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

/*
 * Appends the words that survive subsampling to the chunk. Which do cannot be predicted, so there
 * is no branch: every word is written, and `count` moves past only those that are kept. `run`
 * counts the words kept so far in the sentence, and a mask resets it at a line end.
 */
static void subsample(const entry *by_code, const uint32_t *codes, size_t length, size_t readable,
                      uint64_t state, sv_chunk *chunk)
{
    uint32_t *words = chunk->words;
    int32_t *before = chunk->before;
    size_t count = chunk->count;
    int32_t run = 0;
    for (size_t i = 0; i < length; i++) {
        __builtin_prefetch(&by_code[codes[sv_min(i + LOOK_AHEAD, readable - 1)]]);
        const uint32_t code = codes[i];
        const bool kept = quick_draw(&state) >> 1 < by_code[code].chance;
        words[count] = by_code[code].word;
        before[count] = run;
        count += kept;
        run = (run + kept) & -(code != SV_CODE_LINE_END);
    }
    chunk->count = count;
}

static sv_status read_codes(const sv_replay *replay, uint64_t first, size_t count, uint32_t *codes,
                            sv_error *error)
{
    if (!replay->has_baskets)
        return sv_corpus_read(replay->corpus, first, count, codes, error);
    return sv_spool_read(&replay->shuffled, first * sizeof *codes, codes, count * sizeof *codes,
                         error);
}

sv_status sv_replay_read(const sv_replay *replay, sv_passages passages, sv_random *random,
                         sv_chunk *chunk, sv_error *error)
{
    /* `after` is not filled until the end, so until then it holds the raw codes. */
    uint32_t *codes = (uint32_t *)chunk->after;
    size_t total = 0;
    for (uint64_t i = 0, first = passages.first_code; i < passages.count && first < replay->length;
         i++, first += passages.spacing) {
        const size_t length = sv_min(passages.length, replay->length - first);
        SV_TRY(read_codes(replay, first, length, codes + total, error));
        total += length;
    }
    chunk->count = 0;
    for (size_t at = 0; at < total; at += passages.length)
        subsample(replay->by_code, codes + at, sv_min(passages.length, total - at), total - at,
                  sv_random_next(random), chunk);

    int32_t run = 0;
    for (size_t i = chunk->count; i-- > 0;) {
        chunk->after[i] = run;
        run = (run + 1) & -(chunk->before[i] != 0);
    }
    if (replay->has_baskets)
        sv_baskets_shuffle_chunk(chunk, random);
    return SV_OK;
}
