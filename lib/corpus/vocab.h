/* sv_vocab: words, their ids and their counts. */
#ifndef SV_CORPUS_VOCAB_H
#define SV_CORPUS_VOCAB_H

#include "base/options.h"
#include "text/word_table.h"

struct sv_vocab {
    sv_word_table words;
    uint64_t *counts;
    size_t count_capacity;
};

sv_status sv_vocab_create_empty(sv_vocab **vocab, sv_error *error);
sv_status sv_vocab_copy(const sv_vocab *source, sv_vocab **copy, sv_error *error);

/* Gives the word the next id. One that is there already is left alone, and the size stays. */
sv_status sv_vocab_add(sv_vocab *vocab, sv_word word, uint64_t count, sv_error *error);

#endif
