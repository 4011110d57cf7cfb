/*
 * The distinct words of a corpus, with their counts and their codes, in bounded memory.
 *
 * When the words outgrow the budget, the rarest are forgotten and their codes are given out again.
 * Each code records where in the corpus its present meaning began, so earlier uses can be told
 * apart without rewriting them.
 */
#ifndef SV_CORPUS_TALLY_H
#define SV_CORPUS_TALLY_H

#include "text/tokens.h"

typedef struct sv_tally_entry {
    uint64_t count;
    uint32_t code;
} sv_tally_entry;

typedef struct sv_tally {
    sv_word_table words;
    /* One for each word. The entries after those hold the codes that are free. */
    sv_tally_entry *entries;
    size_t entry_capacity;
    uint64_t *births; /* by code: the position in the corpus at which its present meaning began */
    size_t birth_capacity;
    uint32_t code_count;
    uint64_t budget;
    uint64_t forgotten_tokens;
} sv_tally;

sv_tally sv_tally_make(uint64_t budget);
void sv_tally_release(sv_tally *tally);

/*
 * Counts `count` uses of a word in a block that starts at `position`. Returns its code, or
 * SV_CODE_FORGOTTEN if memory runs out.
 */
uint32_t sv_tally_add(sv_tally *tally, sv_word word, uint32_t hash, uint64_t count,
                      uint64_t position);

/* If the words are over the budget, forgets the rarest until they take half of it. */
void sv_tally_trim(sv_tally *tally);

#endif
