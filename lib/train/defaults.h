/* The options that a run leaves to the library. */
#ifndef SV_TRAIN_DEFAULTS_H
#define SV_TRAIN_DEFAULTS_H

#include "model/model.h"

/* Refuses combinations that cannot be, and settles the rule and the schedule. */
sv_status sv_choose_method(sv_options *options, sv_error *error);

/*
 * Then gives a value to each other option that is auto, once the words are known. `parent` may
 * be NULL. If `may_drop_ngrams`, a vocabulary of ids is trained without them.
 */
sv_status sv_choose_defaults(sv_options *options, const sv_vocab *vocab, const sv_model *parent,
                             bool may_drop_ngrams, sv_error *error);

#endif
