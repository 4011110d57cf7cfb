/* A block of text as a list of codes, with a small table of its own that says what they stand for. */
#ifndef SV_TEXT_TOKENS_H
#define SV_TEXT_TOKENS_H

#include "text/word_table.h"

enum {
    SV_CODE_LINE_END,
    SV_CODE_FORGOTTEN, /* a word that the corpus dropped to save memory */
    SV_FIRST_WORD_CODE,
};

/* Zero is empty. */
typedef struct sv_tokens {
    sv_word_table words; /* word i has the code SV_FIRST_WORD_CODE + i */
    uint32_t *codes;
    size_t count;
    size_t capacity;
    uint64_t line_feeds;
    bool overlong; /* Splitting stopped at a word of more than SV_MOST_WORD_BYTES. */
    struct sv_recent_word *recent;
} sv_tokens;

void sv_tokens_release(sv_tokens *tokens);
void sv_tokens_clear(sv_tokens *tokens);

/* fastText's separators: NUL, tab, line feed, vertical tab, form feed, carriage return and space. */
static inline bool sv_is_separator(char byte)
{
    return byte == ' ' || byte == '\0' || (byte >= '\t' && byte <= '\r');
}

/* These three append, and return false if memory runs out. */
bool sv_tokens_add_code(sv_tokens *tokens, uint32_t code);
bool sv_tokens_add_word(sv_tokens *tokens, sv_word word);
/* The text must be followed by SV_BLOCK_SLACK zero bytes. */
bool sv_tokens_split(sv_tokens *tokens, const char *text, size_t length);

#endif
