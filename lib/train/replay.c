#include "train/replay.h"

#include "base/error.h"

#include <math.h>

#define ALWAYS 0x80000000U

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

static sv_status fill_entries(sv_replay *replay, const sv_vocab *vocab, double subsampling,
                              uint32_t *codes, sv_error *error)
{
    const double total = (double)match_words(replay, vocab, codes);
    /* In a tiny corpus every word is frequent, and next to nothing would be left to train on. */
    const double threshold = fmax(subsampling * total, 2);
    double all_uses = 0;
    double top_uses = 0;
    uint32_t present = 0;
    for (uint32_t id = 0; id < vocab->words.count; id++) {
        if (replay->counts[id] == 0)
            continue;
        const double ratio = threshold / (double)replay->counts[id];
        const double chance = subsampling > 0 ? fmin(sqrt(ratio) + ratio, 1) : 1;
        if (codes[id] >= SV_FIRST_WORD_CODE) /* Otherwise only other ranks have it. */
            replay->by_code[codes[id]] = (entry){id, (uint32_t)ceil(chance * ALWAYS)};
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
                         double subsampling, sv_error *error)
{
    *replay = (sv_replay){
        .corpus = corpus,
        .length = sv_corpus_length(corpus),
        .by_code = sv_allocate_private(corpus->tally.code_count, sizeof *replay->by_code),
        .counts = sv_allocate(vocab->words.count, sizeof *replay->counts),
        .uses = sv_allocate(vocab->words.count, sizeof *replay->uses),
    };
    uint32_t *codes = sv_allocate(vocab->words.count, sizeof *codes);
    const sv_status status = replay->by_code && replay->counts && replay->uses && codes
                                 ? fill_entries(replay, vocab, subsampling, codes, error)
                                 : sv_fail_memory(error, "the words' frequencies");
    free(codes);
    return status;
}

void sv_replay_release(sv_replay *replay)
{
    free(replay->by_code);
    free(replay->counts);
    free(replay->uses);
    *replay = (sv_replay){0};
}

/* One multiplication a draw. Only its high bits are good. */
static uint32_t quick_draw(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

sv_status sv_replay_read(const sv_replay *replay, uint64_t first, size_t length, sv_random *random,
                         sv_stretch *stretch, sv_error *error)
{
    enum {
        LOOK_AHEAD = 192
    }; /* Few codes miss the cache, and those take long. */
    uint32_t *words = stretch->words;
    int32_t *before = stretch->before;
    int32_t *after = stretch->after;
    uint32_t *codes = (uint32_t *)after;
    SV_TRY(sv_corpus_read(replay->corpus, first, length, codes, error));
    const entry *by_code = replay->by_code;

    /* Whether a word is kept cannot be predicted, so nothing here branches on it. */
    uint64_t state = sv_random_next(random);
    size_t count = 0;
    int32_t run = 0;
    for (size_t i = 0; i < length; i++) {
        __builtin_prefetch(&by_code[codes[sv_min(i + LOOK_AHEAD, length - 1)]]);
        const uint32_t code = codes[i];
        const bool kept = quick_draw(&state) >> 1 < by_code[code].chance;
        words[count] = by_code[code].word;
        before[count] = run;
        count += kept;
        run = (run + kept) & -(code != SV_CODE_LINE_END);
    }
    run = 0;
    for (size_t i = count; i-- > 0;) {
        after[i] = run;
        run = (run + 1) & -(before[i] != 0);
    }
    stretch->count = count;
    return SV_OK;
}
