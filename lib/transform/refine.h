/* Refining word vectors, for the trainer and for sv_model_refine. refine.c has the method. */
#ifndef SV_TRANSFORM_REFINE_H
#define SV_TRANSFORM_REFINE_H

#include "model/model.h"

typedef struct sv_refining {
    /* Writes a word's row of SV_MATRIX_INPUT or _OUTPUT, perhaps with padding. */
    sv_status (*read_row)(const void *source, sv_matrix matrix, size_t word, float *row,
                          sv_error *error);
    const void *source;
    const sv_rows *refinement; /* an existing one to reuse, or NULL to fit a new one */
    uint32_t threads;
} sv_refining;

/* With fewer words, their mean and covariance would be mostly noise. */
static inline bool sv_model_can_be_refined(const sv_model *model)
{
    return sv_vocab_size(model->vocab) >= sv_max(2 * (size_t)sv_model_dim(model), 30);
}

/*
 * Refines the model's `words`, which must be padded floats that it owns, and gives it its
 * refinement. After a failure those two matrices are good only for releasing.
 */
sv_status sv_refine_words(sv_model *model, const sv_refining *refining, sv_error *error);

#endif
