/* sv_trainer: the model being trained, and what every worker reads to train it. */
#ifndef SV_TRAIN_TRAINER_H
#define SV_TRAIN_TRAINER_H

#include "train/cache.h"
#include "train/replay.h"
#include "train/sampler.h"

typedef struct sv_loss_total {
    double loss;
    double predictions;
} sv_loss_total;

struct sv_trainer {
    sv_model *model; /* NULL once it has been handed over */
    sv_plan plan;
    sv_replay replay;
    sv_sampler sampler;
    sv_bags bags;   /* only with subwords */
    sv_cache cache; /* only with subwords, in tiles */
    struct sv_worker **workers;

    uint64_t ranges_done; /* over all epochs */
    sv_loss_total epoch_total;
    sv_status failure; /* what ruined the model, if anything has */
};

static inline uint64_t sv_trainer_range_total(const sv_trainer *trainer)
{
    return trainer->plan.range_count * (uint64_t)trainer->model->options.epochs;
}

sv_status sv_trainer_check_usable(const sv_trainer *trainer, sv_error *error);
sv_status sv_trainer_fail_diverged(const sv_trainer *trainer, sv_error *error);

#endif
