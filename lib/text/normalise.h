/* Turning a run of bytes between ASCII separators into the words that it stands for. */
#ifndef SV_TEXT_NORMALISE_H
#define SV_TEXT_NORMALISE_H

#include "options/options.h"
#include "text/word_table.h"

/* How text is normalised and split. With every rule off, bytes are left alone, as in fastText. */
typedef struct sv_text_rules {
    bool unicode;
    bool lowercase;
    bool split_punctuation;
    bool split_han;
    bool respells_vietnamese;
} sv_text_rules;

sv_status sv_text_rules_of(const sv_options *options, sv_text_rules *rules, sv_error *error);

/* A quick test that normalising would leave a token as it is. It may give false negatives. */
bool sv_text_is_plain(sv_text_rules rules, sv_word token);

/* The same test for a sentence, in which ASCII separators may stand. */
bool sv_text_keeps_words(sv_text_rules rules, sv_word sentence);

/* Whether text can be cut before the character that starts `rest`, though no separator is there. */
bool sv_text_breaks_before(sv_text_rules rules, sv_word rest);

/* Whether two words make a phrase with no underscore between, as Han characters do. */
bool sv_text_joins_directly(sv_text_rules rules, sv_word left, sv_word right);

/*
 * About how many words a token holds, if most of it is in a script that puts no spaces between
 * them, as Chinese and Thai. For any other, 0.
 */
size_t sv_text_count_unspaced_words(sv_word word);

bool sv_text_has_capital(sv_word word);

/* Whether a word is nothing but punctuation and symbols. */
bool sv_text_is_punctuation(sv_word word);

/* A zeroed struct is valid and empty. */
typedef struct sv_normaliser {
    sv_buffer text; /* the result */
    bool invalid;   /* The token was not UTF-8, and the result is the token itself. */
    int32_t *points;
    size_t point_capacity;
} sv_normaliser;

/*
 * With `split`, the result has spaces between its words and a line feed for each line end, and is
 * otherwise one word. Returns false if memory runs out.
 */
bool sv_normalise(sv_normaliser *normaliser, sv_text_rules rules, sv_word token, bool split);
void sv_normaliser_release(sv_normaliser *normaliser);

#endif
