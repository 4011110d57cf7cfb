/* Learning phrases: neighbouring words that stand together far more often than by chance. */
#include "base/error.h"
#include "corpus/corpus.h"
#include "corpus/joining.h"

#include <math.h>

enum {
    CHUNK = 1 << 16,
    LONGEST_PART = 256,
    PAIRS_AHEAD = 16 /* how far ahead a pair's slot is prefetched */
};

typedef struct learner {
    sv_corpus *corpus;
    uint32_t *indices; /* by code: the word's in the tally, or SV_NO_WORD if it cannot be joined */
    uint32_t *codes;   /* a chunk, and the code after it */
    uint32_t (*keys)[2];
    sv_tally counted; /* pairs of indices, which are quicker to count than their words */
    sv_tally spelt;
    sv_tally shared;
} learner;

static double total_of(const sv_corpus *corpus, sv_word word)
{
    const sv_tally *totals = sv_corpus_totals(corpus);
    const uint32_t index = sv_word_table_find(&totals->words, word);
    return index == SV_NO_WORD ? 0 : (double)totals->entries[index].count;
}

static uint64_t least_count(const sv_corpus *corpus)
{
    return sv_max((size_t)corpus->options.min_count, 2);
}

static sv_status prepare(learner *self, sv_error *error)
{
    const sv_corpus *corpus = self->corpus;
    const sv_tally *tally = &corpus->tally;
    self->indices = sv_allocate(tally->code_count, sizeof *self->indices);
    self->codes = sv_allocate(CHUNK + 1, sizeof *self->codes);
    self->keys = sv_allocate(CHUNK + PAIRS_AHEAD, sizeof *self->keys);
    SV_TRY(sv_check_memory(self->indices && self->codes && self->keys, "phrases", error));
    for (uint32_t code = 0; code < tally->code_count; code++)
        self->indices[code] = SV_NO_WORD;
    for (uint32_t i = 0; i < tally->words.count; i++) {
        const sv_word word = sv_word_table_at(&tally->words, i);
        if (word.length <= LONGEST_PART && sv_is_one_token(word) &&
            total_of(corpus, word) >= (double)least_count(corpus) && !sv_text_is_punctuation(word))
            self->indices[tally->entries[i].code] = i;
    }
    return SV_OK;
}

static sv_status count_chunk(learner *self, size_t length, sv_error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        uint32_t *key = self->keys[count];
        key[0] = self->indices[self->codes[i]];
        key[1] = self->indices[self->codes[i + 1]];
        count += key[0] != SV_NO_WORD && key[1] != SV_NO_WORD;
    }
    for (size_t i = 0; i < count; i++) {
        const sv_word key = sv_key_of_numbers(self->keys[i], 2);
        sv_word_table_prefetch(&self->counted.words,
                               sv_word_hash(sv_key_of_numbers(self->keys[i + PAIRS_AHEAD], 2)));
        if (sv_tally_add(&self->counted, key, sv_word_hash(key), 1, 0) == SV_CODE_FORGOTTEN)
            return sv_fail_memory(error, "counting pairs of words");
    }
    sv_tally_trim(&self->counted);
    return SV_OK;
}

static sv_status count_pairs(learner *self, sv_error *error)
{
    for (uint64_t first = 0; first < sv_corpus_length(self->corpus); first += CHUNK) {
        SV_TRY(sv_corpus_read_padded(self->corpus, first, CHUNK + 1, self->codes, error));
        SV_TRY(count_chunk(self, sv_min(CHUNK, sv_corpus_length(self->corpus) - first), error));
    }
    return SV_OK;
}

/*
 * Turns the pairs of indices into text, which means the same on every rank. A shared corpus keeps
 * even the rare pairs, because they may be frequent over all the ranks.
 */
static sv_status spell_pairs(learner *self, sv_error *error)
{
    const sv_corpus *corpus = self->corpus;
    for (uint32_t i = 0; i < self->counted.words.count; i++) {
        const uint64_t count = self->counted.entries[i].count;
        if (count < least_count(corpus) && !corpus->is_shared)
            continue;
        uint32_t key[2];
        memcpy(key, sv_word_table_at(&self->counted.words, i).bytes, sizeof key);
        const sv_word left = sv_word_table_at(&corpus->tally.words, key[0]);
        const sv_word right = sv_word_table_at(&corpus->tally.words, key[1]);
        char text[2 * LONGEST_PART + 1];
        memcpy(text, left.bytes, left.length);
        text[left.length] = ' ';
        memcpy(text + left.length + 1, right.bytes, right.length);
        const sv_word pair = {text, left.length + 1 + right.length};
        if (sv_tally_add(&self->spelt, pair, sv_word_hash(pair), count, 0) == SV_CODE_FORGOTTEN)
            return sv_fail_memory(error, "counting pairs of words");
    }
    return SV_OK;
}

/*
 * Marks the pairs whose normalised pointwise mutual information reaches the threshold:
 *
 *     NPMI(a, b) = log(p(a, b) / (p(a) p(b))) / -log p(a, b)
 *
 * It is 0 for words that meet by chance and 1 for words that never occur apart, so one threshold
 * suits a text of any size. A pair's strength is its NPMI in sixteenths.
 */
static sv_status choose_pairs(sv_corpus *corpus, const sv_tally *pairs, int pass, sv_error *error)
{
    const double tokens = (double)sv_corpus_total_tokens(corpus);
    const bool has_strengths = corpus->options.phrase_order == SV_PHRASES_STRONGEST;
    for (uint32_t i = 0; i < pairs->words.count; i++) {
        const sv_word pair = sv_word_table_at(&pairs->words, i);
        const double count = (double)pairs->entries[i].count;
        sv_word rest = pair;
        const double left = total_of(corpus, sv_take_token(&rest));
        const double right = total_of(corpus, sv_take_token(&rest));
        const double information = log(count * tokens / (left * right));
        const double most_information = log(tokens / count);
        if (information < corpus->options.phrase_threshold * most_information)
            continue;
        const double strength = fmax(
            0, fmin(SV_PHRASE_STRENGTHS * information / most_information, SV_PHRASE_STRENGTHS - 1));
        SV_TRY(sv_vocab_mark(corpus->phrases, pair,
                             sv_marks_of_pair(pass, has_strengths ? (unsigned)strength : 0),
                             error));
    }
    return SV_OK;
}

static sv_status learn(learner *self, int pass, sv_error *error)
{
    sv_corpus *corpus = self->corpus;
    SV_TRY(prepare(self, error));
    SV_TRY(count_pairs(self, error));
    SV_TRY(spell_pairs(self, error));
    if (!corpus->is_shared)
        return choose_pairs(corpus, &self->spelt, pass, error);
    SV_TRY(sv_tally_share(&self->spelt, &corpus->comm, least_count(corpus), &self->shared, error));
    return choose_pairs(corpus, &self->shared, pass, error);
}

sv_status sv_corpus_learn_pairs(sv_corpus *corpus, int pass, sv_error *error)
{
    learner self = {.corpus = corpus,
                    .counted = sv_tally_make(corpus->tally.budget),
                    .spelt = sv_tally_make(0)};
    const sv_status status = learn(&self, pass, error);
    free(self.indices);
    free(self.codes);
    free(self.keys);
    sv_tally_release(&self.counted);
    sv_tally_release(&self.spelt);
    sv_tally_release(&self.shared);
    return status;
}
