/*
 * Finding the known words that are spelt nearly like an unseen one, by symmetric deletion. Each
 * word is filed under itself and under all that deleting one letter leaves, and a query looks under
 * the same keys of its own. So the work does not depend on the size of the alphabet.
 */
#ifndef SV_MODEL_SPELLING_INDEX_H
#define SV_MODEL_SPELLING_INDEX_H

#include "corpus/vocab.h"
#include "text/letters.h"

constexpr size_t SV_MOST_CANDIDATES = 64;

/* Zero is empty. */
typedef struct sv_spelling_index {
    uint32_t *starts;  /* of each slot's entries, and the end of the last */
    uint32_t *entries; /* a word's id, and above it some more bits of the key's hash */
    uint32_t slot_count;
    float *counts; /* by id */
} sv_spelling_index;

/* Release the index even if this fails. */
sv_status sv_spelling_index_make(sv_spelling_index *index, const sv_vocab *vocab, sv_error *error);
void sv_spelling_index_release(sv_spelling_index *index);

/* Zero is empty. Where there are too many, those with the first ids are kept. */
typedef struct sv_candidates {
    size_t count;
    uint32_t ids[SV_MOST_CANDIDATES];
} sv_candidates;

/* Adds every word within one slip of `typed`, and some that are further off. */
void sv_spelling_index_find(const sv_spelling_index *index, const sv_letters *typed,
                            sv_candidates *candidates);

#endif
