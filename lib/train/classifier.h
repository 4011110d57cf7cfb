/*
 * What is particular to setting up a classifier: its labels, and what it takes from a parent. From
 * a word model that is the words' vectors. From another classifier it is everything, and if that
 * was pruned, no feature or label is added to it.
 */
#ifndef SV_TRAIN_CLASSIFIER_H
#define SV_TRAIN_CLASSIFIER_H

#include "model/model.h"
#include "train/examples/labelled.h"

/* Sets the model's labels, and its words unless it has them. `parent` may be NULL. */
sv_status sv_classifier_choose_words(sv_model *model, const sv_corpus *corpus,
                                     const sv_model *parent, sv_error *error);

/* sv_labelled_init, with the buckets that the parent has learnt anything for. */
sv_status sv_classifier_list_lines(sv_labelled *labelled, sv_model *model, const sv_corpus *corpus,
                                   const sv_model *parent, sv_error *error);

/* Copies the parent's rows over the model's first ones. Call it after sv_start_rows. */
sv_status sv_classifier_inherit_rows(sv_model *model, const sv_model *parent, sv_error *error);

#endif
