/* Telling a vocabulary of ids, such as item_00001234 or URLs, from that of a language. */
#ifndef SV_CORPUS_IDENTIFIERS_H
#define SV_CORPUS_IDENTIFIERS_H

#include "corpus/vocab.h"

/* Whether most words' spelling says nothing of their meaning. The vocabulary must not be mapped. */
bool sv_vocab_holds_ids(const sv_vocab *vocab);

#endif
