/*
 * A weighted sample of a model's words, over which to take means. It leans towards the frequent
 * words, whose vectors are the least noisy, and grows only with the logarithm of their number.
 */
#ifndef SV_MODEL_SAMPLE_H
#define SV_MODEL_SAMPLE_H

#include "model/model.h"

/* The sample is id 0, sv_sample_next(0) and so on. A weight makes up for the ids skipped. */
size_t sv_sample_next(size_t id);
float sv_sample_weight(size_t id);
float sv_sample_total_weight(size_t word_count);

/* Writes the mean of a matrix's rows over the sample, and their mean length. */
sv_status sv_model_find_mean(const sv_model *model, sv_matrix matrix, float *mean, float *length,
                             sv_error *error);

/*
 * Whether the words' vectors have been refined. Only a .sv file records that, so vectors also count
 * as refined if the length of their mean is at most `share` of their mean length. Refining centres
 * them, whereas training leaves a share of 0.15 or more.
 */
sv_status sv_model_looks_refined(const sv_model *model, float share, bool *is_refined,
                                 sv_error *error);

#endif
