/* The matrices at the two ends of a run: their starting values, and the finished word vectors. */
#ifndef SV_TRAIN_MATRICES_H
#define SV_TRAIN_MATRICES_H

#include "train/trainer.h"

/* Allocates the model's matrices: small random input rows, and output rows of zero. */
sv_status sv_matrices_start(sv_trainer *trainer, sv_error *error);

/* A model's own rows as weights, with no cached ones. */
sv_weights sv_matrices_view(const sv_trainer *trainer, const sv_model *model);

sv_status sv_matrices_allocate_weights(sv_trainer *trainer, sv_error *error);
void sv_matrices_release_weights(sv_trainer *trainer);

/* Brings all the weights into line with the model's rows. */
void sv_matrices_load_weights(const sv_trainer *trainer);

/*
 * For the trainer's model or a copy: adds what the cache has learnt, composes the words, and checks
 * that all is finite.
 */
sv_status sv_matrices_finish(const sv_trainer *trainer, sv_model *model, sv_error *error);

#endif
