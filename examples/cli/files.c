/* The commands that turn one model file into another. */
#include "cli.h"

#include <inttypes.h>
#include <limits.h>

static sv_status open_for_rewriting(session *session, sv_model **model)
{
    const char *output = session->operands[1];
    TRY(sv_options_check_save(session->options, output_path(output), &session->error));
    TRY(check_apart_or_update(session, output, session->operands[0]));
    return open_model(session, session->operands[0], model);
}

sv_status run_convert(session *session)
{
    TRY(open_for_rewriting(session, &session->model));
    return sv_model_save(session->model, output_path(session->operands[1]), session->options,
                         &session->error);
}

sv_status run_refine(session *session)
{
    sv_error *error = &session->error;
    TRY(open_for_rewriting(session, &session->source));
    TRY(sv_model_refine(session->source, session->options, &session->model, error));
    session->mapped_count = 0; /* The new model stands alone. */
    if (option_is(sv_model_options(session->model), "refine", "none") &&
        !option_is(session->options, "refine", "none"))
        remark(session, "Left the vectors plain: refining needs 30 words, and twice the dimension");
    return sv_model_save(session->model, output_path(session->operands[1]), session->options,
                         error);
}

sv_status require_native_output(session *session, const char *output)
{
    if (!is_dash(output) && !has_extension(output, ".sv"))
        return fail(session, SV_ERROR_ARGUMENT,
                    "%s writes only .sv, because no other format can hold its result",
                    session->command->name);
    return sv_options_set(session->options, "format", "sv", &session->error);
}

sv_status run_index(session *session)
{
    const char *output = session->operands[1];
    TRY(require_native_output(session, output));
    TRY(open_for_rewriting(session, &session->model));
    progress_bar bar = progress_bar_make(session);
    const sv_status status = sv_model_build_index(session->model, session->options,
                                                  progress_bar_draw, &bar, &session->error);
    progress_bar_erase(&bar);
    TRY(status);
    return sv_model_save(session->model, output_path(output), session->options, &session->error);
}

/* As fastText does it, or to an .ftz. */
static sv_status quantize_classifier(session *session, const char *input, const char *output)
{
    sv_error *error = &session->error;
    if (session->retrains && session->input_count == 0)
        return fail(session, SV_ERROR_OPTION, "-retrain needs -input");
    TRY(sv_options_check_save(session->options, output_path(output), error));
    TRY(check_apart_or_update(session, output, input));
    for (size_t i = 0; i < session->input_count; i++)
        TRY(check_apart(session, output, session->inputs[i]));
    TRY(open_model_undecoded(session, input, &session->source));
    TRY(sv_options_set(session->options, "model", "supervised", error));
    if (session->retrains) {
        TRY(sv_options_inherit(session->options, sv_model_options(session->source), error));
        TRY(read_corpus(session));
    }
    progress_bar bar = progress_bar_make(session);
    const sv_status status = sv_model_quantize(session->source, session->corpus, session->options,
                                               progress_bar_draw, &bar, &session->model, error);
    progress_bar_erase(&bar);
    TRY(status);
    session->mapped_count = 0; /* The new model stands alone. */
    return sv_model_save(session->model, output_path(output), session->options, error);
}

static sv_status quantize_by_prefix(session *session)
{
    char input[PATH_MAX + 8];
    char output[PATH_MAX + 8];
    (void)snprintf(input, sizeof input, "%s.bin", session->output);
    (void)snprintf(output, sizeof output, "%s.ftz", session->output);
    const sv_status status = quantize_classifier(session, input, output);
    session->mapped_count = 0; /* Its path is about to go. */
    return status;
}

sv_status run_quantize(session *session)
{
    sv_error *error = &session->error;
    if (session->operand_count != (session->output ? 0 : 2))
        return fail(session, SV_ERROR_ARGUMENT, "usage: subvec quantize %s",
                    session->command->usage);
    if (session->output)
        return quantize_by_prefix(session);
    const char *output = session->operands[1];
    if (session->retrains || has_extension(output, ".ftz"))
        return quantize_classifier(session, session->operands[0], output);
    if (!is_dash(output) && !has_extension(output, ".sv"))
        return fail(
            session, SV_ERROR_ARGUMENT,
            "quantize writes only .sv or .ftz, because no other format holds its rows small");
    TRY(sv_options_set(session->options, "format", "sv", error));
    TRY(open_for_rewriting(session, &session->source));
    sv_shrink_info outcome = {.size = sizeof outcome};
    progress_bar bar = progress_bar_make(session);
    const sv_status status = sv_model_shrink(session->source, session->options, progress_bar_draw,
                                             &bar, &session->model, &outcome, error);
    progress_bar_erase(&bar);
    TRY(status);
    session->mapped_count = 0; /* The new model stands alone. */
    TRY(sv_model_save(session->model, output_path(output), session->options, error));

    sv_model_info info = {.size = sizeof info};
    TRY(sv_model_describe(session->model, &info, error));
    (void)fprintf(is_dash(output) ? stderr : session->results,
                  "%" PRIu32 " words and %" PRIu64 " buckets of dimension %" PRIu32
                  " as %s: %" PRIu64 " bytes, mean cosine %.5f\n",
                  sv_vocab_size(sv_model_vocab(session->model)), info.stored_buckets,
                  sv_model_dim(session->model), info.storage, outcome.bytes, outcome.mean_cosine);
    return SV_OK;
}
