/* What one training thread owns, and the steps that it takes. */
#ifndef SV_TRAIN_WORKER_H
#define SV_TRAIN_WORKER_H

#include "train/negatives.h"
#include "train/replica.h"
#include "train/trainer.h"
#include "train/visits.h"

enum {
    SV_TILES_AHEAD = 2,    /* how long before its tile a row is fetched */
    SV_PATH_ROWS = 64,     /* nodes of the tree that are stepped at once */
    SV_MOST_UPCOMING = 96, /* rows fetched for each quad of a tile */
};

typedef struct sv_worker {
    const sv_trainer *trainer;
    const sv_kernels *kernels;
    sv_weights weights;
    sv_plan plan;
    uint64_t range; /* that it is at work on, or UINT64_MAX */
    sv_random random;
    sv_pace pace;
    sv_loss_total total;

    sv_stretch stretch;
    sv_replica inputs; /* the words' own rows, or with subwords the cache */
    sv_replica outputs;

    sv_tile tile;
    sv_panel contexts;
    float *context_steps;
    sv_panel targets;
    float *masses; /* the sum of each example's weights among the targets */
    float *hidden; /* [height][stride] */
    float *scores; /* [height][words], for the softmax */

    sv_panel path; /* of nodes, under hs */
    float *path_gradient;
    sv_negatives negatives;

    float **input_rows; /* by position in the stretch */
    float *sizes;       /* and how much each counts in CBOW's average */
    float *gains;       /* and how far each moves for a step of 1 */
    sv_visits visits;
    float *visitors; /* a ring of composed rows for rare words, each with its copy */
    size_t visitor_mask;
} sv_worker;

sv_worker *sv_worker_create(const sv_trainer *trainer, const sv_weights *weights);
void sv_worker_destroy(sv_worker *worker);

/* The learning rate at the start of a stretch, and its fall by the end. */
typedef struct sv_rates {
    float start;
    float fall;
} sv_rates;

static inline float sv_rate_at(sv_rates rates, size_t position, size_t count)
{
    return rates.start - rates.fall * (float)position / (float)count;
}

/* The two schedules. Each trains on the worker's stretch. */
void sv_train_tiled(sv_worker *worker, sv_rates rates);
void sv_train_single(sv_worker *worker, sv_rates rates);

/*
 * The loss. The first `examples` of the tile should predict `words`, by the weights in the worker's
 * targets. Steps the output rows, and leaves each example's own step in the tile's gradient.
 */
void sv_loss_step(sv_worker *worker, size_t examples, const uint32_t *words, size_t count);

/* Asks for the output rows that predicting a word will need to be fetched. */
void sv_loss_expect(sv_worker *worker, uint32_t word);

/* Sets up what the trainer's loss needs: the table of negatives, or the tree. */
sv_status sv_loss_prepare(sv_trainer *trainer, sv_error *error);

static inline void sv_worker_hand_in_loss(sv_worker *worker, sv_loss_total *total)
{
    total->loss += worker->total.loss;
    total->predictions += worker->total.predictions;
    worker->total = (sv_loss_total){0};
}

static inline void sv_worker_expect(sv_worker *worker, float *row)
{
    sv_tile *tile = &worker->tile;
    tile->upcoming[tile->upcoming_count] = row;
    tile->upcoming_count += tile->upcoming_count < SV_MOST_UPCOMING * (tile->height / SV_QUAD);
}

#endif
