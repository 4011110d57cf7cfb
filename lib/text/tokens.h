/*
 * A block of text as a list of codes, with a small table of its own that says what they stand
 * for.
 */
#ifndef SV_TEXT_TOKENS_H
#define SV_TEXT_TOKENS_H

#include "text/normalise.h"

enum {
    SV_CODE_LINE_END,
    SV_CODE_FORGOTTEN, /* a word that the corpus dropped to save memory */
    SV_FIRST_WORD_CODE,
};

/* Zero is empty. */
typedef struct sv_tokens {
    sv_text_rules rules;
    sv_word_table words; /* word i has the code SV_FIRST_WORD_CODE + i */
    uint32_t *codes;
    size_t count;
    size_t capacity;

    uint64_t lines;
    uint64_t invalid_count;
    uint64_t lines_before_invalid;
    bool overlong; /* Splitting stopped at a word of more than SV_MOST_WORD_BYTES. */

    struct sv_recent_word *recent;
    sv_normaliser normaliser;
    sv_word_table reworked;    /* tokens that have been through the normaliser, */
    struct sv_rework *reworks; /* and what came of each */
    size_t rework_capacity;
} sv_tokens;

void sv_tokens_release(sv_tokens *tokens);
void sv_tokens_clear(sv_tokens *tokens, sv_text_rules rules);

/* These three append, and return false if memory runs out. */
bool sv_tokens_end_line(sv_tokens *tokens);
/* One word, whatever it holds. */
bool sv_tokens_add_whole(sv_tokens *tokens, sv_word token);
/* The text must be followed by SV_BLOCK_SLACK zero bytes. */
bool sv_tokens_split(sv_tokens *tokens, const char *text, size_t length);

#endif
