/* For losses made of more logistic choices than a kernel takes at once. The tile is one quad. */
#ifndef SV_TRAIN_LOSS_LOGISTIC_H
#define SV_TRAIN_LOSS_LOGISTIC_H

#include "train/loss/loss.h"
#include "train/quad.h"

enum {
    SV_MOST_CHOICES = 64
};

typedef struct sv_choices {
    const sv_kernels *kernels;
    sv_panel waiting;
    float *gradient; /* of the rows that are stepped at once */
    float loss;
} sv_choices;

/* A `prepare_worker`, which makes the worker's state an sv_choices. */
void sv_choices_prepare(sv_loss_worker *worker);

void sv_choices_begin(sv_choices *choices, sv_tile *tile);

/* Steps the rows that are waiting, and adds to the tile's gradient and to the loss. */
void sv_choices_step(sv_choices *choices, sv_tile *tile);

/* Each example's weight is positive if it should choose the row, and negative if it should not. */
static inline void sv_choices_add(sv_choices *choices, sv_tile *tile, float *row, sv_quad weights)
{
    sv_panel *waiting = &choices->waiting;
    if (waiting->count == SV_MOST_CHOICES)
        sv_choices_step(choices, tile);
    waiting->rows[waiting->count] = row;
    ((sv_quad *)waiting->weights)[waiting->count++] = weights;
}

#endif
