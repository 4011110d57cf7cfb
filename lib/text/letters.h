/*
 * A word as an array of letters in any script, and the slips (typing errors) by which one word
 * becomes another.
 */
#ifndef SV_TEXT_LETTERS_H
#define SV_TEXT_LETTERS_H

#include "text/word_table.h"

constexpr size_t SV_MOST_LETTERS = 40;
constexpr float SV_DEAREST_SLIP = 7; /* the highest cost of one slip in sv_letters_slip_cost */

typedef struct sv_letters {
    size_t count;
    int32_t at[SV_MOST_LETTERS]; /* code points */
} sv_letters;

/*
 * Whether a word holds a digit or a slash, as numbers, codes and addresses do. Two of those that
 * are spelt alike need have nothing in common.
 */
bool sv_word_is_code(sv_word word);

/* Returns false for what cannot be misspelt: a code, a word that is too long, or bad UTF-8. */
bool sv_letters_of(sv_word word, sv_letters *letters);

sv_letters sv_letters_without(const sv_letters *letters, size_t place);

/*
 * Writes a hash of the word, and then of each distinct word that deleting one letter leaves, and
 * returns how many. Two words that are one slip apart always have one of these in common.
 */
size_t sv_letters_hash_deletions(const sv_letters *letters, uint64_t hashes[SV_MOST_LETTERS + 1]);

/*
 * How unlikely it is that `meant` was typed as `typed`, as the sum of the negative logarithms of
 * the slips' chances. It is the Damerau-Levenshtein distance with a cost for each kind of slip.
 */
float sv_letters_slip_cost(const sv_letters *meant, const sv_letters *typed);

#endif
