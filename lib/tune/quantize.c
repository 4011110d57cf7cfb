/* Pruning a classifier, training what is left, and then storing it small. */
#include "base/error.h"
#include "model/model.h"
#include "tune/job.h"

static sv_status prune_and_retrain(const sv_model *model, const sv_corpus *corpus,
                                   sv_options options, sv_progress_fn progress, void *user,
                                   sv_model **retrained, sv_error *error)
{
    sv_model *pruned = nullptr;
    options.storage = SV_STORAGE_FLOAT;
    SV_TRY(sv_options_set(&options, "model", "supervised", error));
    SV_TRY(sv_model_shrink(model, &options, nullptr, nullptr, &pruned, nullptr, error));
    const sv_status status =
        sv_train_whole(corpus, pruned, &options, progress, user, retrained, error);
    sv_model_destroy(pruned);
    return status;
}

sv_status sv_model_quantize(const sv_model *model, const sv_corpus *corpus,
                            const sv_options *options, sv_progress_fn progress, void *user,
                            sv_model **quantized, sv_error *error)
{
    SV_REQUIRE(quantized, error);
    *quantized = nullptr;
    SV_REQUIRE(model, error);
    if (!sv_model_can_classify(model))
        return sv_fail(error, SV_ERROR_UNSUPPORTED,
                       "this way of quantising is for a classifier; shrink word vectors to a .sv");
    sv_options values = sv_options_or_defaults(options);
    values.reduced_dim = values.kept_words = values.kept_rows = values.budget = SV_AUTO;
    sv_model *retrained = nullptr;
    /* Retraining makes up for pruned rows, so it is skipped if there is no cutoff. */
    if (corpus && values.cutoff > 0) {
        SV_TRY(prune_and_retrain(model, corpus, values, progress, user, &retrained, error));
        values.cutoff = 0;
    }
    values.storage = SV_STORAGE_PRODUCT;
    const sv_status status = sv_model_shrink(retrained ? retrained : model, &values, progress, user,
                                             quantized, nullptr, error);
    sv_model_destroy(retrained);
    return status;
}
