/* sv_trainer: the model being trained, and what every worker reads to train it. */
#ifndef SV_TRAIN_TRAINER_H
#define SV_TRAIN_TRAINER_H

#include "train/parent.h"
#include "train/replay.h"
#include "train/sampler.h"
#include "train/weights.h"

typedef struct sv_loss_total {
    double loss;
    double predictions;
} sv_loss_total;

struct sv_trainer {
    sv_model *model; /* NULL once it has been handed over */
    sv_parent parent;
    sv_plan plan;
    sv_replay replay;
    sv_sampler sampler;
    const sv_tree *tree; /* only under hs */
    float *output_uses;  /* by row, in an epoch */
    double untrained_loss;
    sv_bags bags;   /* only with subwords */
    sv_cache cache; /* only with subwords, in tiles */

    sv_weights *weights; /* plan.copies of them, or one that is the model's own rows */
    struct sv_worker **workers;
    struct sv_merger *merger; /* only with copies */
    sv_comm *comm;            /* only in a cluster */
    uint64_t all_copies;      /* over all ranks */
    uint64_t text_checksum;

    /* A step is a range, or with copies a round. */
    uint64_t steps_per_epoch;
    uint64_t steps_done;
    sv_loss_total epoch_total;
    sv_status failure; /* what ruined the model, if anything has */
};

static inline uint64_t sv_trainer_step_total(const sv_trainer *trainer)
{
    return trainer->steps_per_epoch * (uint64_t)trainer->model->options.epochs;
}

/* Two ranks cannot overshoot by much, and so can hear from each other far less often. */
static inline bool sv_trainer_is_a_pair(const sv_trainer *trainer)
{
    return trainer->comm && trainer->all_copies == 2;
}

static inline bool sv_trainer_freezes(const sv_trainer *trainer, size_t word)
{
    return trainer->model->options.freeze && sv_parent_has(&trainer->parent, word);
}

sv_status sv_trainer_check_usable(const sv_trainer *trainer, sv_error *error);
sv_status sv_trainer_fail_diverged(const sv_trainer *trainer, sv_error *error);

#endif
