/* sv_model: a vocabulary and its matrices, never changed once made. */
#ifndef SV_MODEL_MODEL_H
#define SV_MODEL_MODEL_H

#include "corpus/vocab.h"
#include "kernels/kernels.h"
#include "model/buckets.h"
#include "model/rows.h"

struct sv_model {
    sv_options options;
    sv_kernels kernels;
    sv_vocab *vocab;
    sv_rows input; /* a row for each word, and then the n-grams' */
    sv_buckets buckets;
    sv_rows output;
    sv_rows words; /* each word's bag, composed; without subwords, the input rows again */
};

/* A model with nothing in it yet. */
sv_status sv_model_create(const sv_options *options, sv_model **model, sv_error *error);

static inline bool sv_model_sums_bags(const sv_model *model)
{
    return model->options.rule == SV_RULE_TEXTBOOK;
}

#endif
