#include "train/parent.h"

#include "base/error.h"
#include "base/random.h"
#include "corpus/frequencies.h"
#include "model/sample.h"
#include "train/tuning.h"

#include <xxhash.h>

static sv_status weigh_evidence(sv_parent *parent, const sv_model *child, const float *old_counts,
                                const uint64_t *new_counts, sv_error *error)
{
    for (uint32_t word = 0; word < sv_vocab_size(child->vocab); word++) {
        uint32_t *old_id = &parent->old_ids[word];
        SV_TRY(sv_vocab_lookup(parent->model->vocab, sv_word_table_at(&child->vocab->words, word),
                               old_id, error));
        const float old_count = *old_id == SV_NO_WORD ? 0 : old_counts[*old_id];
        parent->evidence[word] = (sv_evidence){.old = (float)child->options.old_weight * old_count,
                                               .new = (float)new_counts[word]};
    }
    return SV_OK;
}

static sv_status take_checksum(sv_parent *parent, sv_error *error)
{
    const sv_model *model = parent->model;
    for (uint32_t id = 0; id < sv_vocab_size(model->vocab); id++) {
        float row[SV_MOST_DIM];
        SV_TRY(sv_model_read(model, model->has_own_rows ? SV_MATRIX_INPUT : SV_MATRIX_WORDS, id, 1,
                             row, error));
        parent->checksum =
            XXH3_64bits(row, sv_model_dim(model) * sizeof *row) + sv_scramble(parent->checksum);
    }
    return SV_OK;
}

/* Copies the old words' vectors, in the order of the run's words. */
static sv_status copy_vectors(const sv_parent *parent, const sv_model *model, size_t word_count,
                              sv_rows *copy, sv_error *error)
{
    SV_TRY(sv_rows_allocate(copy, word_count, sv_model_dim(model), error));
    for (size_t word = 0; word < word_count; word++)
        if (sv_parent_has(parent, word))
            SV_TRY(sv_model_read(model, SV_MATRIX_WORDS, parent->old_ids[word], 1,
                                 sv_rows_at(copy, word), error));
    return SV_OK;
}

/*
 * Vectors without output rows may have been scaled in any way, but the learning rates suit only one
 * length. A power of two brings them near that, and can be undone exactly.
 */
static void choose_scale(sv_parent *parent, float length)
{
    if (!parent->has_outputs && length > 0)
        parent->scale = exp2f(roundf(log2f(SV_BARE_VECTOR_LENGTH / length)));
}

/*
 * Scores have no bias term. Training makes up for that with a direction that all vectors share,
 * against which the output rows point. Vectors that have been centred need such a direction back.
 */
static sv_status choose_offset(sv_parent *parent, float length, sv_error *error)
{
    const sv_model *model = parent->model;
    const size_t dim = sv_model_dim(model);
    if (sv_norm(&model->kernels, parent->mean, dim) >= SV_CENTRED_MEAN * length)
        return SV_OK;
    if (parent->has_outputs)
        SV_TRY(sv_model_find_mean(model, SV_MATRIX_OUTPUT, parent->offset, &(float){}, error));
    else
        for (size_t d = 0; d < dim; d++)
            parent->offset[d] = 1;
    const float to_unit = sv_inverse_norm(&model->kernels, parent->offset, dim);
    sv_scale(parent->offset, -SV_OFFSET_LENGTH * length * to_unit, dim);
    return SV_OK;
}

sv_status sv_parent_init(sv_parent *parent, const sv_model *child, const uint64_t *new_counts,
                         sv_error *error)
{
    const sv_model *model = parent->model;
    const size_t word_count = sv_vocab_size(child->vocab);
    parent->is_frozen = child->options.freeze;
    parent->gives_own_rows =
        sv_options_have_subwords(&model->options) && model->has_own_rows && !model->skips_missing;
    parent->old_ids = sv_allocate(word_count, sizeof *parent->old_ids);
    parent->evidence = sv_allocate(word_count, sizeof *parent->evidence);
    parent->offset = sv_allocate(sv_model_dim(model), sizeof *parent->offset);
    parent->mean = sv_allocate(sv_model_dim(model), sizeof *parent->mean);
    SV_TRY(sv_check_memory(parent->old_ids && parent->evidence && parent->offset && parent->mean,
                           "the old words", error));
    float *old_counts = nullptr;
    sv_status status = sv_vocab_estimate_counts(model->vocab, &old_counts, nullptr, error);
    if (status == SV_OK)
        status = weigh_evidence(parent, child, old_counts, new_counts, error);
    free(old_counts);
    SV_TRY(status);
    SV_TRY(take_checksum(parent, error));
    SV_TRY(copy_vectors(parent, model, word_count, &parent->vectors, error));

    float length = 0;
    SV_TRY(sv_model_has_trained_output(model, &parent->has_outputs, error));
    SV_TRY(sv_model_find_mean(model, SV_MATRIX_WORDS, parent->mean, &length, error));
    choose_scale(parent, length);
    /*
     * Under the hierarchical softmax, left and right are about equally likely, so no bias is
     * needed.
     */
    return child->options.loss == SV_LOSS_TREE ? SV_OK : choose_offset(parent, length, error);
}

sv_status sv_parent_keep_refined(sv_parent *parent, const sv_model *served, sv_error *error)
{
    if (!sv_model_keeps_plain_vectors(served))
        return SV_OK;
    SV_TRY(copy_vectors(parent, served, parent->vectors.count, &parent->refined_vectors, error));
    return sv_rows_copy(&served->refinement, nullptr, served->refinement.count, &parent->refinement,
                        error);
}

sv_status sv_parent_pass_on_counts(const sv_parent *parent, sv_vocab *child, sv_error *error)
{
    float *counts = nullptr;
    bool are_estimates = false;
    const sv_status status =
        sv_vocab_estimate_counts(parent->model->vocab, &counts, &are_estimates, error);
    if (are_estimates)
        for (uint32_t word = 0; word < sv_vocab_size(child); word++)
            if (sv_parent_has(parent, word))
                child->counts[word] += (uint64_t)lroundf(counts[parent->old_ids[word]]);
    free(counts);
    return status;
}

void sv_parent_release(sv_parent *parent)
{
    free(parent->old_ids);
    free(parent->evidence);
    free(parent->offset);
    free(parent->mean);
    sv_rows_release(&parent->vectors);
    sv_rows_release(&parent->refined_vectors);
    sv_rows_release(&parent->outputs);
    sv_rows_release(&parent->refinement);
}
