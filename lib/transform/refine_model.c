/* sv_model_refine: a refined copy of any model, or a plain copy of a refined one. */
#include "base/error.h"
#include "model/sample.h"
#include "transform/refine.h"

/*
 * Only refining leaves the sample's mean this near zero, relative to the vectors' length. Such
 * vectors are not refined again, which would whiten them too far.
 */
static constexpr float MOST_REFINED_MEAN = 2e-3F;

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
    if (model->witness.vector)
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "documents cannot be refined: new text would no longer match them");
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
    SV_TRY(sv_model_check_magnitudes(model, error));
    SV_TRY(sv_model_looks_refined(&source, MOST_REFINED_MEAN, &refined, error));
    SV_TRY(check_request(&source, wants_plain && refined, error));
    SV_TRY(sv_model_copy_but_words(&source, copy, error));
    SV_TRY(sv_model_copy_words(&source, refining.threads, &(*copy)->words, error));
    (*copy)->options.refine = refined ? SV_REFINE_FULL : SV_REFINE_NONE;
    (*copy)->options.given[SV_OPTION_AT_refine] = true;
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
