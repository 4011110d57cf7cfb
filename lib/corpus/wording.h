/*
 * Turning a query into words in the same way as the vocabulary's corpus: by normalising it,
 * splitting it and joining its phrases.
 */
#ifndef SV_CORPUS_WORDING_H
#define SV_CORPUS_WORDING_H

#include "corpus/vocab.h"

/* Scratch space, which results point into until its next use. It starts as zero. */
typedef struct sv_wording {
    sv_normaliser normaliser;
    sv_buffer text;
    sv_buffer starts; /* of the text's words, as uint32_t */
} sv_wording;

void sv_wording_release(sv_wording *wording);

/* Sets `text` to the sentence's words, with one space between. Returns false if memory runs out. */
bool sv_wording_normalise(sv_wording *wording, sv_text_rules rules, sv_word sentence);

/* Some words of a sentence, and then perhaps a key: a word of the vocabulary that holds spaces. */
typedef struct sv_clause {
    sv_word words; /* normalised, with phrases joined */
    sv_word key;
} sv_clause;

/*
 * Takes off the front of a sentence all up to the end of its first key, or else all of it. Only a
 * whole field between tabs can be a key.
 */
sv_status sv_wording_take_clause(sv_wording *wording, const sv_vocab *vocab, sv_word *sentence,
                                 sv_clause *clause, sv_error *error);

/* Takes the clause's next word, and last of all its key. Returns an empty word at the end. */
static inline sv_word sv_clause_take_word(sv_clause *clause)
{
    sv_word word = sv_take_token(&clause->words);
    if (word.length == 0) {
        word = clause->key;
        clause->key.length = 0;
    }
    return word;
}

typedef struct sv_term {
    uint32_t id;  /* or SV_NO_WORD */
    sv_word form; /* as the corpus would have had it */
    bool several; /* The corpus would have split it, and `form` is for sv_take_token. */
} sv_term;

/* Looks up one word of a query: as it stands, then normalised, and then split and joined. */
sv_status sv_wording_of_word(sv_wording *wording, const sv_vocab *vocab, sv_word word,
                             sv_term *term, sv_error *error);

#endif
