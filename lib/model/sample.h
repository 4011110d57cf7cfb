/*
 * A weighted sample of a model's words, over which to take means. It leans towards the frequent
 * words, whose vectors are the least noisy, and grows only with the logarithm of their number.
 */
#ifndef SV_MODEL_SAMPLE_H
#define SV_MODEL_SAMPLE_H

#include "model/model.h"

/* The sample starts with id 0. */
size_t sv_sample_next(size_t id);
float sv_sample_weight(size_t id);
float sv_sample_total_weight(size_t word_count);

/* Writes the mean of a matrix's rows over the sample, and their mean length. */
sv_status sv_model_find_mean(const sv_model *model, sv_matrix matrix, float *mean, float *length,
                             sv_error *error);

/*
 * Whether the words' vectors are refined, or else centred so well that the mean is within `share`
 * of their length. Only a .sv says that it is refined, but training leaves a mean of 0.15 or more.
 */
sv_status sv_model_looks_refined(const sv_model *model, float share, bool *is_refined,
                                 sv_error *error);

#endif
