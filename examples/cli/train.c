/* The skipgram, cbow and supervised commands. */
#include "cli.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static bool is_leader(const session *session)
{
    return !session->cluster || session->cluster->rank == 0;
}

/* ---- The corpus ---- */

sv_status read_corpus(session *session)
{
    sv_error *error = &session->error;
    TRY(sv_corpus_create(session->options, &session->corpus, error));
    if (session->cluster)
        TRY(sv_corpus_share(session->corpus, session->cluster, error));
    if (session->phrase_list)
        TRY(sv_corpus_add_phrase_file(session->corpus, session->phrase_list, error));
    for (size_t i = 0; i < session->input_count; i++) {
        if (is_dash(session->inputs[i]))
            TRY(sv_corpus_add_stream(session->corpus, read_standard_input, nullptr, error));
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
    if (info.overlong_tokens > 0)
        remark(session,
               "Skipped %" PRIu64 " of the tokens, for being over 1 MiB, the first on line %" PRIu64
               " of %s",
               info.overlong_tokens, info.first_overlong_line, info.first_overlong_source);
    if (info.unlabelled_lines > 0 && info.sentences > 0)
        remark(session,
               "Skipped %" PRIu64
               " of the lines, for having no label, the first being line %" PRIu64 " of %s",
               info.unlabelled_lines, info.first_unlabelled_line, info.first_unlabelled_source);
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
    struct timespec time = {};
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int32_t watch(void *user, const sv_progress *progress)
{
    watcher *watcher = user;
    progress_bar_draw(&watcher->bar, progress);
    if (watcher->due == 0 || progress->fraction >= 1)
        return 0;
    return interrupted ? SV_CANCEL_SOON : now() >= watcher->due;
}

/* A second signal has its usual effect. */
static void catch_signals(void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    (void)sigaction(SIGINT, &action, nullptr);
    (void)sigaction(SIGTERM, &action, nullptr);
}

/*
 * mpirun kills a job soon after asking it to stop. It is better to learn now if that is too soon.
 */
static sv_status check_time_to_stop(session *session, bool is_new)
{
    const double bytes_merged_and_saved_per_second = 200e6;
    const long seconds_for_a_cycle = 60;
    struct stat file;
    if (!is_leader(session) || stat(session->checkpoint, &file) != 0)
        return SV_OK;
    long needed = 1 + (long)((double)file.st_size / bytes_merged_and_saved_per_second);
    if (option_is(session->options, "deterministic", "true"))
        needed += seconds_for_a_cycle;
    if (needed <= session->seconds_to_stop)
        return SV_OK;
    if (is_new) /* It holds nothing, and would refuse a command with other options. */
        (void)unlink(session->checkpoint);
    return fail(session, SV_ERROR_OPTION,
                "if stopped, mpirun would kill this job before it had written %s: "
                "give mpirun --mca odls_base_sigkill_timeout %ld",
                session->checkpoint, needed);
}

static sv_status train_with_checkpoints(session *session, watcher *watcher)
{
    sv_error *error = &session->error;
    const bool is_new = access(session->checkpoint, F_OK) != 0;
    if (!is_new) {
        TRY(sv_trainer_restore(session->trainer, session->checkpoint, error));
        if (is_leader(session))
            remark(session, "Resuming from %s", session->checkpoint);
    } else if (session->seconds_to_stop != NO_DEADLINE) {
        TRY(sv_trainer_save(session->trainer, session->checkpoint, error));
    }
    if (session->seconds_to_stop != NO_DEADLINE)
        TRY(check_time_to_stop(session, is_new));
    catch_signals(note_interruption);
    for (;;) {
        watcher->due = now() + session->checkpoint_seconds;
        const sv_status status = sv_trainer_run(session->trainer, watch, watcher, error);
        if (status != SV_ERROR_CANCELLED) {
            catch_signals(SIG_DFL);
            return status;
        }
        const sv_status saved = sv_trainer_save(session->trainer, session->checkpoint, error);
        if (saved != SV_OK)
            return is_leader(session) ? rescue(session, saved) : saved;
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
    TRY(save_outputs(session));
    if (has_checkpoint && stat(session->checkpoint, &after) == 0 && after.st_ino == before.st_ino &&
        after.st_size == before.st_size)
        (void)unlink(session->checkpoint);
    return SV_OK;
}

static sv_status summarise(session *session, const sv_progress *last)
{
    sv_corpus_info info = {.size = sizeof info};
    TRY(sv_corpus_describe(session->corpus, &info, &session->error));
    if (sv_model_labels(session->model)) {
        remark(session,
               "Trained %" PRIu32 " labels on %" PRIu64 " lines at %.0f words/s; loss %.4f",
               sv_vocab_size(sv_model_labels(session->model)), info.sentences,
               last->words_per_second, last->loss);
        return name_outputs(session);
    }
    remark(session, "Trained %" PRIu32 " vectors on %" PRIu64 " words at %.0f words/s; loss %.4f",
           sv_vocab_size(sv_model_vocab(session->model)), info.tokens, last->words_per_second,
           last->loss);
    if (option_is(sv_model_options(session->model), "maxn", "0") &&
        !option_is(session->options, "maxn", "0") && !option_is(session->options, "bucket", "0"))
        remark(session, "Left out n-grams, because most words are ids; -maxn 6 keeps them");
    if (last->bytes_sent > 0)
        remark(session, "Rank 0 sent %" PRIu64 " bytes", last->bytes_sent);
    return name_outputs(session);
}

static sv_status autotune(session *session)
{
    double score = 0;
    progress_bar bar = progress_bar_make(session);
    const sv_status status =
        sv_corpus_autotune(session->corpus, session->source, session->validation, session->options,
                           progress_bar_draw, &bar, &session->model, &score, &session->error);
    progress_bar_erase(&bar);
    TRY(status);
    session->mapped_count = 0; /* The new model stands alone. */
    TRY(save_outputs(session));
    const sv_options *chosen = sv_model_options(session->model);
    remark(session, "Best %s %.4f, with -epoch %s -lr %s -dim %s -wordNgrams %s -minn %s -maxn %s",
           value_of(session->options, "autotune-metric").text, score,
           value_of(chosen, "epoch").text, value_of(chosen, "lr").text,
           value_of(chosen, "dim").text, value_of(chosen, "wordNgrams").text,
           value_of(chosen, "minn").text, value_of(chosen, "maxn").text);
    return name_outputs(session);
}

sv_status run_training(session *session)
{
    sv_error *error = &session->error;
    if (session->input_count == 0 || !session->output)
        return fail(session, SV_ERROR_OPTION, "%s needs both -input and -output",
                    session->command->name);
    if (session->validation && !option_is(session->options, "model", "supervised"))
        return fail(session, SV_ERROR_UNSUPPORTED, "autotuning is only for classifiers");
    if (session->validation && session->checkpoint)
        return fail(session, SV_ERROR_OPTION,
                    "autotuning makes many runs, so it has no checkpoint");
    for (size_t i = 0; session->from && is_dash(session->from) && i < session->input_count; i++)
        if (is_dash(session->inputs[i]))
            return fail(session, SV_ERROR_OPTION, "standard input cannot be both -from and -input");
    if (session->from) {
        TRY(open_model_undecoded(session, session->from, &session->source));
        TRY(sv_options_inherit(session->options, sv_model_options(session->source), error));
    }
    if (is_leader(session))
        TRY(check_outputs(session));
    TRY(read_corpus(session));
    if (session->validation)
        return autotune(session);
    TRY(session->source ? sv_trainer_create_from(session->corpus, session->source, session->options,
                                                 &session->trainer, error)
                        : sv_trainer_create(session->corpus, nullptr, session->options,
                                            &session->trainer, error));
    session->mapped_count = 0; /* The trainer has its own copy. */
    if (is_leader(session))
        TRY(check_outputs_hold_words(session));

    watcher watcher = {.bar = progress_bar_make(session)};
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
