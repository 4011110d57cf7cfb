/* A whole run of training in one call, for autotuning and quantising. */
#ifndef SV_TUNE_JOB_H
#define SV_TUNE_JOB_H

#include "subvec.h"

/* Creates, runs and finishes a trainer. `parent` and `progress` may be NULL. */
sv_status sv_train_whole(const sv_corpus *corpus, const sv_model *parent, const sv_options *options,
                         sv_progress_fn progress, void *user, sv_model **model, sv_error *error);

#endif
