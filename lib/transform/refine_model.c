/* sv_model_refine: a refined copy of any model, or a plain copy of a refined one. */
#include "base/error.h"
#include "base/parallel.h"
#include "model/sample.h"
#include "transform/refine.h"

/* Nothing but refining centres vectors on our sample so exactly. Twice would whiten too far. */
static constexpr float ROUNDING = 2e-3F;

typedef struct copying {
    const sv_model *from;
    sv_model *to;
} copying;

static sv_status copy_some_words(void *context, size_t first, size_t end, uint32_t, sv_error *error)
{
    const copying *self = context;
    for (size_t id = first; id < end; id++)
        SV_TRY(sv_model_read(self->from, SV_MATRIX_WORDS, id, 1, sv_rows_at(&self->to->words, id),
                             error));
    return SV_OK;
}

static sv_status copy_words(copying self, uint32_t threads, sv_error *error)
{
    constexpr size_t words_per_task = 4096;
    const size_t count = sv_vocab_size(self.from->vocab);
    SV_TRY(sv_rows_allocate(&self.to->words, count, sv_model_dim(self.from), error));
    return sv_parallel_for(threads, count, words_per_task, copy_some_words, &self, error);
}

static sv_status read_row(const void *model, sv_matrix matrix, size_t word, float *row,
                          sv_error *error)
{
    return sv_model_read(model, matrix, word, 1, row, error);
}

static sv_status check_request(const sv_model *model, bool lacks_what_is_wanted, sv_error *error)
{
    if (model->options.model == SV_CLASSIFIER)
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "a classifier cannot be refined: its labels depend on its vectors");
    if (lacks_what_is_wanted)
        return sv_fail(error, SV_ERROR_UNSUPPORTED, "this model has not kept its plain vectors");
    return SV_OK;
}

static sv_status make_copy(const sv_model *model, const sv_options *options, sv_model **copy,
                           sv_error *error)
{
    const bool wants_plain = options->refine == SV_REFINE_NONE;
    const sv_model source = wants_plain ? sv_model_plain_view(model) : *model;
    const sv_refining refining = {
        .read_row = read_row, .source = &source, .threads = sv_options_threads(options)};
    bool refined = false;
    SV_TRY(sv_model_looks_refined(&source, ROUNDING, &refined, error));
    SV_TRY(check_request(&source, wants_plain && refined, error));
    SV_TRY(sv_model_copy_but_words(&source, copy, error));
    SV_TRY(copy_words((copying){.from = &source, .to = *copy}, refining.threads, error));
    (*copy)->options.refine = refined ? SV_REFINE_FULL : SV_REFINE_NONE;
    (*copy)->options.given[SV_INDEX_OF_refine] = true;
    if (!wants_plain && !refined && sv_model_can_be_refined(*copy))
        SV_TRY(sv_refine_words(*copy, &refining, error));
    return sv_model_check_mapping(model, error);
}

sv_status sv_model_refine(const sv_model *model, const sv_options *options, sv_model **refined,
                          sv_error *error)
{
    SV_REQUIRE(refined, error);
    *refined = nullptr;
    SV_REQUIRE(model, error);
    const sv_options values = sv_options_or_defaults(options);
    return sv_model_keep_if_whole(make_copy(model, &values, refined, error), refined);
}
