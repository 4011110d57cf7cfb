/*
 * The outline of a smaller classifier that still predicts. As in fastText, the rows that are kept
 * are the longest, whether of words or of n-grams, since those move the hidden layer most.
 */
#include "base/error.h"
#include "formats/formats.h"
#include "model/best.h"
#include "text/tokens.h"
#include "transform/outline.h"

#include <math.h>

static sv_status mark_longest(const sv_model *source, size_t cutoff, sv_match *best, bool *kept,
                              sv_error *error)
{
    uint32_t line_end = SV_NO_WORD;
    SV_TRY(sv_vocab_lookup(source->vocab, sv_word_of(SV_LINE_END_WORD), &line_end, error));
    sv_best_clear(best, cutoff);
    for (uint32_t row = 0; row < source->input.count; row++) {
        float values[SV_MOST_DIM];
        SV_TRY(sv_rows_read(&source->input, &source->kernels, row, 1, values, error));
        /* A model needs at least one word, so keep the line end, which every line has. */
        const bool is_needed = row == (line_end == SV_NO_WORD ? 0 : line_end);
        const float norm =
            is_needed ? INFINITY : sv_norm(&source->kernels, values, source->input.dim);
        if (norm > 0)
            sv_best_offer(best, cutoff, (sv_match){.id = row, .score = norm});
    }
    for (size_t i = 0; i < cutoff; i++)
        if (best[i].id != SV_NO_WORD)
            kept[best[i].id] = true;
    return SV_OK;
}

static sv_status select_longest(const sv_model *source, size_t cutoff, sv_selection *selection,
                                sv_error *error)
{
    sv_match *best = sv_allocate(cutoff, sizeof *best);
    bool *kept = sv_allocate(source->input.count, sizeof *kept);
    sv_status status = sv_check_memory(best && kept, "pruning", error);
    if (status == SV_OK)
        status = mark_longest(source, cutoff, best, kept, error);
    if (status == SV_OK)
        status = sv_buckets_select(&source->buckets, (size_t)source->options.buckets, kept,
                                   source->input.count, selection, error);
    free(best);
    free(kept);
    return status;
}

/* The words' rows come first, in the source and so in the selection. */
static sv_status copy_kept_words(const sv_vocab *source, const sv_selection *selection,
                                 sv_vocab **vocab, sv_error *error)
{
    SV_TRY(sv_vocab_create_empty(vocab, error));
    (*vocab)->rules = source->rules;
    for (size_t i = 0; i < selection->count && selection->rows[i] < sv_vocab_size(source); i++) {
        sv_word word;
        uint64_t count = 0;
        SV_TRY(sv_vocab_at(source, selection->rows[i], &word, error));
        SV_TRY(sv_vocab_count(source, selection->rows[i], &count, error));
        SV_TRY(sv_vocab_add(*vocab, word, count, error));
    }
    return SV_OK;
}

sv_status sv_outline_make_classifier(sv_outline *outline, const sv_model *source,
                                     const sv_options *options, sv_error *error)
{
    const size_t dim = sv_model_dim(source);
    SV_TRY(sv_model_create(&source->options, &outline->model, error));
    sv_model *model = outline->model;
    model->tokens = source->tokens;
    model->has_own_rows = true;
    model->skips_missing = source->skips_missing || options->cutoff > 0;

    sv_selection selection = {};
    const size_t cutoff = sv_min((size_t)options->cutoff, source->input.count);
    const sv_status status = cutoff > 0 ? select_longest(source, cutoff, &selection, error)
                                        : sv_model_select_rows(source, true, &selection, error);
    outline->source_rows = selection.rows;
    model->buckets = selection.buckets;
    SV_TRY(status);
    SV_TRY(copy_kept_words(source->vocab, &selection, &model->vocab, error));
    SV_TRY(sv_vocab_copy(source->labels, SIZE_MAX, &model->labels, error));

    const int64_t storage = sv_chosen_storage(options);
    const int64_t output_storage = options->quantises_output ? storage : SV_STORAGE_FLOAT;
    model->input = sv_rows_shape(selection.count, dim, storage, sv_chosen_part_dim(options));
    model->output = sv_rows_shape(source->output.count, dim, output_storage, SV_USUAL_PART_DIM);
    SV_TRY(sv_rows_allocate_packed(&model->input, error));
    SV_TRY(sv_rows_allocate_packed(&model->output, error));
    return sv_native_size(model, &outline->bytes, error);
}
