/* Reading queries from standard input, in batches. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CHUNK = 1 << 16,
    LONGEST_KEY = 1 << 20,
    MOST_QUERIES = 1024,
    MOST_WORDS = 3
};

typedef struct buffer {
    char *bytes;
    size_t length;
    size_t capacity;
} buffer;

typedef struct collector {
    session *session;
    query_form form;
    buffer input; /* read, but not yet split */
    size_t lines;
    size_t words_in_line;
    bool is_mid_line; /* The start of the present line has been split already. */

    buffer strings; /* a packed list, of the queries that are waiting */
    size_t offsets[MOST_QUERIES * MOST_WORDS + 1];
    size_t count;
    size_t answered; /* queries */
} collector;

static sv_status make_room(collector *self, buffer *buffer, size_t more)
{
    if (buffer->length + more < buffer->capacity)
        return SV_OK;
    const size_t capacity = 2 * (buffer->length + more) + 1;
    char *larger = realloc(buffer->bytes, capacity);
    if (!larger)
        return fail(self->session, SV_ERROR_MEMORY, "out of memory for a query");
    *buffer = (struct buffer){larger, buffer->length, capacity};
    return SV_OK;
}

static void drop_start(buffer *buffer, size_t length)
{
    buffer->length -= length;
    if (length > 0)
        memmove(buffer->bytes, buffer->bytes + length, buffer->length);
}

static size_t strings_each(const collector *self)
{
    return self->form.words > 0 ? self->form.words : 1;
}

static sv_status answer_finished(collector *self)
{
    const size_t queries = self->count / strings_each(self);
    const size_t used = queries * strings_each(self);
    if (queries == 0)
        return SV_OK;
    TRY(self->form.answer(self->session, (batch){.text = self->strings.bytes,
                                                 .offsets = self->offsets,
                                                 .count = queries,
                                                 .earlier = self->answered}));
    self->answered += queries;
    const size_t start = self->offsets[used];
    drop_start(&self->strings, start);
    self->count -= used;
    for (size_t i = 0; i <= self->count; i++)
        self->offsets[i] = self->offsets[used + i] - start;
    return SV_OK;
}

static sv_status add_string(collector *self, span text)
{
    const size_t length = (size_t)(text.end - text.start);
    TRY(make_room(self, &self->strings, length));
    memcpy(self->strings.bytes + self->strings.length, text.start, length);
    self->offsets[++self->count] = self->strings.length += length;
    self->words_in_line++;
    return self->count == MOST_QUERIES * strings_each(self) ? answer_finished(self) : SV_OK;
}

/* ---- Splitting a line into keys ---- */

span trim(span text)
{
    while (text.start < text.end && isspace((unsigned char)*text.start))
        text.start++;
    while (text.start < text.end && isspace((unsigned char)text.end[-1]))
        text.end--;
    return text;
}

span take_word(span *text)
{
    span word = {.start = text->start, .end = text->start};
    while (word.end < text->end && !isspace((unsigned char)*word.end))
        word.end++;
    *text = trim((span){.start = word.end, .end = text->end});
    return word;
}

static size_t count_words(span text)
{
    size_t count = 0;
    for (; text.start < text.end; count++)
        (void)take_word(&text);
    return count;
}

/* A field of several words is one key if the flag says so, or if the model has it. */
static sv_status is_key(collector *self, span field, bool is_whole_line, bool *key)
{
    *key = self->session->tabs;
    if (*key || !self->form.finds_keys || self->is_mid_line)
        return SV_OK;
    /* To the command similarity, the line "new york" is a pair, whatever phrases there are. */
    const size_t words = count_words(field);
    if (words < 2 || (is_whole_line && self->form.words > 1 && words % self->form.words == 0))
        return SV_OK;
    uint32_t id = 0;
    TRY(sv_vocab_find(sv_model_vocab(self->session->model), field.start,
                      (size_t)(field.end - field.start), &id, &self->session->error));
    *key = id != SV_NO_WORD;
    return SV_OK;
}

static sv_status add_field(collector *self, span field, bool is_whole_line)
{
    bool key = false;
    TRY(is_key(self, field, is_whole_line, &key));
    if (key && field.start < field.end)
        return add_string(self, field);
    while (field.start < field.end)
        TRY(add_string(self, take_word(&field)));
    return SV_OK;
}

static sv_status add_fields(collector *self, span line)
{
    line = trim(line);
    for (const char *start = line.start, *end; start < line.end; start = end + 1) {
        for (end = start; end < line.end && *end != '\t' && *end != '\r';)
            end++;
        TRY(add_field(self, trim((span){.start = start, .end = end}),
                      start == line.start && end == line.end));
    }
    return SV_OK;
}

static sv_status add_whole_line(collector *self, span line)
{
    for (const char *at = line.start; self->form.ends_at_return && at + 1 < line.end; at++) {
        if (at[0] != '\r' || at[1] == '\n')
            continue;
        TRY(add_string(self, (span){.start = line.start, .end = at + 1}));
        line.start = at + 1;
    }
    return add_string(self, line);
}

/* `line` includes its line feed, if it has one. */
static sv_status take_line(collector *self, span line)
{
    if (self->form.words == 0)
        return add_whole_line(self, line);
    TRY(add_fields(self, line));
    const size_t words = self->words_in_line;
    const bool is_ended = line.end[-1] == '\n';
    self->words_in_line = 0;
    self->is_mid_line = false;
    self->lines++;
    /*
     * Words may come one to a line, but a line with a word too few would shift every later query.
     */
    if (!is_ended || words <= 1 || self->count % self->form.words == 0)
        return SV_OK;
    return fail(self->session, SV_ERROR_DATA, "line %zu has %zu words, and a query has %zu",
                self->lines, words, self->form.words);
}

/* Words need not wait for the end of their line, unless they may yet prove to be one key. */
static sv_status take_early_words(collector *self, span *line, const char *unscanned)
{
    const bool tabs = self->session->tabs;
    const bool may_be_key =
        self->form.finds_keys && !self->is_mid_line && line->end - line->start <= LONGEST_KEY;
    if (self->form.words == 0 || may_be_key)
        return SV_OK;
    const char *cut = line->end;
    while (cut > unscanned && !(tabs ? cut[-1] == '\t' : isspace((unsigned char)cut[-1])))
        cut--;
    if (cut == unscanned)
        return SV_OK;
    self->is_mid_line = true;
    TRY(add_fields(self, (span){.start = line->start, .end = cut}));
    line->start = cut;
    return SV_OK;
}

/* ---- Reading ---- */

static sv_status take_input(collector *self, size_t old_length)
{
    span rest = {.start = self->input.bytes, .end = self->input.bytes + self->input.length};
    const char *unscanned = rest.start + old_length;
    for (const char *feed; (feed = memchr(unscanned, '\n', (size_t)(rest.end - unscanned)));) {
        TRY(take_line(self, (span){.start = rest.start, .end = feed + 1}));
        rest.start = unscanned = feed + 1;
    }
    TRY(take_early_words(self, &rest, unscanned));
    drop_start(&self->input, (size_t)(rest.start - self->input.bytes));
    return answer_finished(self);
}

int64_t read_standard_input(void *, void *bytes, size_t capacity)
{
    ssize_t got = 0;
    /* The descriptor may have been set not to block. */
    while ((got = read(STDIN_FILENO, bytes, capacity)) < 0 && errno == EAGAIN)
        (void)poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
    return got;
}

static sv_status take_byte_order_mark(collector *self)
{
    const char *start = self->input.bytes;
    if (strncmp(start, "\xFF\xFE", 2) == 0 || strncmp(start, "\xFE\xFF", 2) == 0)
        return fail(self->session, SV_ERROR_DATA,
                    "standard input is UTF-16; queries must be UTF-8");
    drop_start(&self->input, strncmp(start, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    return SV_OK;
}

static sv_status collect(collector *self)
{
    buffer *input = &self->input;
    for (bool first = true;; first = false) {
        TRY(deliver_results(self->session));
        if (self->form.prompt && self->count == 0 && isatty(STDIN_FILENO))
            (void)fputs(self->form.prompt, stderr);
        TRY(make_room(self, input, CHUNK));
        const size_t old_length = input->length;
        const int64_t got = read_standard_input(nullptr, input->bytes + old_length, CHUNK);
        if (got < 0)
            return fail(self->session, SV_ERROR_IO, "cannot read standard input: %s",
                        strerror(errno));
        if (got == 0)
            break;
        input->length += (size_t)got;
        input->bytes[input->length] = '\0';
        if (first)
            TRY(take_byte_order_mark(self));
        TRY(check_mapping(self->session));
        TRY(take_input(self, old_length));
    }
    if (input->length > 0)
        TRY(take_line(self, (span){.start = input->bytes, .end = input->bytes + input->length}));
    TRY(answer_finished(self));
    if (self->count > 0)
        return fail(self->session, SV_ERROR_DATA, "the input ends after %zu of a query's %zu words",
                    self->count, self->form.words);
    return SV_OK;
}

sv_status answer_input(session *session, query_form form)
{
    collector self = {.session = session, .form = form};
    const sv_status status = collect(&self);
    free(self.input.bytes);
    free(self.strings.bytes);
    return status;
}
