/*
 * Documents' vectors can be compared only with vectors that the same model makes by the same
 * formula. Any other would give answers that look right and mean nothing. So documents keep a
 * witness: a short text, the formula, and the vector that their model gave the text.
 */
#ifndef SV_MODEL_WITNESS_H
#define SV_MODEL_WITNESS_H

#include "text/word_table.h"

/* Zero is none. */
typedef struct sv_witness {
    sv_buffer text;
    int64_t formula; /* SV_SENTENCE_... */
    float *vector;
} sv_witness;

/* Release the witness, or the copy, even if these two fail. */
sv_status sv_witness_make(sv_witness *witness, const sv_model *word_model, int64_t formula,
                          sv_error *error);
sv_status sv_witness_copy(const sv_witness *witness, size_t dim, sv_witness *copy, sv_error *error);
void sv_witness_release(sv_witness *witness);

/* Fails unless `word_model` suits the documents. Gives the formula that it must use for them. */
sv_status sv_witness_check(const sv_model *documents, const sv_model *word_model, int64_t *formula,
                           sv_error *error);

#endif
