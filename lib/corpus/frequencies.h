/* How frequent a vocabulary's words are, even where it has no counts. */
#ifndef SV_CORPUS_FREQUENCIES_H
#define SV_CORPUS_FREQUENCIES_H

#include "corpus/vocab.h"

/*
 * Gives an array that the caller frees, even after a failure, with a count for each word: its own,
 * or where the vocabulary has none, one that is estimated from its rank. `are_estimates` may be
 * NULL.
 */
sv_status sv_vocab_estimate_counts(const sv_vocab *vocab, float **counts, bool *are_estimates,
                                   sv_error *error);

#endif
