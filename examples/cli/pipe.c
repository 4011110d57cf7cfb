/* Reading queries from standard input in batches, and printing results. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHUNK = 1 << 16,
    MOST_QUERIES = 1024,
    MOST_WORDS = 3
};

/* Strings are packed as they are read: the finished ones, and then the one under way. */
typedef struct collector {
    session *session;
    query_form form;
    char *text;
    size_t length;
    size_t capacity;
    size_t offsets[MOST_QUERIES * MOST_WORDS + 1];
    size_t count;
    size_t words_in_line;
    size_t lines;
} collector;

static sv_status answer_finished(collector *self)
{
    const size_t each = self->form.words ? self->form.words : 1;
    const size_t used = self->count - self->count % each;
    if (used == 0)
        return SV_OK;
    TRY(self->form.answer(self->session, (batch){self->text, self->offsets, used / each}));
    const size_t start = self->offsets[used];
    memmove(self->text, self->text + start, self->length - start);
    self->length -= start;
    self->count -= used;
    for (size_t i = 0; i <= self->count; i++)
        self->offsets[i] = self->offsets[used + i] - start;
    return SV_OK;
}

static sv_status end_string(collector *self, bool even_if_empty)
{
    if (even_if_empty || self->length > self->offsets[self->count]) {
        self->offsets[++self->count] = self->length;
        self->words_in_line++;
    }
    return self->count == MOST_QUERIES * (self->form.words ? self->form.words : 1)
               ? answer_finished(self)
               : SV_OK;
}

/* Words may come one to a line, but a line with a word too few would shift every later query. */
static sv_status end_line(collector *self)
{
    const size_t words = self->words_in_line;
    self->words_in_line = 0;
    self->lines++;
    if (words <= 1 || self->count % self->form.words == 0)
        return SV_OK;
    return fail(self->session, SV_ERROR_DATA, "line %zu has %zu words, and a query has %zu",
                self->lines, words, self->form.words);
}

static sv_status take_chunk(collector *self, const char *chunk, size_t length)
{
    if (self->length + length > self->capacity) {
        char *larger = realloc(self->text, self->capacity = 2 * (self->length + length));
        if (!larger)
            return fail(self->session, SV_ERROR_MEMORY, "out of memory for a query");
        self->text = larger;
    }
    const bool by_line = self->form.words == 0;
    for (const char *end = chunk + length, *stop; chunk < end; chunk = stop + 1) {
        stop = by_line ? memchr(chunk, '\n', (size_t)(end - chunk)) : chunk;
        stop = stop ? stop : end;
        while (!by_line && stop < end && !isspace((unsigned char)*stop))
            stop++;
        memcpy(self->text + self->length, chunk, (size_t)(stop - chunk));
        self->length += (size_t)(stop - chunk);
        if (stop < end)
            TRY(end_string(self, by_line));
        if (stop < end && *stop == '\n' && !by_line)
            TRY(end_line(self));
    }
    return answer_finished(self);
}

static sv_status collect(collector *self)
{
    char chunk[CHUNK + 1];
    for (bool first = true;; first = false) {
        if (fflush(stdout) != 0)
            return fail(self->session, SV_ERROR_IO, "cannot write the results: %s",
                        strerror(errno));
        if (self->form.prompt && self->count == 0 && isatty(STDIN_FILENO))
            (void)fputs(self->form.prompt, stderr);
        const ssize_t got = read(STDIN_FILENO, chunk, CHUNK);
        if (got < 0)
            return fail(self->session, SV_ERROR_IO, "cannot read standard input: %s",
                        strerror(errno));
        if (got == 0)
            break;
        chunk[got] = '\0';
        if (first && (strncmp(chunk, "\xFF\xFE", 2) == 0 || strncmp(chunk, "\xFE\xFF", 2) == 0))
            return fail(self->session, SV_ERROR_DATA,
                        "standard input is UTF-16; queries must be UTF-8");
        const size_t mark = first && strncmp(chunk, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        TRY(take_chunk(self, chunk + mark, (size_t)got - mark));
    }
    TRY(end_string(self, false));
    TRY(answer_finished(self));
    if (self->count > 0)
        return fail(self->session, SV_ERROR_DATA, "the input ends after %zu of a query's %zu words",
                    self->count, self->form.words);
    return SV_OK;
}

sv_status answer_input(session *session, query_form form)
{
    collector self = {session, form};
    const sv_status status = collect(&self);
    free(self.text);
    return status;
}

void print_word(const char *word, size_t length)
{
    static int on_terminal = -1;
    if (on_terminal < 0)
        on_terminal = isatty(STDOUT_FILENO);
    /*
     * A terminal would act on control characters, and a line feed would break any reader's
     * layout.
     */
    for (size_t i = 0; i < length; i++)
        putchar_unlocked(
            word[i] == '\n' || (on_terminal && iscntrl((unsigned char)word[i])) ? '?' : word[i]);
}

sv_status print_vector(session *session, const float *vector, uint32_t digits)
{
    static char text[16 * MOST_DIM + 32];
    size_t length = 0;
    TRY(sv_vector_format(vector, sv_model_dim(session->model), digits, text, sizeof text, &length,
                         &session->error));
    /* fastText leaves a space at the end of a vector, but not of a matrix's row. */
    length -= digits > 5;
    text[length++] = '\n';
    (void)fwrite(text, 1, length, stdout);
    return SV_OK;
}
