#include "model/model.h"

#include "base/error.h"

sv_status sv_model_create(const sv_options *options, sv_model **model, sv_error *error)
{
    sv_kernels kernels;
    SV_TRY(sv_kernels_select(options->kernels, &kernels, error));
    *model = sv_allocate(1, sizeof **model);
    SV_TRY(sv_check_memory(*model, "a model", error));
    **model = (sv_model){
        .options = *options, .kernels = kernels, .format = "", .derived = sv_derived_create()};
    return sv_model_keep_if_whole(sv_check_memory((*model)->derived, "a model", error), model);
}

sv_status sv_model_create_bare(const sv_options *options, sv_model **model, sv_error *error)
{
    const sv_options given = sv_options_or_defaults(options);
    sv_options blank = sv_options_or_defaults(nullptr);
    blank.kernels = given.kernels;
    blank.threads = given.threads;
    blank.map = given.map;
    blank.first_words = given.first_words;
    memcpy(blank.encoding, given.encoding, sizeof blank.encoding);
    blank.max_ngram = blank.buckets = 0;
    blank.text = SV_TEXT_BYTES;
    blank.refine = SV_REFINE_NONE;
    blank.spelling = SV_SPELLING_STRICT;
    blank.sentence = SV_SENTENCE_FASTTEXT;
    return sv_model_create(&blank, model, error);
}

void sv_model_destroy(sv_model *model)
{
    if (!model)
        return;
    sv_vocab_destroy(model->vocab);
    sv_vocab_destroy(model->labels);
    sv_rows_release(&model->input);
    sv_buckets_release(&model->buckets);
    sv_rows_release(&model->output);
    sv_rows_release(&model->words);
    sv_rows_release(&model->refinement);
    sv_fingerprints_release(&model->fingerprints);
    sv_index_release(&model->index);
    sv_witness_release(&model->witness);
    sv_derived_destroy(model->derived);
    sv_image_release(&model->image);
    free(model);
}

sv_status sv_model_keep_if_whole(sv_status status, sv_model **model)
{
    if (status != SV_OK) {
        sv_model_destroy(*model);
        *model = nullptr;
    }
    return status;
}

void sv_model_alias_words(sv_model *model)
{
    if (sv_options_have_subwords(&model->options) || !model->has_own_rows || model->words.bytes)
        return;
    model->words = sv_rows_borrow(&model->input);
    model->words.count = sv_vocab_size(model->vocab);
}

sv_status sv_model_has_trained_output(const sv_model *model, bool *has_any, sv_error *error)
{
    *has_any = false;
    if (!sv_model_has_output(model))
        return SV_OK;
    for (size_t id = 0; !*has_any && id < model->output.count; id++) {
        float row[SV_MOST_DIM];
        SV_TRY(sv_model_read(model, SV_MATRIX_OUTPUT, id, 1, row, error));
        *has_any = sv_norm(&model->kernels, row, sv_model_dim(model)) > 0;
    }
    return SV_OK;
}

sv_status sv_model_check_magnitudes(const sv_model *model, sv_error *error)
{
    /* Training never gives such large numbers, so only imported vectors need checking. */
    if (model->tokens > 0)
        return SV_OK;
    for (uint32_t id = 0; id < model->words.count; id++) {
        float vector[SV_MOST_DIM];
        sv_word word;
        SV_TRY(sv_model_read(model, SV_MATRIX_WORDS, id, 1, vector, error));
        if (sv_floats_are_sound(vector, sv_model_dim(model)))
            continue;
        SV_TRY(sv_vocab_at(model->vocab, id, &word, error));
        return sv_fail(error, SV_ERROR_LIMIT,
                       "the vector of %s holds a number above 1e15, which can be searched and "
                       "compared, but is too large for this",
                       sv_quote(word.bytes, word.length).text);
    }
    return SV_OK;
}

sv_model sv_model_plain_view(const sv_model *model)
{
    sv_model view = *model;
    if (sv_model_keeps_plain_vectors(model)) {
        view.options.refine = SV_REFINE_NONE;
        view.words = view.refinement = (sv_rows){};
        sv_model_alias_words(&view);
    }
    return view;
}

uint32_t sv_model_dim(const sv_model *model)
{
    return model ? (uint32_t)model->options.dim : 0;
}

const sv_vocab *sv_model_vocab(const sv_model *model)
{
    return model ? model->vocab : nullptr;
}

const sv_vocab *sv_model_labels(const sv_model *model)
{
    return model && sv_vocab_size(model->labels) > 0 ? model->labels : nullptr;
}

const sv_options *sv_model_options(const sv_model *model)
{
    return model ? &model->options : nullptr;
}

sv_status sv_model_describe(const sv_model *model, sv_model_info *info, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(info, error);
    const sv_model_info filled = {
        .format = model->format,
        .storage =
            sv_choice_spelling(&sv_option_table[SV_OPTION_AT_storage],
                               model->input.bytes ? model->input.storage : model->words.storage),
        .tokens = model->tokens,
        .stored_buckets =
            model->buckets.groups ? model->buckets.used_count : (uint64_t)model->options.buckets,
        .phrases = sv_vocab_size(model->vocab->phrases),
        .dropped_rows = model->dropped_rows,
        .has_output = sv_model_has_output(model),
        .is_mapped = model->image.mapped,
        .index_cells = model->index.parts[SV_INDEX_CELLS].count,
    };
    return sv_give_sized(info, &filled, sizeof filled, error);
}

sv_status sv_model_check_mapping(const sv_model *model, sv_error *error)
{
    SV_REQUIRE(model, error);
    return sv_image_check_unchanged(&model->image, error);
}
