/* The skipgram and cbow commands. */
#include "cli.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool is_leader(const session *session)
{
    return !session->cluster || session->cluster->rank == 0;
}

/* ---- Outputs ---- */

static sv_status check_not_an_input(session *session, const char *path)
{
    char output[PATH_MAX];
    char input[PATH_MAX];
    for (size_t i = 0; i < session->input_count && realpath(path, output); i++) {
        const size_t length = realpath(session->inputs[i], input) ? strlen(input) : 0;
        if (length > 0 && strncmp(output, input, length) == 0 &&
            (output[length] == '\0' || output[length] == '/'))
            return fail(session, SV_ERROR_OPTION,
                        "'%.200s' is to be written, but is among the input, '%.200s'", path,
                        session->inputs[i]);
    }
    return SV_OK;
}

/* With no model yet, only checks that it could be saved. */
static sv_status save_as(session *session, size_t stem, const char *extension)
{
    char path[PATH_MAX + 8];
    (void)snprintf(path, sizeof path, "%.*s%s", (int)stem, session->output, extension);
    if (!session->model)
        TRY(check_not_an_input(session, path));
    return session->model ? sv_model_save(session->model, path, session->options, &session->error)
                          : sv_options_check_save(session->options, path, &session->error);
}

static sv_status save_output_vectors(session *session, size_t stem)
{
    sv_options *options = session->options;
    const option_value format = value_of(options, "format");
    const option_value vectors = value_of(options, "vectors");
    TRY(sv_options_set(options, "format", "vec", &session->error));
    TRY(sv_options_set(options, "vectors", "output", &session->error));
    TRY(save_as(session, stem, ".output"));
    TRY(sv_options_set(options, "format", format.text, &session->error));
    return sv_options_set(options, "vectors", vectors.text, &session->error);
}

static sv_status save_all(session *session)
{
    /* .sv comes first, because it holds everything, whatever then becomes of the others. */
    static const char *const EXTENSIONS[] = {".sv", ".vec", ".bin", ".w2v", ".glove"};
    enum {
        WRITTEN_FOR_A_PREFIX = 3
    };
    const size_t length = strlen(session->output);
    const char *dot = strrchr(session->output, '.');
    size_t stem = length;
    for (size_t i = 0; dot && i < COUNT_OF(EXTENSIONS); i++)
        stem = strcmp(dot, EXTENSIONS[i]) == 0 ? (size_t)(dot - session->output) : stem;

    const bool is_prefix = stem == length && option_is(session->options, "format", "auto");
    if (is_prefix && (length == 0 || session->output[length - 1] == '/'))
        return fail(session, SV_ERROR_OPTION, "-output '%s' names no file", session->output);
    for (size_t i = 0; i < (is_prefix ? WRITTEN_FOR_A_PREFIX : 1); i++)
        TRY(save_as(session, length, is_prefix ? EXTENSIONS[i] : ""));
    return session->save_output ? save_output_vectors(session, stem) : SV_OK;
}

static sv_status check_outputs(session *session)
{
    TRY(save_all(session));
    if (!session->checkpoint)
        return SV_OK;
    TRY(check_not_an_input(session, session->checkpoint));
    const option_value format = value_of(session->options, "format");
    TRY(sv_options_set(session->options, "format", "sv", &session->error));
    TRY(sv_options_check_save(session->options, session->checkpoint, &session->error));
    return sv_options_set(session->options, "format", format.text, &session->error);
}

/* ---- The corpus ---- */

static int64_t read_standard_input(void *user, void *buffer, size_t capacity)
{
    (void)user;
    return read(STDIN_FILENO, buffer, capacity);
}

static sv_status read_corpus(session *session)
{
    sv_error *error = &session->error;
    TRY(sv_corpus_create(session->options, &session->corpus, error));
    if (session->cluster)
        TRY(sv_corpus_share(session->corpus, session->cluster, error));
    for (size_t i = 0; i < session->input_count; i++) {
        if (strcmp(session->inputs[i], "-") == 0)
            TRY(sv_corpus_add_stream(session->corpus, read_standard_input, NULL, error));
        else
            TRY(sv_corpus_add_file(session->corpus, session->inputs[i], error));
    }
    TRY(sv_corpus_finish(session->corpus, sv_model_vocab(session->source), error));

    sv_corpus_info info = {.size = sizeof info};
    TRY(sv_corpus_describe(session->corpus, &info, error));
    if (info.invalid_tokens > 0)
        remark(session,
               "Kept %" PRIu64 " tokens that are not UTF-8, the first on line %" PRIu64
               " of %s; -encoding names another encoding",
               info.invalid_tokens, info.first_invalid_line, info.first_invalid_source);
    if (info.forgotten_tokens > 0)
        remark(session, "Forgot %" PRIu64 " uses of rare words to stay within -vocabMemory",
               info.forgotten_tokens);
    if (info.phrases > 0 && is_leader(session))
        remark(session, "Joined %" PRIu64 " phrases", info.phrases);
    return SV_OK;
}

/* ---- Running, with checkpoints ---- */

static volatile sig_atomic_t interrupted;

static void note_interruption(int signal_number)
{
    interrupted = signal_number;
}

typedef struct watcher {
    progress_bar bar;
    double due; /* when to stop for a checkpoint; 0 for never */
} watcher;

static double now(void)
{
    struct timespec time = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int32_t watch(void *user, const sv_progress *progress)
{
    watcher *watcher = user;
    progress_bar_draw(&watcher->bar, progress);
    return watcher->due > 0 && progress->fraction < 1 && (interrupted || now() >= watcher->due);
}

/* A second signal has its usual effect. */
static void catch_signals(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    (void)sigaction(SIGINT, &action, NULL);
    (void)sigaction(SIGTERM, &action, NULL);
}

static sv_status train_with_checkpoints(session *session, watcher *watcher)
{
    sv_error *error = &session->error;
    if (access(session->checkpoint, F_OK) == 0) {
        TRY(sv_trainer_restore(session->trainer, session->checkpoint, error));
        if (is_leader(session))
            remark(session, "Resuming from %s", session->checkpoint);
    }
    catch_signals(note_interruption);
    for (;;) {
        watcher->due = now() + session->checkpoint_seconds;
        const sv_status status = sv_trainer_run(session->trainer, watch, watcher, error);
        if (status != SV_ERROR_CANCELLED) {
            catch_signals(SIG_DFL);
            return status;
        }
        TRY(sv_trainer_save(session->trainer, session->checkpoint, error));
        if (interrupted)
            return fail(session, SV_ERROR_CANCELLED,
                        "interrupted at %.0f%%; the same command resumes from %s",
                        100 * watcher->bar.last.fraction, session->checkpoint);
    }
}

/* The checkpoint goes only once the model is safe, and not if the model has taken its name. */
static sv_status save_and_tidy(session *session)
{
    struct stat before;
    struct stat after;
    const bool has_checkpoint = session->checkpoint && stat(session->checkpoint, &before) == 0;
    TRY(save_all(session));
    if (has_checkpoint && stat(session->checkpoint, &after) == 0 && after.st_ino == before.st_ino &&
        after.st_size == before.st_size)
        (void)unlink(session->checkpoint);
    return SV_OK;
}

static sv_status summarise(session *session, const sv_progress *last)
{
    sv_corpus_info info = {.size = sizeof info};
    TRY(sv_corpus_describe(session->corpus, &info, &session->error));
    remark(session, "Trained %" PRIu32 " vectors on %" PRIu64 " words at %.0f words/s; loss %.4f",
           sv_vocab_size(sv_model_vocab(session->model)), info.tokens, last->words_per_second,
           last->loss);
    if (last->bytes_sent > 0)
        remark(session, "Rank 0 sent %" PRIu64 " bytes", last->bytes_sent);
    return SV_OK;
}

sv_status run_training(session *session)
{
    sv_error *error = &session->error;
    if (session->input_count == 0 || !session->output)
        return fail(session, SV_ERROR_OPTION, "%s needs both -input and -output",
                    session->command->name);
    TRY(sv_options_set(session->options, "model", session->command->name, error));
    if (session->from) {
        TRY(open_model_undecoded(session, session->from, &session->source));
        TRY(sv_options_inherit(session->options, sv_model_options(session->source), error));
    }
    if (is_leader(session))
        TRY(check_outputs(session));
    TRY(read_corpus(session));
    TRY(session->source
            ? sv_trainer_create_from(session->corpus, session->source, session->options,
                                     &session->trainer, error)
            : sv_trainer_create(session->corpus, NULL, session->options, &session->trainer, error));

    watcher watcher = {progress_bar_make(session)};
    const sv_status status = session->checkpoint
                                 ? train_with_checkpoints(session, &watcher)
                                 : sv_trainer_run(session->trainer, watch, &watcher, error);
    progress_bar_erase(&watcher.bar);
    if (status != SV_OK || !is_leader(session))
        return status;
    TRY(sv_trainer_finish(session->trainer, &session->model, error));
    TRY(save_and_tidy(session));
    return summarise(session, &watcher.bar.last);
}
