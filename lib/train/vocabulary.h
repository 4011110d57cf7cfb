/* Choosing the words that a run trains. */
#ifndef SV_TRAIN_VOCABULARY_H
#define SV_TRAIN_VOCABULARY_H

#include "corpus/corpus.h"
#include "model/model.h"

/*
 * Sets the model's vocabulary: a copy of `given`, or else the corpus's frequent words merged with
 * those of `parent`. Either or both may be NULL.
 */
sv_status sv_choose_vocabulary(sv_model *model, const sv_corpus *corpus, const sv_vocab *given,
                               const sv_model *parent, sv_error *error);

#endif
