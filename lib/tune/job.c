#include "tune/job.h"

sv_status sv_train_whole(const sv_corpus *corpus, const sv_model *parent, const sv_options *options,
                         sv_progress_fn progress, void *user, sv_model **model, sv_error *error)
{
    sv_trainer *trainer = nullptr;
    sv_status status = parent ? sv_trainer_create_from(corpus, parent, options, &trainer, error)
                              : sv_trainer_create(corpus, nullptr, options, &trainer, error);
    if (status == SV_OK)
        status = sv_trainer_run(trainer, progress, user, error);
    if (status == SV_OK)
        status = sv_trainer_finish(trainer, model, error);
    sv_trainer_destroy(trainer);
    return status;
}
