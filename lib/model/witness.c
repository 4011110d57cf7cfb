#include "model/witness.h"

#include "base/error.h"
#include "model/model.h"

static sv_status embed(const sv_witness *witness, const sv_model *word_model, float *vector,
                       sv_error *error)
{
    sv_wording wording = {};
    const sv_status status = sv_model_embed_line(word_model, witness->formula, &wording,
                                                 sv_buffer_word(&witness->text), vector, error);
    sv_wording_release(&wording);
    return status;
}

/* The text is of frequent words, which a shrunk copy of the model keeps too. */
sv_status sv_witness_make(sv_witness *witness, const sv_model *word_model, int64_t formula,
                          sv_error *error)
{
    constexpr size_t words = 8;
    const size_t among = sv_min(sv_vocab_size(word_model->vocab), 1000);
    *witness = (sv_witness){.formula = formula,
                            .vector = sv_allocate(sv_model_dim(word_model), sizeof(float))};
    bool has_memory = witness->vector;
    for (size_t i = 0; i < words; i++) {
        sv_word word;
        SV_TRY(sv_vocab_at(word_model->vocab, (uint32_t)(i * among / words), &word, error));
        has_memory &= sv_buffer_append(&witness->text, word.bytes, word.length) &&
                      sv_buffer_append(&witness->text, "\t", 1);
    }
    SV_TRY(sv_check_memory(has_memory, "documents", error));
    return embed(witness, word_model, witness->vector, error);
}

sv_status sv_witness_copy(const sv_witness *witness, size_t dim, sv_witness *copy, sv_error *error)
{
    if (!witness->vector)
        return SV_OK;
    *copy = (sv_witness){.formula = witness->formula,
                         .vector = sv_duplicate(witness->vector, dim, sizeof(float))};
    return sv_check_memory(
        copy->vector && sv_buffer_append(&copy->text, witness->text.bytes, witness->text.length),
        "documents", error);
}

void sv_witness_release(sv_witness *witness)
{
    free(witness->text.bytes);
    free(witness->vector);
    *witness = (sv_witness){};
}

sv_status sv_witness_check(const sv_model *documents, const sv_model *word_model, int64_t *formula,
                           sv_error *error)
{
    /* A quantised copy of the right model is above this, and a model trained apart is near 0. */
    constexpr float least_cosine = 0.9F;
    const sv_witness *witness = &documents->witness;
    const uint32_t dim = sv_model_dim(documents);
    *formula = witness->vector ? witness->formula : word_model->options.sentence;
    if (word_model->witness.vector)
        return sv_fail(error, SV_ERROR_DATA, "documents were given in place of the word model");
    if (witness->vector && documents->options.sentence != witness->formula)
        return sv_fail(
            error, SV_ERROR_OPTION,
            "option sentence must be %s, the formula that the documents were embedded by",
            sv_choice_spelling(&sv_option_table[SV_OPTION_AT_sentence], witness->formula));
    if (sv_model_dim(word_model) != dim)
        return sv_fail(error, SV_ERROR_DATA,
                       "the documents have dimension %u, and the word model has %u", dim,
                       sv_model_dim(word_model));
    if (!witness->vector || sv_norm(&documents->kernels, witness->vector, dim) == 0)
        return SV_OK;
    float vector[SV_MOST_DIM];
    SV_TRY(embed(witness, word_model, vector, error));
    if (sv_cosine(&documents->kernels, vector, witness->vector, dim) < least_cosine)
        return sv_fail(error, SV_ERROR_DATA,
                       "the documents were embedded with another word model than this one");
    return SV_OK;
}
