/* Rewriting a corpus with each of a round's phrases joined into one word. */
#include "base/error.h"
#include "corpus/corpus.h"
#include "corpus/joining.h"

enum {
    CHUNK = 1 << 16
};

typedef struct member {
    uint32_t index; /* in the tally */
    bool starts_phrase;
} member;

typedef struct phrase {
    uint64_t marks;
    uint32_t index; /* in the tally, of the word that it becomes */
} phrase;

typedef struct rewriter {
    sv_corpus *corpus;
    int round;
    member *by_code;
    sv_word_table keys; /* the codes of each phrase whose words the corpus has, */
    phrase *phrases;    /* and the rest of what is known of it */
    sv_buffer joined;
    uint32_t *codes; /* a chunk, and those after it that a phrase may take in */
    sv_spool rewritten;
} rewriter;

/* Gives a phrase's codes, and spells it as one word. The count is 0 if the corpus lacks a part. */
static sv_status find_codes(rewriter *self, sv_word text, uint32_t old_words,
                            uint32_t codes[SV_MOST_PHRASE_WORDS], size_t *count, sv_error *error)
{
    const sv_tally *tally = &self->corpus->tally;
    self->joined.length = *count = 0;
    for (sv_word word; (word = sv_take_token(&text)).length > 0;) {
        const uint32_t index = sv_word_table_find(&tally->words, word);
        if (index >= old_words || *count == SV_MOST_PHRASE_WORDS) {
            *count = 0;
            break;
        }
        const char glue =
            *count > 0 ? sv_phrase_glue(self->corpus->rules, sv_buffer_word(&self->joined), word)
                       : '\0';
        codes[(*count)++] = tally->entries[index].code;
        if (!sv_buffer_append(&self->joined, &glue, glue != '\0') ||
            !sv_buffer_append(&self->joined, word.bytes, word.length))
            return sv_fail_memory(error, "phrases");
    }
    return SV_OK;
}

static sv_status list_phrase(rewriter *self, sv_word text, uint64_t marks, uint32_t old_words,
                             sv_error *error)
{
    sv_tally *tally = &self->corpus->tally;
    uint32_t codes[SV_MOST_PHRASE_WORDS];
    size_t count = 0;
    SV_TRY(find_codes(self, text, old_words, codes, &count, error));
    if (count < 2)
        return SV_OK;
    const sv_word key = sv_key_of_numbers(codes, count);
    const sv_word word = sv_buffer_word(&self->joined);
    const uint32_t number = sv_word_table_add(&self->keys, key, sv_word_hash(key));
    if (number == SV_NO_WORD || sv_tally_add(tally, word, sv_word_hash(word), 0,
                                             sv_corpus_length(self->corpus)) == SV_CODE_FORGOTTEN)
        return sv_fail_memory(error, "phrases");
    self->phrases[number] =
        (phrase){.marks = marks, .index = sv_word_table_find(&tally->words, word)};
    self->by_code[codes[0]].starts_phrase = true;
    return SV_OK;
}

static sv_status prepare(rewriter *self, sv_error *error)
{
    const sv_vocab *phrases = self->corpus->phrases;
    const sv_tally *tally = &self->corpus->tally;
    const uint32_t old_words = tally->words.count;
    self->by_code = sv_allocate(tally->code_count, sizeof *self->by_code);
    self->phrases = sv_allocate(phrases->words.count, sizeof *self->phrases);
    self->codes = sv_allocate(CHUNK + SV_PHRASE_LOOK_AHEAD, sizeof *self->codes);
    SV_TRY(sv_check_memory(self->by_code && self->phrases && self->codes, "phrases", error));
    for (uint32_t i = 0; i < old_words; i++)
        self->by_code[tally->entries[i].code].index = i;
    for (uint32_t id = 0; id < phrases->words.count; id++)
        if (phrases->counts[id] & sv_marks_of_round(self->round))
            SV_TRY(list_phrase(self, sv_word_table_at(&phrases->words, id), phrases->counts[id],
                               old_words, error));
    return SV_OK;
}

static uint64_t marks_of_codes(void *context, const uint32_t *codes, size_t count)
{
    const rewriter *self = context;
    if (!self->by_code[codes[0]].starts_phrase)
        return 0;
    const uint32_t number = sv_word_table_find(&self->keys, sv_key_of_numbers(codes, count));
    return number == SV_NO_WORD ? 0 : self->phrases[number].marks;
}

static uint32_t join_codes(void *context, const uint32_t *codes, size_t count)
{
    rewriter *self = context;
    sv_tally_entry *entries = self->corpus->tally.entries;
    const uint32_t number = sv_word_table_find(&self->keys, sv_key_of_numbers(codes, count));
    for (size_t i = 0; i < count; i++)
        entries[self->by_code[codes[i]].index].count--;
    entries[self->phrases[number].index].count++;
    self->corpus->tokens -= count - 1;
    return entries[self->phrases[number].index].code;
}

static sv_status rewrite(rewriter *self, sv_error *error)
{
    sv_corpus *corpus = self->corpus;
    const sv_joiner joiner = {
        .round = self->round, .marks = marks_of_codes, .join = join_codes, .context = self};
    SV_TRY(prepare(self, error));
    for (size_t first = 0, count = 0; first < sv_corpus_length(corpus); first += count) {
        SV_TRY(
            sv_corpus_read_padded(corpus, first, CHUNK + SV_PHRASE_LOOK_AHEAD, self->codes, error));
        count = sv_min(CHUNK, sv_corpus_length(corpus) - first);
        const size_t kept = sv_join_phrases(&joiner, self->codes, &count);
        SV_TRY(sv_spool_append(&self->rewritten, self->codes, kept * sizeof *self->codes, error));
    }
    const sv_spool old = corpus->codes;
    corpus->codes = self->rewritten;
    self->rewritten = old;
    /*
     * sv_corpus_read has replaced every use of a forgotten word, so each code now has one meaning
     * throughout.
     */
    for (uint32_t code = SV_FIRST_WORD_CODE; code < corpus->tally.code_count; code++)
        corpus->tally.births[code] = 0;
    return SV_OK;
}

sv_status sv_corpus_join_phrases(sv_corpus *corpus, int round, sv_error *error)
{
    rewriter self = {
        .corpus = corpus, .round = round, .rewritten = sv_spool_make(corpus->codes.budget)};
    const sv_status status = rewrite(&self, error);
    free(self.by_code);
    free(self.phrases);
    free(self.codes);
    free(self.joined.bytes);
    sv_word_table_release(&self.keys);
    sv_spool_release(&self.rewritten);
    return status;
}
