/* Treating the text of a query as a vocabulary's corpus was treated. */
#ifndef SV_CORPUS_WORDING_H
#define SV_CORPUS_WORDING_H

#include "corpus/vocab.h"

/* Scratch space, which results point into until its next use. Zero is empty. */
typedef struct sv_wording {
    sv_normaliser normaliser;
    sv_buffer text;
} sv_wording;

void sv_wording_release(sv_wording *wording);

/* Gives the words of a sentence, normalised and with phrases joined, for sv_take_token. */
sv_status sv_wording_of_sentence(sv_wording *wording, const sv_vocab *vocab, sv_word sentence,
                                 sv_word *words, sv_error *error);

typedef struct sv_term {
    uint32_t id;  /* or SV_NO_WORD */
    sv_word form; /* as the corpus would have had it */
    bool several; /* The corpus would have split it, and `form` is for sv_take_token. */
} sv_term;

sv_status sv_wording_of_word(sv_wording *wording, const sv_vocab *vocab, sv_word word,
                             sv_term *term, sv_error *error);

#endif
