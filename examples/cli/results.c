/*
 * Printing results. The program maps its model, so copying another file over that one changes the
 * model in the middle of a query. Results are therefore held in memory, and sent on only once the
 * file is seen to be as it was.
 */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_HELD_BYTES = 256 << 10
};

sv_status open_results(session *session)
{
    session->results = open_memstream(&session->held_results, &session->held_length);
    session->results_on_terminal = isatty(STDOUT_FILENO);
    return session->results ? SV_OK : fail(session, SV_ERROR_MEMORY, "out of memory");
}

static void report_lost_mapping(int)
{
    static const char MESSAGE[] = "subvec: the model's file was overwritten while in use, or can "
                                  "no longer be read; replace it with mv, not cp\n";
    (void)!write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    _exit(EXIT_FAILURE);
}

void guard_mapping(void)
{
    (void)sigaction(SIGBUS, &(struct sigaction){.sa_handler = report_lost_mapping}, nullptr);
}

sv_status check_mapping(session *session)
{
    sv_error cause = {.size = sizeof cause};
    for (size_t i = 0; i < session->mapped_count; i++)
        if (sv_model_check_mapping(session->mapped[i].model, &cause) != SV_OK)
            return fail(session, cause.status, "%.200s: %s", session->mapped[i].path,
                        cause.message);
    return SV_OK;
}

sv_status deliver_results(session *session)
{
    if (fflush(session->results) != 0 || ferror(session->results))
        return fail(session, SV_ERROR_MEMORY, "out of memory for the results");
    const size_t length = session->held_length;
    if (length == 0)
        return SV_OK;
    (void)fseek(session->results, 0, SEEK_SET); /* In memory, this cannot fail. */
    TRY(check_mapping(session));
    if (fwrite(session->held_results, 1, length, stdout) != length || fflush(stdout) != 0)
        return fail(session, SV_ERROR_IO, "cannot write the results: %s", strerror(errno));
    return SV_OK;
}

sv_status end_line(session *session)
{
    (void)putc_unlocked('\n', session->results);
    return ftell(session->results) < MOST_HELD_BYTES ? SV_OK : deliver_results(session);
}

void close_results(session *session)
{
    if (session->results)
        (void)fclose(session->results);
    free(session->held_results);
}

/* A terminal would act on control characters, and a line feed would break any reader's layout. */
void print_word(session *session, const char *word, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        const bool is_harmful =
            word[i] == '\n' || (session->results_on_terminal && iscntrl((unsigned char)word[i]));
        (void)putc_unlocked(is_harmful ? '?' : word[i], session->results);
    }
}

sv_status print_entry(session *session, const sv_vocab *vocab, uint32_t id)
{
    const char *word = nullptr;
    size_t length = 0;
    TRY(sv_vocab_word(vocab, id, &word, &length, &session->error));
    print_word(session, word, length);
    return SV_OK;
}

sv_status print_vector(session *session, const float *vector, uint32_t digits)
{
    static char text[16 * MOST_DIM + 32];
    size_t length = 0;
    TRY(sv_vector_format(vector, sv_model_dim(session->model), digits, text, sizeof text, &length,
                         &session->error));
    /* fastText leaves a space at the end of a vector, but not of a matrix's row. */
    length -= digits > 5;
    (void)fwrite(text, 1, length, session->results);
    return end_line(session);
}
