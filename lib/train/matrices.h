/* The matrices at the two ends of a run: their starting values, and the finished word vectors. */
#ifndef SV_TRAIN_MATRICES_H
#define SV_TRAIN_MATRICES_H

#include "train/trainer.h"

/* Allocates the model's matrices: small random input rows, and output rows of zero. */
sv_status sv_matrices_start(sv_trainer *trainer, sv_error *error);

/* Fills the subword cache from the input rows, dropping whatever it held. */
sv_status sv_matrices_load_cache(sv_trainer *trainer, sv_error *error);

/* Empties the cache into the input rows, composes the words, and checks that all is finite. */
sv_status sv_matrices_finish(sv_trainer *trainer, sv_error *error);

#endif
