/*
 * A model's refinement: the affine part of refining, which applies to any vector, and so is the
 * part that unseen words get. transform/refine.c describes the whole method.
 *
 * It is dim + 1 rows of floats, each padded to whole cache lines: a symmetric matrix T, and then a
 * shift b. An n-gram's stored row z stands for z T + b, so the sum s of n rows stands for s T + n
 * b. The rows are stored as they were trained, because further training needs them so.
 */
#ifndef SV_MODEL_REFINEMENT_H
#define SV_MODEL_REFINEMENT_H

#include "model/rows.h"

/* Replaces each of `count` vectors of dim floats by itself times T plus `shifts` b. */
sv_status sv_refinement_apply(const sv_rows *refinement, const sv_kernels *kernels, float *vectors,
                              size_t count, float shifts, sv_error *error);

#endif
