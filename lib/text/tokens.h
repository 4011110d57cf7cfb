/* A block of text as a list of codes, with its own table of the words that they stand for. */
#ifndef SV_TEXT_TOKENS_H
#define SV_TEXT_TOKENS_H

#include "text/normalise.h"

enum {
    SV_CODE_LINE_END,
    SV_CODE_FORGOTTEN, /* a word that the corpus dropped to save memory */
    SV_FIRST_WORD_CODE,
};

/* What is counted about a text, to be reported along with where it was first seen. */
typedef enum sv_oddity {
    SV_INVALID_TOKENS,   /* not UTF-8, and kept byte for byte */
    SV_OVERLONG_TOKENS,  /* of more than SV_MOST_WORD_BYTES, and skipped */
    SV_UNSPLIT_WORDS,    /* an estimate of the words lost in text without spaces */
    SV_UNLABELLED_LINES, /* which a classifier skips */
    SV_ODDITY_COUNT
} sv_oddity;

typedef struct sv_sightings {
    uint64_t count;
    uint64_t lines_before; /* the number of lines before the first occurrence */
} sv_sightings;

/* A zeroed struct is valid and empty. */
typedef struct sv_tokens {
    sv_text_rules rules;
    /* NULL except for a classifier. A label is never lower-cased or split. */
    const char *label_prefix;
    sv_word_table words; /* word i has the code SV_FIRST_WORD_CODE + i */
    uint32_t *codes;
    size_t count;
    size_t capacity;

    uint64_t lines;
    sv_sightings oddities[SV_ODDITY_COUNT];

    /* Set this before the first use if the words will serve many blocks. It enlarges the cache. */
    bool is_lasting;
    struct sv_recent_word *recent;
    sv_normaliser normaliser;
    sv_word_table reworked;          /* tokens that have been through the normaliser, */
    struct sv_expansion *expansions; /* and the codes that each became */
    size_t expansion_capacity;
    sv_buffer expansion_codes;
    sv_buffer scratch; /* for the callers of these functions */
} sv_tokens;

void sv_tokens_release(sv_tokens *tokens);

/* Forgets the words too. To keep them for more text, just set `count` to 0. */
void sv_tokens_clear(sv_tokens *tokens, sv_text_rules rules, const char *label_prefix);

static inline bool sv_tokens_is_label(const sv_tokens *tokens, uint32_t code)
{
    return code >= SV_FIRST_WORD_CODE &&
           sv_is_label(sv_word_table_at(&tokens->words, code - SV_FIRST_WORD_CODE),
                       tokens->label_prefix);
}

/* Adds to the count of an oddity, and records the line if this is its first occurrence. */
void sv_tokens_note(sv_tokens *tokens, sv_oddity oddity, uint64_t count);

/* Takes account of a later part of an overlong token. */
void sv_tokens_note_skipped(sv_tokens *tokens, sv_word part);

/* These append, and return false if memory runs out. */
bool sv_tokens_end_line(sv_tokens *tokens);
/* Each adds one word without splitting it. The first normalises it, and the second does not. */
bool sv_tokens_add_whole(sv_tokens *tokens, sv_word token);
bool sv_tokens_add_exactly(sv_tokens *tokens, sv_word word);
/*
 * Splits text into words. It must be followed by SV_BLOCK_SLACK readable bytes, the first a zero.
 */
bool sv_tokens_split(sv_tokens *tokens, const char *text, size_t length);

/* fastText's word for the end of a line, which a classifier has as a feature. */
#define SV_LINE_END_WORD "</s>"

#endif
