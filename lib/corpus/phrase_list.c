/* Phrases that the user lists, in memory or in a file. */
#include "base/error.h"
#include "corpus/corpus.h"
#include "corpus/joining.h"
#include "corpus/wording.h"
#include "io/unpack.h"
#include "text/decoder.h"
#include "text/lines.h"

constexpr size_t LONGEST_PHRASE = 1024;

/* Everything but `corpus` starts as zero. */
typedef struct lister {
    sv_corpus *corpus;
    sv_wording wording;
    sv_cutter cutter;
    sv_buffer block;
    size_t phrases; /* of two words or more */
} lister;

/* Marks the phrase as listed, and each of its prefixes of two words or more as the start of one. */
static sv_status mark_phrase(lister *self, sv_word words, sv_error *error)
{
    sv_corpus *corpus = self->corpus;
    sv_word rest = words;
    (void)sv_take_token(&rest);
    for (size_t count = 2; sv_take_token(&rest).length > 0; count++) {
        if (count > SV_MOST_PHRASE_WORDS)
            return sv_fail(error, SV_ERROR_LIMIT, "a phrase has more than %zu words",
                           SV_MOST_PHRASE_WORDS);
        if (!corpus->phrases)
            SV_TRY(sv_vocab_create_empty(&corpus->phrases, error));
        const sv_word so_far = {words.bytes, words.length - rest.length};
        SV_TRY(sv_vocab_mark(corpus->phrases, so_far,
                             rest.length > 0 ? SV_PHRASE_STARTS_LISTED : SV_PHRASE_IS_LISTED,
                             error));
        self->phrases += rest.length == 0;
    }
    return SV_OK;
}

/* Underscores count as spaces. A single word, which dictionaries also list, is ignored. */
static sv_status add_phrase(lister *self, sv_word phrase, sv_error *error)
{
    char spaced[LONGEST_PHRASE];
    if (phrase.length > LONGEST_PHRASE)
        return sv_fail(error, SV_ERROR_LIMIT, "a phrase is longer than %zu bytes", LONGEST_PHRASE);
    for (size_t i = 0; i < phrase.length; i++)
        spaced[i] = phrase.bytes[i] == '_' ? ' ' : phrase.bytes[i];
    const bool normalised =
        sv_wording_normalise(&self->wording, self->corpus->rules, (sv_word){spaced, phrase.length});
    SV_TRY(sv_check_memory(normalised, "phrases", error));
    return mark_phrase(self, sv_buffer_word(&self->wording.text), error);
}

static sv_status finish_listing(lister *self, sv_status status)
{
    self->corpus->broken = status != SV_OK;
    sv_wording_release(&self->wording);
    free(self->block.bytes);
    return status;
}

sv_status sv_corpus_add_phrases(sv_corpus *corpus, const char *text, const size_t *offsets,
                                size_t count, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_TRY(sv_packed_check(text, offsets, count, error));
    SV_TRY(sv_corpus_check_open(corpus, error));
    lister self = {.corpus = corpus};
    sv_status status = SV_OK;
    for (size_t i = 0; i < count && status == SV_OK; i++) {
        status = add_phrase(&self, sv_packed_at(text, offsets, i), error);
        if (status != SV_OK)
            sv_error_locate(error, "phrase %zu", i + 1);
    }
    return finish_listing(&self, status);
}

/*
 * Removes the count that may follow a phrase after a tab. Chinese dictionaries put their counts
 * after a space, which is unambiguous because a Chinese phrase contains none.
 */
static sv_word phrase_of_line(sv_word line, sv_text_rules rules)
{
    const char *tab = memchr(line.bytes, '\t', line.length);
    line.length = tab ? (size_t)(tab - line.bytes) : line.length;
    sv_word rest = line;
    const sv_word first = sv_take_token(&rest);
    const bool has_count = sv_field_position(sv_take_token(&rest)) != SV_NOT_A_POSITION;
    return rules.split_han && has_count && sv_text_count_unspaced_words(first) > 0 ? first : line;
}

static sv_status add_lines(lister *self, sv_error *error)
{
    size_t number = 1;
    do {
        SV_TRY(sv_cutter_next(&self->cutter, &self->block, error));
        for (sv_word rest = sv_buffer_word(&self->block); rest.length > 0; number++) {
            const sv_word phrase =
                phrase_of_line(sv_trim(sv_take_line(&rest)), self->corpus->rules);
            const sv_status status = add_phrase(self, phrase, error);
            if (status != SV_OK) {
                sv_error_locate(error, "line %zu", number);
                return status;
            }
        }
    } while (self->block.length > 0);
    return SV_OK;
}

static sv_status add_contents(void *context, sv_source *bytes, const char *, sv_error *error)
{
    lister *self = context;
    sv_decoder decoder;
    sv_status status = sv_decoder_open(&decoder, bytes, self->corpus->options.encoding, error);
    self->cutter = (sv_cutter){.source = decoder.text,
                               .find_cut = sv_cut_after_last_line,
                               .longest_unit = SV_MOST_WORD_BYTES};
    if (status == SV_OK)
        status = sv_decoder_check_text(&decoder, error);
    if (status == SV_OK)
        status = add_lines(self, error);
    sv_cutter_release(&self->cutter);
    sv_decoder_close(&decoder);
    return status;
}

sv_status sv_corpus_add_phrase_file(sv_corpus *corpus, const char *path, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(path, error);
    SV_TRY(sv_corpus_check_open(corpus, error));
    sv_file_source file;
    SV_TRY(sv_file_source_open(&file, path, error));
    lister self = {.corpus = corpus};
    sv_status status = sv_unpack(&file.source, path, add_contents, &self, error);
    sv_file_source_close(&file);
    if (status == SV_OK && self.phrases == 0)
        status = sv_fail(error, SV_ERROR_DATA,
                         "%s: no line has two words or more; Chinese needs option splitHan", path);
    return finish_listing(&self, status);
}
