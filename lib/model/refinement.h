/*
 * The part of refining that any vector can go through, and so the part that unseen words get.
 *
 * It is dim + 1 rows of floats, each padded to whole cache lines: a symmetric matrix T, and then a
 * shift b. An n-gram's stored row z stands for z T + b, so the sum s of n rows stands for
 * s T + n b. The rows themselves are stored as they were trained, because training on needs those.
 */
#ifndef SV_MODEL_REFINEMENT_H
#define SV_MODEL_REFINEMENT_H

#include "model/rows.h"

/* Replaces each of `count` vectors of dim floats by itself times T plus `shifts` b. */
sv_status sv_refinement_apply(const sv_rows *refinement, const sv_kernels *kernels, float *vectors,
                              size_t count, float shifts, sv_error *error);

#endif
