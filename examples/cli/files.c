/* The commands that turn one model file into another. */
#include "cli.h"

#include <inttypes.h>
#include <string.h>

sv_status run_convert(session *session)
{
    const char *path =
        strcmp(session->operands[1], "-") == 0 ? "/dev/stdout" : session->operands[1];
    TRY(sv_options_check_save(session->options, path, &session->error));
    TRY(open_model(session, session->operands[0], &session->model));
    return sv_model_save(session->model, path, session->options, &session->error);
}

sv_status run_quantize(session *session)
{
    sv_error *error = &session->error;
    const char *extension = strrchr(session->operands[1], '.');
    if (!extension || strcmp(extension, ".sv") != 0)
        return fail(session, SV_ERROR_ARGUMENT,
                    "quantize writes only .sv, because no other format holds its rows small");
    TRY(sv_options_check_save(session->options, session->operands[1], error));
    TRY(open_model(session, session->operands[0], &session->source));
    sv_shrink_info outcome = {.size = sizeof outcome};
    progress_bar bar = progress_bar_make(session);
    const sv_status status = sv_model_shrink(session->source, session->options, progress_bar_draw,
                                             &bar, &session->model, &outcome, error);
    progress_bar_erase(&bar);
    TRY(status);
    TRY(sv_model_save(session->model, session->operands[1], session->options, error));

    sv_model_info info = {.size = sizeof info};
    TRY(sv_model_describe(session->model, &info, error));
    printf("%" PRIu32 " words and %" PRIu64 " buckets of dimension %" PRIu32 " as %s: %" PRIu64
           " bytes, mean cosine %.5f\n",
           sv_vocab_size(sv_model_vocab(session->model)), info.stored_buckets,
           sv_model_dim(session->model), info.storage, outcome.bytes, outcome.mean_cosine);
    return SV_OK;
}
