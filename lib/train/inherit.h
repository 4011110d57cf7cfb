/* Filling a run's first rows from the model that it goes on from. */
#ifndef SV_TRAIN_INHERIT_H
#define SV_TRAIN_INHERIT_H

#include "train/input/input.h"

/*
 * Takes a model whose rows are floats, fresh from sv_start_rows. `parent` keeps a copy of the
 * output rows where export needs one, and its `model` becomes NULL.
 */
sv_status sv_inherit_rows(const sv_model *model, const sv_input *input, sv_parent *parent,
                          uint32_t threads, sv_error *error);

/* Copies the floats of each n-gram row that is no word's own from the same bucket of `old`. */
sv_status sv_copy_bucket_rows(const sv_model *model, const sv_model *old, sv_error *error);

#endif
