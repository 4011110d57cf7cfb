/* The skipgram and cbow commands. */
#include "cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int64_t read_standard_input(void *user, void *buffer, size_t capacity)
{
    (void)user;
    return read(STDIN_FILENO, buffer, capacity);
}

static sv_status read_corpus(session *session)
{
    sv_error *error = &session->error;
    TRY(sv_corpus_create(session->options, &session->corpus, error));
    for (size_t i = 0; i < session->input_count; i++) {
        if (strcmp(session->inputs[i], "-") == 0)
            TRY(sv_corpus_add_text(session->corpus, read_standard_input, NULL, error));
        else
            TRY(sv_corpus_add_file(session->corpus, session->inputs[i], error));
    }
    return SV_OK;
}

static sv_status summarise(session *session, const sv_progress *last)
{
    sv_corpus_info info = {.size = sizeof info};
    TRY(sv_corpus_describe(session->corpus, &info, &session->error));
    if (info.forgotten_tokens > 0)
        (void)fprintf(stderr, "Forgot %" PRIu64 " uses of rare words to stay within -vocabMemory\n",
                      info.forgotten_tokens);
    (void)fprintf(stderr,
                  "Trained %" PRIu32 " vectors on %" PRIu64 " words at %.0f words/s; loss %.4f\n",
                  sv_vocab_size(sv_model_vocab(session->model)), info.tokens,
                  last->words_per_second, last->loss);
    return SV_OK;
}

sv_status run_training(session *session)
{
    sv_error *error = &session->error;
    if (session->input_count == 0 || !session->output)
        return fail(session, SV_ERROR_OPTION, "%s needs both -input and -output",
                    session->command->name);
    TRY(sv_options_set(session->options, "model", session->command->name, error));
    TRY(sv_options_check_save(session->options, session->output, error));
    TRY(read_corpus(session));
    TRY(sv_trainer_create(session->corpus, NULL, session->options, &session->trainer, error));

    progress_bar bar = progress_bar_make(session);
    const sv_status status = sv_trainer_run(session->trainer, progress_bar_draw, &bar, error);
    progress_bar_erase(&bar);
    TRY(status);
    TRY(sv_trainer_finish(session->trainer, &session->model, error));
    TRY(sv_model_save(session->model, session->output, session->options, error));
    return session->verbose > 0 ? summarise(session, &bar.last) : SV_OK;
}
