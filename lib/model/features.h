/*
 * A line's features, as fastText's classifiers have them. They are each word's own row if it is
 * known, its character n-grams, and then the hashed word n-grams of all the words. The hidden layer
 * is the plain mean of their rows. Training and prediction both find them here.
 */
#ifndef SV_MODEL_FEATURES_H
#define SV_MODEL_FEATURES_H

#include "text/tokens.h"

/* Zero is empty. */
typedef struct sv_numbers {
    uint32_t *at;
    size_t count;
    size_t capacity;
} sv_numbers;

/* What a token adds to any line that it is in. Zero adds nothing. */
typedef struct sv_token_features {
    uint32_t first; /* in the lexicon's rows */
    uint32_t count;
    uint32_t size; /* what it adds to the divisor of the mean, in which buckets with no row count */
    uint32_t hash;
    uint32_t id; /* among the model's words or its labels, or SV_NO_WORD */
    bool is_word;
    bool is_label;
} sv_token_features;

/*
 * A cache of each token's features, by a code that the caller assigns. To start one, set `model`
 * and leave the rest zero.
 */
typedef struct sv_lexicon {
    const sv_model *model;
    sv_token_features *by_code;
    size_t code_count;
    size_t code_capacity;
    sv_numbers rows;
} sv_lexicon;

/* Works out a token's features, and stores them under `code`. */
sv_status sv_lexicon_describe(sv_lexicon *lexicon, uint32_t code, sv_word token, sv_error *error);

/* Forgets every token, and keeps the memory. */
void sv_lexicon_clear(sv_lexicon *lexicon);
void sv_lexicon_release(sv_lexicon *lexicon);

/* Zero is empty. */
typedef struct sv_line_features {
    sv_numbers rows;   /* in fastText's order */
    sv_numbers labels; /* those that the model has */
    size_t size;       /* the divisor of the mean */
    sv_numbers hashes; /* scratch */
} sv_line_features;

/*
 * Appends the rows and the labels of a line, and sets its size. Every code must be below the
 * lexicon's count of them.
 */
sv_status sv_lexicon_expand(const sv_lexicon *lexicon, const uint32_t *codes, size_t count,
                            sv_line_features *line, sv_error *error);
void sv_line_features_release(sv_line_features *line);

#endif
