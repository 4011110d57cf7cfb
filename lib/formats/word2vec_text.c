/* word2vec's text format, and GloVe's, which is the same without the heading. */
#include "base/error.h"
#include "base/number.h"
#include "base/pipeline.h"
#include "formats/formats.h"
#include "text/cutter.h"
#include "text/lines.h"

#include <inttypes.h>
#include <math.h>

/*
 * This leaves room for the longest word and its numbers. It is less than the cutter's longest unit,
 * so that a line which the cutter has had to break is always refused.
 */
constexpr int LONGEST_LINE = SV_MOST_WORD_BYTES / 2 * 3;

/* ---- Reading ---- */

typedef struct layout {
    size_t dim;
    bool tab_ends_word; /* so that the 11 of "Apollo 11" is no part of the vector */
} layout;

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static const char *skip_blanks(const char *text, const char *end)
{
    while (text < end && is_blank(*text))
        text++;
    return text;
}

/* Returns the end of `dim` numbers and of the blanks after them, or NULL. */
static const char *parse_numbers(const char *text, const char *end, size_t dim, float *vector)
{
    for (size_t d = 0; d < dim; d++) {
        const char *number = skip_blanks(text, end);
        if (number == text)
            return nullptr;
        text = sv_parse_float(number, end, &vector[d]);
        if (!text)
            return nullptr;
    }
    return skip_blanks(text, end);
}

static bool is_number(sv_word token)
{
    return token.length > 0 && sv_parse_double(token.bytes, token.bytes + token.length,
                                               &(double){0}) == token.bytes + token.length;
}

static sv_word trim_end(sv_word line)
{
    while (line.length > 0 && is_blank(line.bytes[line.length - 1]))
        line.length--;
    return line;
}

static sv_word take_last_field(sv_word *line)
{
    const size_t end = trim_end(*line).length;
    size_t start = end;
    while (start > 0 && !is_blank(line->bytes[start - 1]))
        start--;
    *line = trim_end((sv_word){line->bytes, start});
    return (sv_word){line->bytes + start, end - start};
}

static sv_word trim(sv_word line)
{
    while (line.length > 0 && is_blank(line.bytes[0]))
        line = (sv_word){line.bytes + 1, line.length - 1};
    return trim_end(line);
}

/* Splits a trimmed line at its first tab, if it has one. */
static bool split_at_tab(sv_word line, sv_word *word, sv_word *numbers)
{
    const char *tab = memchr(line.bytes, '\t', line.length);
    if (!tab)
        return false;
    const size_t length = (size_t)(tab - line.bytes);
    *word = trim_end((sv_word){line.bytes, length});
    *numbers = trim((sv_word){tab, line.length - length});
    return true;
}

static sv_status fail_count(size_t dim, size_t found, sv_error *error)
{
    if (found > dim)
        return sv_fail(error, SV_ERROR_DATA,
                       "a word and %zu numbers were expected, and there are more", dim);
    return sv_fail(error, SV_ERROR_DATA, "a word and %zu numbers were expected, and there are %zu",
                   dim, found);
}

/* Takes `dim` numbers off the end of `text`. Unless `may_be_all`, something must be left. */
static sv_status take_numbers(sv_word *text, size_t dim, bool may_be_all, float *vector,
                              sv_error *error)
{
    for (size_t found = 0; found < dim; found++) {
        const sv_word field = take_last_field(text);
        const char *end = field.bytes + field.length;
        if (field.length == 0 || (text->length == 0 && !may_be_all))
            return fail_count(dim, found, error);
        if (sv_parse_float(field.bytes, end, &vector[dim - 1 - found]) != end)
            return sv_fail(error, SV_ERROR_DATA, "%s is not a finite number",
                           sv_quote(field.bytes, field.length).text);
    }
    return SV_OK;
}

/*
 * Reads from the right, because a word may hold spaces, and finds what is wrong with a bad line. A
 * line that starts with a blank and has only its numbers is the row of a blank word.
 */
static sv_status parse_row_from_right(sv_word line, layout layout, sv_word *word, float *vector,
                                      sv_error *error)
{
    const bool indented = line.length > 0 && is_blank(line.bytes[0]);
    sv_word rest = *word = trim(line);
    if (indented && take_numbers(word, layout.dim, true, vector, nullptr) == SV_OK &&
        word->length == 0)
        return SV_OK;
    if (layout.tab_ends_word && split_at_tab(rest, word, &rest)) {
        SV_TRY(take_numbers(&rest, layout.dim, true, vector, error));
        return rest.length == 0 ? SV_OK : fail_count(layout.dim, SIZE_MAX, error);
    }
    SV_TRY(take_numbers(&rest, layout.dim, false, vector, error));
    *word = rest;
    const bool has_more = is_number(take_last_field(&rest)) && rest.length > 0;
    return has_more ? fail_count(layout.dim, SIZE_MAX, error) : SV_OK;
}

/* Takes the row whose line starts at `*text`, up to its line end. */
static sv_status parse_row(const char **text, const char *end, layout layout, sv_word *word,
                           float *vector, sv_error *error)
{
    const char *next = *text;
    while (next < end && !is_blank(*next) && !sv_is_line_end(*next))
        next++;
    *word = (sv_word){*text, (size_t)(next - *text)};
    const bool is_whole_word = !layout.tab_ends_word || (next < end && *next == '\t');
    next = is_whole_word ? parse_numbers(next, end, layout.dim, vector) : nullptr;
    if (!next || (next < end && !sv_is_line_end(*next))) {
        sv_word rest = {*text, (size_t)(end - *text)};
        const sv_word line = sv_take_line(&rest);
        SV_TRY(parse_row_from_right(line, layout, word, vector, error));
        next = line.bytes + line.length;
    }
    if (next - *text > LONGEST_LINE)
        return sv_fail(error, SV_ERROR_LIMIT, "the line is longer than %d bytes", LONGEST_LINE);
    *text = next;
    return sv_floats_are_finite(vector, layout.dim)
               ? SV_OK
               : sv_fail(error, SV_ERROR_DATA, "a number is too large");
}

bool sv_text_is_row(sv_word text, size_t dim)
{
    float vector[SV_MOST_DIM];
    const sv_word line = sv_take_line(&text);
    return parse_row_from_right(line, (layout){.dim = dim, .tab_ends_word = false}, &(sv_word){},
                                vector, nullptr) == SV_OK ||
           parse_row_from_right(line, (layout){.dim = dim, .tab_ends_word = true}, &(sv_word){},
                                vector, nullptr) == SV_OK;
}

typedef struct reader {
    sv_bare *bare;
    layout layout;
    sv_cutter cutter;
    uint64_t lines;
} reader;

typedef struct row {
    sv_word word;
    size_t line; /* in the block */
} row;

typedef struct job {
    sv_buffer text;
    row *rows;
    size_t row_capacity;
    float *vectors;
    size_t vector_capacity;
    size_t count;
    size_t lines;
    /* An error in the line after the last row. It is ignored if enough rows came before it. */
    sv_error fault;
} job;

static sv_status read_block(void *context, void *argument, bool *ended, sv_error *error)
{
    reader *reader = context;
    job *job = argument;
    job->text.length = 0;
    if (!sv_bare_is_full(reader->bare))
        SV_TRY(sv_cutter_next(&reader->cutter, &job->text, error));
    *ended = job->text.length == 0;
    return SV_OK;
}

static sv_status parse_block(const void *context, void *argument, sv_error *error)
{
    const layout layout = ((const reader *)context)->layout;
    const size_t dim = layout.dim;
    job *job = argument;
    job->count = job->lines = 0;
    job->fault = (sv_error){.size = sizeof job->fault};
    for (const char *text = job->text.bytes, *end = text + job->text.length; text < end;) {
        const char *first = text + strspn(text, " \t");
        if (first == end)
            break;
        if (sv_is_line_end(*first)) {
            job->lines += *first == '\n' || first[1] != '\n';
            text = first + 1;
            continue;
        }
        if (!sv_reserve(&job->rows, &job->row_capacity, job->count + 1, sizeof(row)) ||
            !sv_reserve(&job->vectors, &job->vector_capacity, job->count + 1, dim * sizeof(float)))
            return sv_fail_memory(error, "the vectors");
        job->rows[job->count].line = job->lines;
        if (parse_row(&text, end, layout, &job->rows[job->count].word,
                      job->vectors + job->count * dim, &job->fault) != SV_OK)
            break;
        job->count++;
    }
    return SV_OK;
}

static sv_status at_line(sv_status status, uint64_t lines_before, sv_error *error)
{
    if (status != SV_OK)
        sv_error_locate(error, "line %" PRIu64, lines_before + 1);
    return status;
}

static sv_status collect_block(void *context, void *argument, sv_error *error)
{
    reader *reader = context;
    const job *job = argument;
    for (size_t i = 0; i < job->count && !sv_bare_is_full(reader->bare); i++)
        SV_TRY(at_line(sv_bare_add(reader->bare, job->rows[i].word,
                                   job->vectors + i * reader->layout.dim, error),
                       reader->lines + job->rows[i].line, error));
    reader->lines += job->lines;
    if (job->fault.status == SV_OK || sv_bare_is_full(reader->bare))
        return SV_OK;
    return at_line(sv_fail(error, job->fault.status, "%s", job->fault.message), reader->lines,
                   error);
}

static void release_job(void *argument)
{
    job *job = argument;
    free(job->text.bytes);
    free(job->rows);
    free(job->vectors);
}

/* Takes the next line that is not blank. It is empty at the end. */
static sv_word take_filled_line(sv_word *text)
{
    while (text->length > 0) {
        const sv_word line = sv_take_line(text);
        if (trim(line).length > 0)
            return line;
    }
    return *text;
}

static size_t count_last_numbers(sv_word *text)
{
    size_t count = 0;
    for (sv_word rest = *text; is_number(take_last_field(&rest)); *text = rest)
        count++;
    return count;
}

/*
 * Returns the first row that certainly has a word. A line with only a blank and numbers may be the
 * row of a blank word, from which the dimension would come out one too small.
 */
static sv_word first_row_of(sv_word rows)
{
    const sv_word first = take_filled_line(&rows);
    for (sv_word line = first; line.length > 0; line = take_filled_line(&rows)) {
        sv_word word = line;
        if (!is_blank(line.bytes[0]) || (count_last_numbers(&word) > 0 && word.length > 0))
            return trim(line);
    }
    return trim(first);
}

/*
 * Whether a tab is only a separator of numbers, as in "word 0.1<tab>0.2", and not the end of a
 * word, as in "Apollo 11<tab>0.1". With no heading to give the dimension, the sign is a number
 * before the first tab of every row. Those numbers belong to the words after all if two
 * neighbouring rows would then have the same word, or if they are integers and the numbers after
 * the tab are not.
 */
static bool has_numbers_before_tabs(sv_word rows)
{
    bool has_fraction_before = false;
    bool has_fraction_after = false;
    sv_word previous = {"", 0};
    for (sv_word line; (line = take_filled_line(&rows)).length > 0;) {
        sv_word word;
        sv_word numbers;
        if (is_blank(line.bytes[0]) || !split_at_tab(trim(line), &word, &numbers))
            continue;
        const sv_word last = take_last_field(&word);
        if (!is_number(last) || word.length == 0 || sv_word_equals(word, previous) ||
            memchr(numbers.bytes, ' ', numbers.length))
            return false;
        has_fraction_before |= memchr(last.bytes, '.', last.length) != nullptr;
        has_fraction_after |= memchr(numbers.bytes, '.', numbers.length) != nullptr;
        previous = word;
    }
    return previous.length > 0 && (has_fraction_before || !has_fraction_after);
}

/* With no heading, the dimension is how many numbers end the first row. */
static sv_status find_layout(sv_word rows, size_t *dim, bool *tab_ends_word, sv_error *error)
{
    sv_word row = first_row_of(rows);
    sv_word word;
    sv_word numbers;
    size_t after_tab = 0;
    sv_word rest = row;
    if (is_number(take_last_field(&rest)) && split_at_tab(row, &word, &numbers))
        while (take_last_field(&numbers).length > 0)
            after_tab++;
    *tab_ends_word =
        after_tab > 0 && (*dim > 0 ? after_tab == *dim : !has_numbers_before_tabs(rows));
    if (*dim > 0)
        return SV_OK;
    *dim = *tab_ends_word ? after_tab : count_last_numbers(&row);
    if (*dim > 0 && row.length == 0) /* The word is a number too. */
        --*dim;
    if (*dim == 0)
        return sv_fail(error, SV_ERROR_DATA,
                       "this is not a model: it is not .sv or fastText's, and line 1 is neither a "
                       "header nor a word and its numbers");
    return *dim <= SV_MOST_DIM
               ? SV_OK
               : sv_fail(error, SV_ERROR_LIMIT, "line 1 has more than %d numbers", SV_MOST_DIM);
}

sv_status sv_text_read(sv_bare *bare, sv_peek_source *source, sv_error *error)
{
    static const sv_pipeline pipeline = {.job_size = sizeof(job),
                                         .begin = read_block,
                                         .work = parse_block,
                                         .end = collect_block,
                                         .release = release_job};
    bare->model->format = bare->heading.length > 0 ? "vec" : "glove";
    reader reader = {
        .bare = bare,
        .cutter = {.source = &source->source,
                   .find_cut = sv_cut_after_last_line,
                   .longest_unit = 2 * SV_MOST_WORD_BYTES},
    };
    const size_t heading_length = bare->heading.length;
    const sv_word rows = {source->head + heading_length, source->length - heading_length};
    SV_TRY(find_layout(rows, &bare->heading.dim, &reader.layout.tab_ends_word, error));
    reader.layout.dim = bare->heading.dim;
    for (; source->next < bare->heading.length; source->next++)
        reader.lines += source->head[source->next] == '\n';
    const sv_status status =
        sv_pipeline_run(&pipeline, sv_options_threads(&bare->model->options), &reader, error);
    sv_cutter_release(&reader.cutter);
    return status;
}

/* ---- Writing ---- */

/* With the fewest digits, from the six that most files have, that read back as the same float. */
static char *format_exactly(char *text, float value)
{
    for (int digits = 6;; digits++) {
        char *end = sv_format_float(text, value, digits);
        float reread = 0;
        if (digits == SV_EXACT_DIGITS || (sv_parse_float(text, end, &reread) && reread == value))
            return end;
    }
}

static bool append_row(sv_buffer *text, sv_word word, const float *vector, size_t dim, int digits)
{
    if (!sv_buffer_append(text, word.bytes, word.length) ||
        !sv_buffer_reserve(text, (dim + 1) * SV_FLOAT_ROOM))
        return false;
    char *end = text->bytes + text->length;
    for (size_t d = 0; d < dim; d++) {
        *end++ = ' ';
        end = digits == SV_AUTO ? format_exactly(end, vector[d])
                                : sv_format_float(end, vector[d], digits);
    }
    *end++ = '\n';
    text->length = (size_t)(end - text->bytes);
    return true;
}

sv_status sv_text_write(const sv_model *model, const sv_options *options, sv_output *output,
                        sv_error *error)
{
    return sv_bare_write(model, options, append_row, output, error);
}
