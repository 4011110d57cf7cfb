/* The files that training writes: checking them beforehand, saving them, and rescuing a run. */
#include "cli.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t FILES_FOR_A_PREFIX = 3;

/* Autotuning to a size gives a quantised model. */
static bool is_tuned_to_a_size(const session *session)
{
    return session->validation && !option_is(session->options, "autotune-modelsize", "auto");
}

static const char *extension_for_a_prefix(const session *session, size_t index)
{
    const char *const extensions[FILES_FOR_A_PREFIX] = {
        ".sv", ".vec", is_tuned_to_a_size(session) ? ".ftz" : ".bin"};
    return extensions[index];
}

typedef struct output {
    char path[PATH_MAX + 8];
    bool is_as_given; /* and not made from a prefix */
} output;

typedef sv_status (*output_fn)(session *session, const output *output);

/* A descriptor, a pipe or a device, whose name is no stem for other names. */
static bool is_stream(const char *output)
{
    const char *path = output_path(output);
    struct stat old;
    return strstr(path, "/dev/std") == path || strstr(path, "/dev/fd/") == path ||
           strstr(path, "/proc/self/fd/") == path ||
           (stat(path, &old) == 0 && !S_ISREG(old.st_mode) && !S_ISDIR(old.st_mode));
}

static bool is_prefix(const session *session)
{
    return option_is(session->options, "format", "auto") && !is_stream(session->output) &&
           sv_path_stem_length(session->output) == strlen(session->output);
}

static output with_extension(const session *session, const char *extension)
{
    output output = {.is_as_given = false};
    (void)snprintf(output.path, sizeof output.path, "%.*s%s",
                   (int)sv_path_stem_length(session->output), session->output, extension);
    return output;
}

static sv_status visit_with_extension(session *session, const char *extension, output_fn visit)
{
    const output output = with_extension(session, extension);
    return visit(session, &output);
}

static sv_status visit_output_vectors(session *session, output_fn visit)
{
    sv_options *options = session->options;
    const option_value format = value_of(options, "format");
    const option_value vectors = value_of(options, "vectors");
    TRY(sv_options_set(options, "format", "vec", &session->error));
    TRY(sv_options_set(options, "vectors", "output", &session->error));
    TRY(visit_with_extension(session, ".output", visit));
    TRY(sv_options_set(options, "format", format.text, &session->error));
    return sv_options_set(options, "vectors", vectors.text, &session->error);
}

static sv_status visit_outputs(session *session, output_fn visit)
{
    if (is_prefix(session)) {
        for (size_t i = 0; i < FILES_FOR_A_PREFIX; i++)
            TRY(visit_with_extension(session, extension_for_a_prefix(session, i), visit));
    } else {
        output given = {.is_as_given = true};
        (void)snprintf(given.path, sizeof given.path, "%s", output_path(session->output));
        TRY(visit(session, &given));
    }
    return session->save_output ? visit_output_vectors(session, visit) : SV_OK;
}

/* ---- Checking ---- */

static sv_status check_apart_from_text(session *session, const char *path)
{
    for (size_t i = 0; i < session->input_count; i++)
        TRY(check_apart(session, path, session->inputs[i]));
    if (session->validation)
        TRY(check_apart(session, path, session->validation));
    return session->phrase_list ? check_apart(session, path, session->phrase_list) : SV_OK;
}

static sv_status check_output(session *session, const output *output)
{
    TRY(sv_options_check_save(session->options, output->path, &session->error));
    TRY(check_apart_from_text(session, output->path));
    for (size_t i = 0; is_prefix(session) && i < FILES_FOR_A_PREFIX; i++) {
        const struct output sibling = with_extension(session, extension_for_a_prefix(session, i));
        if (strcmp(sibling.path, output->path) != 0 &&
            check_apart(session, output->path, sibling.path) != SV_OK)
            return fail(session, SV_ERROR_OPTION, "'%.200s' and '%.200s' are one file",
                        output->path, sibling.path);
    }
    if (!session->from)
        return SV_OK;
    return (output->is_as_given ? check_apart_or_update : check_apart)(session, output->path,
                                                                       session->from);
}

static sv_status check_checkpoint(session *session)
{
    if (is_dash(session->checkpoint))
        return fail(session, SV_ERROR_OPTION, "-checkpoint needs a file, to be read again later");
    const option_value format = value_of(session->options, "format");
    TRY(sv_options_set(session->options, "format", "sv", &session->error));
    TRY(sv_options_check_save(session->options, session->checkpoint, &session->error));
    TRY(sv_options_set(session->options, "format", format.text, &session->error));
    TRY(check_apart_from_text(session, session->checkpoint));
    return session->from ? check_apart(session, session->checkpoint, session->from) : SV_OK;
}

sv_status check_outputs(session *session)
{
    const size_t length = strlen(session->output);
    if (length == 0 || session->output[length - 1] == '/')
        return fail(session, SV_ERROR_OPTION, "-output '%s' names no file", session->output);
    if (session->save_output && is_stream(session->output))
        return fail(session, SV_ERROR_OPTION, "-saveOutput needs -output to name a file");
    if (is_tuned_to_a_size(session) && !is_prefix(session) &&
        !has_extension(session->output, ".ftz") && !option_is(session->options, "format", "ftz"))
        return fail(
            session, SV_ERROR_OPTION,
            "-autotune-modelsize is the size of an .ftz, so -output must be one, or a prefix");
    TRY(visit_outputs(session, check_output));
    return session->checkpoint ? check_checkpoint(session) : SV_OK;
}

static sv_status check_holds_words(session *session, const output *output)
{
    return sv_trainer_check_save(session->trainer, output->path, session->options, &session->error);
}

sv_status check_outputs_hold_words(session *session)
{
    return visit_outputs(session, check_holds_words);
}

/* ---- Rescuing ---- */

/* The model, or while there is none yet a checkpoint. Only .sv is sure to hold everything. */
static bool rescue_in(session *session, const char *parent, char path[PATH_MAX])
{
    char folder[PATH_MAX - 32];
    (void)snprintf(folder, sizeof folder, "%.*s/subvec-rescued-XXXXXX", PATH_MAX - 64, parent);
    if (check_apart_from_text(session, folder) != SV_OK || !mkdtemp(folder))
        return false;
    (void)snprintf(path, PATH_MAX, "%s/%s", folder, session->model ? "model.sv" : "checkpoint.sv");
    const sv_status status = session->model ? sv_model_save(session->model, path, nullptr, nullptr)
                                            : sv_trainer_save(session->trainer, path, nullptr);
    if (status != SV_OK)
        (void)rmdir(folder);
    return status == SV_OK;
}

sv_status rescue(session *session, sv_status status)
{
    const sv_error cause = session->error;
    /* /var/tmp is kept over a restart, and is often on another disk than the other two. */
    const char *const places[] = {".", getenv("TMPDIR"), "/var/tmp", "/tmp"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char path[PATH_MAX];
        if (places[i] && places[i][0] && rescue_in(session, places[i], path))
            return fail(session, status, "%.250s; the %s is kept as '%s'", cause.message,
                        session->model ? "model" : "checkpoint", path);
    }
    return fail(session, status, "%.400s; nor could it be kept here, or in a temporary folder",
                cause.message);
}

/* ---- Saving ---- */

static sv_status add_output(session *session, const output *output)
{
    return sv_transaction_add_model(session->transaction, output->path, session->model,
                                    session->options, &session->error);
}

static sv_status write_outputs(session *session)
{
    TRY(sv_transaction_create(&session->transaction, &session->error));
    TRY(visit_outputs(session, add_output));
    return sv_transaction_commit(session->transaction, &session->error);
}

sv_status save_outputs(session *session)
{
    const sv_status status = write_outputs(session);
    sv_transaction_destroy(session->transaction); /* Its drafts may be what fills the disk. */
    session->transaction = nullptr;
    return status == SV_OK ? SV_OK : rescue(session, status);
}

static sv_status name_output(session *session, const output *output)
{
    if (!output->is_as_given)
        remark(session, "Wrote %s", output->path);
    return SV_OK;
}

sv_status name_outputs(session *session)
{
    return visit_outputs(session, name_output);
}
