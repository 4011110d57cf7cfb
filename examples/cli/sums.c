/* The commands whose queries are lines that must be parsed: sums of words, vectors and lists. */
#include "cli.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A batch of lines as sums. No line has more words than bytes, which says how much room to make. */
typedef struct parser {
    session *session;
    size_t earlier_lines;
    size_t line_number;
    size_t lines;
    size_t *starts;
    size_t words;
    char *text;
    size_t *offsets;
    float *numbers; /* the words' weights, or else each line's vector */
} parser;

typedef sv_status (*line_fn)(parser *self, span line);

static int length_of(span text)
{
    constexpr int most_in_a_message = 100;
    return text.end - text.start < most_in_a_message ? (int)(text.end - text.start)
                                                     : most_in_a_message;
}

static bool read_number(span text, float *number)
{
    char copy[64] = "";
    char *end = nullptr;
    const size_t length = (size_t)(text.end - text.start);
    if (length == 0 || length >= sizeof copy)
        return false;
    *number = strtof(memcpy(copy, text.start, length), &end);
    return end == copy + length && isfinite(*number);
}

/* With -tabs, a word runs up to a tab. */
static span take_term(const session *session, span *line)
{
    if (!session->tabs)
        return take_word(line);
    const char *tab = memchr(line->start, '\t', (size_t)(line->end - line->start));
    const span term = trim((span){.start = line->start, .end = tab ? tab : line->end});
    *line = trim((span){.start = term.end, .end = line->end});
    return term;
}

static void add_word(parser *self, span word, float weight)
{
    const size_t length = (size_t)(word.end - word.start);
    memcpy(self->text + self->offsets[self->words], word.start, length);
    self->offsets[self->words + 1] = self->offsets[self->words] + length;
    self->numbers[self->words++] = weight;
}

/* Read as one unseen word, king-man+woman would get an answer from its n-grams. */
static sv_status refuse_unspaced_sum(parser *self, span word)
{
    session *session = self->session;
    const size_t length = (size_t)(word.end - word.start);
    uint32_t id = 0;
    if (memchr(word.start, '+', length) || memchr(word.start, '*', length))
        TRY(sv_vocab_find(sv_model_vocab(session->model), word.start, length, &id,
                          &session->error));
    if (id != SV_NO_WORD)
        return SV_OK;
    return fail(session, SV_ERROR_DATA,
                "line %zu: '%.*s' is not a term; write a sum as king - man + 2*woman",
                self->line_number, length_of(word), word.start);
}

/* A term is a word, after a sign and a weight if it has them: -2*man. A sign may stand apart. */
static sv_status parse_sum(parser *self, span line)
{
    while (line.start < line.end) {
        float weight = *line.start == '-' ? -1 : 1;
        if (*line.start == '-' || *line.start == '+')
            line = trim((span){.start = line.start + 1, .end = line.end});
        span word = take_term(self->session, &line);
        const char *star = memchr(word.start, '*', (size_t)(word.end - word.start));
        float factor = 1;
        if (star && read_number((span){.start = word.start, .end = star}, &factor) &&
            fabsf(factor) < 1e15F) {
            weight *= factor;
            word.start = star + 1;
        }
        if (word.start == word.end)
            return fail(self->session, SV_ERROR_DATA, "line %zu: a sign or a weight has no word",
                        self->line_number);
        TRY(refuse_unspaced_sum(self, word));
        add_word(self, word, weight);
    }
    return SV_OK;
}

static sv_status parse_list(parser *self, span line)
{
    while (line.start < line.end)
        add_word(self, take_term(self->session, &line), 1);
    return SV_OK;
}

/* Commas and brackets are allowed, so that a list from JSON or NumPy can be pasted. */
static bool separates_numbers(char byte)
{
    return isspace((unsigned char)byte) || byte == ',' || byte == '[' || byte == ']';
}

static sv_status parse_vector(parser *self, span line)
{
    const size_t dim = sv_model_dim(self->session->model);
    float *vector = memset(self->numbers + self->lines * dim, 0, dim * sizeof *vector);
    size_t count = 0;
    for (span number = {.start = line.start}; number.start < line.end;
         number.start = number.end + 1) {
        for (number.end = number.start; number.end < line.end && !separates_numbers(*number.end);)
            number.end++;
        if (number.start < number.end && !read_number(number, &vector[count++ % dim]))
            return fail(self->session, SV_ERROR_DATA,
                        "line %zu: '%.*s' is not a finite 32-bit number", self->line_number,
                        length_of(number), number.start);
        if (number.end == line.end)
            break;
    }
    if (count != dim && line.start < line.end)
        return fail(self->session, SV_ERROR_DATA,
                    "line %zu has %zu numbers, and the model's dimension is %zu", self->line_number,
                    count, dim);
    return SV_OK;
}

/* Answers the lines before a bad one, and then reports that. */
static sv_status answer_lines(session *session, batch batch, line_fn parse,
                              sv_status (*answer)(const parser *))
{
    const size_t bytes = batch.offsets[batch.count];
    const size_t numbers = bytes + batch.count * sv_model_dim(session->model);
    parser self = {.session = session, .earlier_lines = batch.earlier};
    TRY(reserve(session, 1, bytes, 1, &self.text));
    TRY(reserve(session, 2, bytes + 1, sizeof *self.offsets, &self.offsets));
    TRY(reserve(session, 3, batch.count + 1, sizeof *self.starts, &self.starts));
    TRY(reserve(session, 4, numbers, sizeof *self.numbers, &self.numbers));
    self.offsets[0] = self.starts[0] = 0;
    sv_status status = SV_OK;
    while (status == SV_OK && self.lines < batch.count) {
        const size_t *offsets = batch.offsets + self.lines;
        self.line_number = batch.earlier + self.lines + 1;
        status = parse(
            &self, trim((span){.start = batch.text + offsets[0], .end = batch.text + offsets[1]}));
        if (status == SV_OK)
            self.starts[++self.lines] = self.words;
    }
    const sv_error cause = session->error;
    TRY(answer(&self));
    session->error = cause;
    return status;
}

static sv_status explain_line(const parser *self, size_t line)
{
    return explain(self->session, (batch){.text = self->text, .offsets = self->offsets},
                   self->starts[line], self->starts[line + 1] - self->starts[line]);
}

static sv_status search_sums(const parser *self, const sv_sums *sums)
{
    session *session = self->session;
    sv_search search;
    sv_match *matches = nullptr;
    TRY(prepare_search(session, self->lines, &search, &matches));
    TRY(sv_model_search_sums(session->model, sums, &search, matches, self->lines * search.k,
                             &session->error));
    for (size_t line = 0; line < self->lines; line++, matches += search.k) {
        if (matches[0].id == SV_NO_WORD) {
            remark(session, "Line %zu has no answer: it is zero, or has a word with no vector",
                   self->earlier_lines + line + 1);
            TRY(explain_line(self, line));
        }
        TRY(print_ranking(session, matches, search.k));
    }
    return SV_OK;
}

static sv_status print_nearest_to_sums(const parser *self)
{
    return search_sums(self, &(sv_sums){.size = sizeof(sv_sums),
                                        .count = self->lines,
                                        .starts = self->starts,
                                        .text = self->text,
                                        .offsets = self->offsets,
                                        .weights = self->numbers});
}

static sv_status print_nearest_to_vectors(const parser *self)
{
    return search_sums(self, &(sv_sums){.size = sizeof(sv_sums),
                                        .count = self->lines,
                                        .starts = self->starts,
                                        .vectors = self->numbers});
}

static sv_status print_odd_ones(const parser *self)
{
    session *session = self->session;
    for (size_t line = 0; line < self->lines; line++) {
        const size_t *offsets = self->offsets + self->starts[line];
        const size_t count = self->starts[line + 1] - self->starts[line];
        size_t odd = 0;
        const sv_status status = count == 0
                                     ? SV_ERROR_NOT_FOUND
                                     : sv_model_odd_one_out(session->model, self->text, offsets,
                                                            count, &odd, &session->error);
        TRY(status == SV_ERROR_NOT_FOUND ? explain_line(self, line) : status);
        if (status == SV_OK)
            print_word(session, self->text + offsets[odd], offsets[odd + 1] - offsets[odd]);
        TRY(end_line(session));
    }
    return SV_OK;
}

static sv_status answer_sums(session *session, batch batch)
{
    return answer_lines(session, batch, parse_sum, print_nearest_to_sums);
}

static sv_status answer_vectors(session *session, batch batch)
{
    return answer_lines(session, batch, parse_vector, print_nearest_to_vectors);
}

static sv_status answer_lists(session *session, batch batch)
{
    return answer_lines(session, batch, parse_list, print_odd_ones);
}

sv_status run_sums(session *session)
{
    return serve(session,
                 (query_form){.ends_at_return = true, .prompt = "Sum? ", .answer = answer_sums});
}

sv_status run_vectors(session *session)
{
    return serve(
        session,
        (query_form){.ends_at_return = true, .prompt = "Vector? ", .answer = answer_vectors});
}

sv_status run_odd_one_out(session *session)
{
    return serve(session,
                 (query_form){.ends_at_return = true, .prompt = "Words? ", .answer = answer_lists});
}
