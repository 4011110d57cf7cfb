/* Settling a run's options. The three functions are called in this order. */
#ifndef SV_TRAIN_DEFAULTS_H
#define SV_TRAIN_DEFAULTS_H

#include "corpus/corpus.h"
#include "model/model.h"

/*
 * Adds to the caller's options the text options of the corpus and those inherited from `parent`,
 * which may be NULL. Fails if they conflict.
 */
sv_status sv_combine_options(sv_options *options, const sv_corpus *corpus, const sv_model *parent,
                             sv_error *error);

/* Refuses options that contradict each other, and chooses the rule and the schedule. */
sv_status sv_choose_method(sv_options *options, sv_error *error);

/*
 * Gives a value to every other option that is auto, once the words are known. `parent` may be NULL.
 * If `may_drop_ngrams`, a vocabulary of identifiers is trained without n-grams.
 */
sv_status sv_choose_defaults(sv_options *options, const sv_vocab *vocab, const sv_model *parent,
                             bool may_drop_ngrams, sv_error *error);

#endif
