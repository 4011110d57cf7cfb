#include "train/classifier.h"

#include "base/error.h"
#include "train/inherit.h"

static bool is_classifier(const sv_model *parent)
{
    return parent && sv_model_can_classify(parent);
}

/*
 * Adds the entries of `more` that `vocab` lacks, except those that start with `unwanted`, which may
 * be NULL.
 */
static sv_status add_missing(sv_vocab *vocab, const sv_vocab *more, const char *unwanted,
                             sv_error *error)
{
    for (uint32_t id = 0; id < sv_vocab_size(more); id++) {
        sv_word word;
        uint64_t count = 0;
        SV_TRY(sv_vocab_at(more, id, &word, error));
        SV_TRY(sv_vocab_count(more, id, &count, error));
        if (!unwanted || !sv_word_starts_with(word, unwanted))
            SV_TRY(sv_vocab_add(vocab, word, count, error));
    }
    return SV_OK;
}

/* A parent's labels keep their ids and counts, so that with no new ones its tree still holds. */
static sv_status choose_labels(sv_model *model, const sv_corpus *corpus, const sv_model *parent,
                               sv_error *error)
{
    if (!is_classifier(parent))
        return sv_corpus_rank_labels(corpus, &model->options, &model->labels, error);
    SV_TRY(sv_vocab_copy(parent->labels, SIZE_MAX, &model->labels, error));
    if (parent->skips_missing)
        return SV_OK;
    sv_vocab *fresh = nullptr;
    SV_TRY(sv_corpus_rank_labels(corpus, &model->options, &fresh, error));
    const sv_status status = add_missing(model->labels, fresh, nullptr, error);
    sv_vocab_destroy(fresh);
    SV_TRY(status);
    const uint32_t old_count = sv_vocab_size(parent->labels);
    if (model->options.loss != SV_LOSS_TREE || parent->options.loss != SV_LOSS_TREE ||
        sv_vocab_size(model->labels) == old_count)
        return SV_OK;
    const sv_word added = sv_word_table_at(&model->labels->words, old_count);
    return sv_fail(
        error, SV_ERROR_UNSUPPORTED,
        "under loss hs, a new label such as %s changes the tree, which would lose the old "
        "labels' training; train a new model on all the text",
        sv_quote(added.bytes, added.length).text);
}

sv_status sv_classifier_choose_words(sv_model *model, const sv_corpus *corpus,
                                     const sv_model *parent, sv_error *error)
{
    const char *prefix = model->options.label_prefix;
    if (corpus->tokens == 0 && corpus->oddities[SV_UNLABELLED_LINES].count > 0)
        return sv_fail(error, SV_ERROR_DATA,
                       "no line has a label: a word that starts with %s, or in a record the field "
                       "that option labelField names",
                       sv_quote(prefix, strlen(prefix)).text);
    const sv_options options = model->options;
    model->skips_missing = is_classifier(parent) && parent->skips_missing;
    if (model->skips_missing)
        SV_TRY(sv_vocab_create_empty(&model->vocab, error));
    else if (!model->vocab)
        SV_TRY(sv_corpus_rank(corpus, &options, nullptr, &model->vocab, error));
    if (parent)
        SV_TRY(add_missing(model->vocab, parent->vocab, prefix, error));
    model->vocab->rules = corpus->rules;

    SV_TRY(choose_labels(model, corpus, parent, error));
    if (sv_vocab_size(model->labels) < 2)
        return sv_fail(error, SV_ERROR_DATA,
                       "a classifier needs two labels or more that reach minCountLabel, and there "
                       "are %u",
                       sv_vocab_size(model->labels));
    return SV_OK;
}

sv_status sv_classifier_list_lines(sv_labelled *labelled, sv_model *model, const sv_corpus *corpus,
                                   const sv_model *parent, sv_error *error)
{
    sv_selection learnt = {};
    sv_status status =
        is_classifier(parent) ? sv_model_select_rows(parent, true, &learnt, error) : SV_OK;
    if (status == SV_OK)
        status = sv_labelled_init(labelled, corpus, model, &learnt.buckets, error);
    sv_selection_release(&learnt);
    return status;
}

sv_status sv_classifier_inherit_rows(sv_model *model, const sv_model *parent, sv_error *error)
{
    const sv_matrix matrix = is_classifier(parent) ? SV_MATRIX_INPUT : SV_MATRIX_WORDS;
    for (uint32_t old_id = 0; old_id < sv_vocab_size(parent->vocab); old_id++) {
        sv_word word;
        SV_TRY(sv_vocab_at(parent->vocab, old_id, &word, error));
        const uint32_t id = sv_word_table_find(&model->vocab->words, word);
        if (id != SV_NO_WORD)
            SV_TRY(sv_model_read(parent, matrix, old_id, 1, sv_rows_at(&model->input, id), error));
    }
    if (!is_classifier(parent))
        return SV_OK;
    SV_TRY(sv_copy_bucket_rows(model, parent, error));

    /* Under hs an output row belongs to a node of the tree, and under the others to a label. */
    if ((model->options.loss == SV_LOSS_TREE) != (parent->options.loss == SV_LOSS_TREE))
        return SV_OK;
    for (size_t row = 0; row < parent->output.count; row++)
        SV_TRY(sv_rows_read(&parent->output, &model->kernels, row, 1,
                            sv_rows_at(&model->output, row), error));
    return SV_OK;
}
