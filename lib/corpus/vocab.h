/* sv_vocab: words, their ids and their counts, and how text becomes those words. */
#ifndef SV_CORPUS_VOCAB_H
#define SV_CORPUS_VOCAB_H

#include "io/image.h"
#include "text/normalise.h"

struct sv_vocab {
    sv_word_table words;
    uint64_t *counts; /* NULL in a model that has none */
    size_t count_capacity;
    /*
     * The file that the arrays point into, or NULL if the vocabulary owns them. A file may be
     * damaged, so its arrays must be read through sv_vocab_at, sv_vocab_lookup and sv_vocab_count.
     */
    const sv_image *image;

    sv_text_rules rules;
    /* NULL if there are none. joining.h says what their counts mean. */
    sv_vocab *phrases;
};

sv_status sv_vocab_create_empty(sv_vocab **vocab, sv_error *error);

/* Copies the first `count` words. On failure the caller must still destroy the copy. */
sv_status sv_vocab_copy(const sv_vocab *source, size_t count, sv_vocab **copy, sv_error *error);
/* Gives `vocab` these text rules, and a copy of the phrases, which may be NULL. */
sv_status sv_vocab_copy_wording(sv_vocab *vocab, sv_text_rules rules, const sv_vocab *phrases,
                                sv_error *error);

/* Gives the word the next id. One that is there already is left alone, and the size stays. */
sv_status sv_vocab_add(sv_vocab *vocab, sv_word word, uint64_t count, sv_error *error);

/* Adds a phrase if it is new, and gives it these marks beside any that it has. */
sv_status sv_vocab_mark(sv_vocab *phrases, sv_word phrase, uint64_t marks, sv_error *error);

/* Whether any of the phrases, which may be NULL, were listed and not learnt. */
sv_status sv_vocab_has_listed(const sv_vocab *phrases, bool *has_listed, sv_error *error);

/*
 * These check bounds and checksums, so they are safe on a damaged file. The look-up does not
 * normalise the word.
 */
sv_status sv_vocab_at(const sv_vocab *vocab, uint32_t id, sv_word *word, sv_error *error);
sv_status sv_vocab_lookup(const sv_vocab *vocab, sv_word word, uint32_t *id, sv_error *error);

/*
 * Merges `parent` with the vocabulary of a new corpus, and sorts the words by their summed counts.
 * With `keeps_ids`, or if the parent has no counts, the old words stay first and in their order.
 */
sv_status sv_vocab_merge(const sv_vocab *parent, const sv_vocab *fresh, bool keeps_ids,
                         sv_vocab **merged, sv_error *error);

#endif
