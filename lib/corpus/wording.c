#include "corpus/wording.h"

#include "base/error.h"
#include "corpus/joining.h"

void sv_wording_release(sv_wording *wording)
{
    sv_normaliser_release(&wording->normaliser);
    free(wording->text.bytes);
    free(wording->starts.bytes);
}

/*
 * Puts one space between words, so that any run of them is spelt as a vocabulary of phrases has it.
 */
static bool append_words(sv_buffer *text, sv_word words)
{
    for (sv_word word; (word = sv_take_token(&words)).length > 0;)
        if ((text->length > 0 && !sv_buffer_append(text, " ", 1)) ||
            !sv_buffer_append(text, word.bytes, word.length))
            return false;
    return true;
}

bool sv_wording_normalise(sv_wording *wording, sv_text_rules rules, sv_word sentence)
{
    wording->text.length = 0;
    for (sv_word token; (token = sv_take_token(&sentence)).length > 0;) {
        if (!sv_text_is_plain(rules, token)) {
            if (!sv_normalise(&wording->normaliser, rules, token, true))
                return false;
            token = sv_buffer_word(&wording->normaliser.text);
        }
        if (!append_words(&wording->text, token))
            return false;
    }
    return true;
}

/* One round of joining over a text. The joiner's tokens are the offsets at which words start. */
typedef struct joining {
    sv_buffer *text;
    const sv_vocab *vocab;
    uint64_t wanted; /* the marks of the rounds that may still find something to join */
    sv_status status;
    sv_error *error;
} joining;

static sv_word word_at(const sv_buffer *text, uint32_t start)
{
    return sv_take_token(&(sv_word){text->bytes + start, text->length - start});
}

static uint64_t marks_of_words(void *context, const uint32_t *starts, size_t count)
{
    joining *self = context;
    const uint32_t last = starts[count - 1];
    if (self->status != SV_OK || last == self->text->length)
        return 0;
    const sv_word phrase = {self->text->bytes + starts[0],
                            last - starts[0] + word_at(self->text, last).length};
    uint32_t id = SV_NO_WORD;
    uint64_t marks = 0;
    self->status = sv_vocab_lookup(self->vocab->phrases, phrase, &id, self->error);
    if (self->status == SV_OK && id != SV_NO_WORD)
        self->status = sv_vocab_count(self->vocab->phrases, id, &marks, self->error);
    self->wanted |= marks;
    return marks;
}

/* Overwrites the spaces with underscores, or with zeros that join_phrases later removes. */
static uint32_t join_words(void *context, const uint32_t *starts, size_t count)
{
    joining *self = context;
    for (size_t i = 1; i < count; i++) {
        const sv_word left = {self->text->bytes + starts[i - 1], starts[i] - 1 - starts[i - 1]};
        self->text->bytes[starts[i] - 1] =
            sv_phrase_glue(self->vocab->rules, left, word_at(self->text, starts[i]));
    }
    self->wanted = UINT64_MAX;
    return starts[0];
}

/* Lists the offset of each word, and then that of the end of the text. */
static sv_status list_starts(sv_wording *wording, sv_error *error)
{
    sv_word rest = sv_buffer_word(&wording->text);
    if (rest.length >= UINT32_MAX)
        return sv_fail(error, SV_ERROR_LIMIT, "a query with phrases must be shorter than 4 GB");
    wording->starts.length = 0;
    for (sv_word word = rest; word.length > 0;) {
        word = sv_take_token(&rest);
        const uint32_t start = (uint32_t)(word.bytes - wording->text.bytes);
        SV_TRY(sv_check_memory(sv_buffer_append(&wording->starts, &start, sizeof start), "a query",
                               error));
    }
    return SV_OK;
}

static sv_status join_phrases(sv_wording *wording, const sv_vocab *vocab, int round,
                              uint64_t *wanted, sv_error *error)
{
    sv_buffer *text = &wording->text;
    joining joining = {.text = text, .vocab = vocab, .error = error};
    SV_TRY(list_starts(wording, error));
    size_t words = wording->starts.length / sizeof(uint32_t) - 1;
    const sv_joiner joiner = {
        .round = round, .marks = marks_of_words, .join = join_words, .context = &joining};
    (void)sv_join_phrases(&joiner, (uint32_t *)wording->starts.bytes, &words);
    SV_TRY(joining.status);
    *wanted = joining.wanted;

    size_t kept = 0;
    for (size_t at = 0; at < text->length; at++)
        if (text->bytes[at] != '\0')
            text->bytes[kept++] = text->bytes[at];
    text->length = kept;
    return SV_OK;
}

/* Gives the words of a sentence, normalised and with phrases joined, for sv_take_token. */
static sv_status split_sentence(sv_wording *wording, const sv_vocab *vocab, sv_word sentence,
                                sv_word *words, sv_error *error)
{
    const sv_text_rules rules = vocab->rules;
    *words = sentence;
    if (!vocab->phrases && sv_text_keeps_words(rules, sentence))
        return SV_OK;
    SV_TRY(sv_check_memory(sv_wording_normalise(wording, rules, sentence), "a query", error));
    bool has_listed = false;
    SV_TRY(sv_vocab_has_listed(vocab->phrases, &has_listed, error));
    /* The first round looks up every pair, and so finds out which other rounds are needed. */
    uint64_t wanted = vocab->phrases && wording->text.length > 0 ? UINT64_MAX : 0;
    for (int round = has_listed ? SV_LISTED_ROUND : 0; round < SV_MOST_PHRASE_PASSES; round++)
        if (wanted & sv_marks_of_round(round))
            SV_TRY(join_phrases(wording, vocab, round, &wanted, error));
    *words = sv_buffer_word(&wording->text);
    return SV_OK;
}

sv_status sv_wording_take_clause(sv_wording *wording, const sv_vocab *vocab, sv_word *sentence,
                                 sv_clause *clause, sv_error *error)
{
    sv_word words = {sentence->bytes, 0};
    *clause = (sv_clause){};
    while (sentence->length > 0 && clause->key.length == 0) {
        const char *tab = memchr(sentence->bytes, '\t', sentence->length);
        const size_t length = tab ? (size_t)(tab + 1 - sentence->bytes) : sentence->length;
        const sv_word field = sv_trim((sv_word){sentence->bytes, length});
        *sentence = (sv_word){sentence->bytes + length, sentence->length - length};
        uint32_t id = SV_NO_WORD;
        if (memchr(field.bytes, ' ', field.length))
            SV_TRY(sv_vocab_lookup(vocab, field, &id, error));
        if (id == SV_NO_WORD)
            words.length += length;
        else
            clause->key = field;
    }
    return split_sentence(wording, vocab, words, &clause->words, error);
}

sv_status sv_wording_of_word(sv_wording *wording, const sv_vocab *vocab, sv_word word,
                             sv_term *term, sv_error *error)
{
    *term = (sv_term){.form = word};
    SV_TRY(sv_vocab_lookup(vocab, word, &term->id, error));
    if (term->id != SV_NO_WORD || sv_text_is_plain(vocab->rules, word))
        return SV_OK;

    /* A token that was given ready-made to the corpus was never split, so try it whole first. */
    SV_TRY(sv_check_memory(sv_normalise(&wording->normaliser, vocab->rules, word, false), "a query",
                           error));
    term->form = sv_buffer_word(&wording->normaliser.text);
    SV_TRY(sv_vocab_lookup(vocab, term->form, &term->id, error));
    if (term->id != SV_NO_WORD)
        return SV_OK;

    sv_word words;
    SV_TRY(split_sentence(wording, vocab, word, &words, error));
    sv_word rest = words;
    const sv_word first = sv_take_token(&rest);
    term->several = sv_take_token(&rest).length > 0;
    term->form = term->several ? words : first;
    return term->several ? SV_OK : sv_vocab_lookup(vocab, first, &term->id, error);
}

sv_status sv_vocab_find(const sv_vocab *vocab, const char *word, size_t length, uint32_t *id,
                        sv_error *error)
{
    SV_REQUIRE(vocab, error);
    SV_REQUIRE(word, error);
    SV_REQUIRE(id, error);
    sv_wording wording = {};
    sv_term term;
    const sv_status status =
        sv_wording_of_word(&wording, vocab, (sv_word){word, length}, &term, error);
    sv_wording_release(&wording);
    *id = term.id;
    return status;
}
