/* word2vec's text format, and GloVe's, which is the same without the heading. */
#include "base/error.h"
#include "base/number.h"
#include "base/pipeline.h"
#include "formats/formats.h"
#include "text/cutter.h"

#include <inttypes.h>
#include <math.h>

enum {
    LONGEST_LINE = 2 * SV_MOST_WORD_BYTES
};

/* ---- Reading ---- */

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

static bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* Returns the end of `dim` numbers and of the blanks after them, or NULL. */
static const char *parse_numbers(const char *text, const char *end, size_t dim, float *vector)
{
    for (size_t d = 0; text && d <= dim; d++) {
        const char *start = text;
        while (text < end && is_blank(*text))
            text++;
        if (d < dim)
            text = text > start ? sv_parse_float(text, end, &vector[d]) : NULL;
    }
    return text;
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

/* Reads from the right, because a word may hold spaces, and finds what is wrong with a bad line. */
static sv_status parse_odd_row(sv_word line, size_t dim, sv_word *word, float *vector,
                               sv_error *error)
{
    *word = line;
    for (size_t found = 0; found < dim; found++) {
        const sv_word field = take_last_field(word);
        const char *end = field.bytes + field.length;
        if (word->length == 0)
            return sv_fail(error, SV_ERROR_DATA,
                           "a word and %zu numbers were expected, and there are %zu", dim, found);
        if (sv_parse_float(field.bytes, end, &vector[dim - 1 - found]) != end)
            return sv_fail(error, SV_ERROR_DATA, "%s is not a finite number",
                           sv_quote(field.bytes, field.length).text);
    }
    sv_word rest = *word;
    if (is_number(take_last_field(&rest)) && rest.length > 0)
        return sv_fail(error, SV_ERROR_DATA,
                       "a word and %zu numbers were expected, and there are more", dim);
    return SV_OK;
}

static sv_word first_line(const char *text, const char *end)
{
    sv_word line = {text};
    while (text + line.length < end && !is_line_end(text[line.length]))
        line.length++;
    return line;
}

/* Takes the row at `*text`, up to its line end. */
static sv_status parse_row(const char **text, const char *end, size_t dim, sv_word *word,
                           float *vector, sv_error *error)
{
    const char *next = *text;
    while (next < end && !is_blank(*next) && !is_line_end(*next))
        next++;
    *word = (sv_word){*text, (size_t)(next - *text)};
    next = parse_numbers(next, end, dim, vector);
    if (!next || (next < end && !is_line_end(*next))) {
        const sv_word line = first_line(*text, end);
        SV_TRY(parse_odd_row(line, dim, word, vector, error));
        next = line.bytes + line.length;
    }
    if (next - *text > LONGEST_LINE / 4 * 3)
        return sv_fail(error, SV_ERROR_LIMIT, "the line is longer than %d bytes",
                       LONGEST_LINE / 4 * 3);
    *text = next;
    return sv_floats_are_sound(vector, dim)
               ? SV_OK
               : sv_fail(error, SV_ERROR_DATA, "a number is too large");
}

bool sv_text_is_row(sv_word line, size_t dim)
{
    float vector[SV_MOST_DIM];
    return parse_row(&line.bytes, line.bytes + line.length, dim, &(sv_word){0}, vector, NULL) ==
           SV_OK;
}

typedef struct reader {
    sv_bare *bare;
    size_t dim;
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
    sv_error fault; /* after the rows, and no matter if those were the last ones wanted */
} job;

static size_t find_cut(const void *context, const sv_buffer *block, size_t from)
{
    (void)context;
    /* Never between a carriage return and its line feed. */
    for (size_t end = block->length; end > from; end--)
        if (block->bytes[end - 1] == '\n' || (block->bytes[end - 1] == '\r' && end < block->length))
            return end;
    return 0;
}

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
    const size_t dim = ((const reader *)context)->dim;
    job *job = argument;
    job->count = job->lines = 0;
    job->fault = (sv_error){.size = sizeof job->fault};
    for (const char *text = job->text.bytes, *end = text + job->text.length; text < end;) {
        if (is_blank(*text) || is_line_end(*text)) {
            job->lines += *text == '\n' || (*text == '\r' && text[1] != '\n');
            text++;
            continue;
        }
        if (!sv_reserve(&job->rows, &job->row_capacity, job->count + 1, sizeof(row)) ||
            !sv_reserve(&job->vectors, &job->vector_capacity, job->count + 1, dim * sizeof(float)))
            return sv_fail_memory(error, "the vectors");
        job->rows[job->count].line = job->lines;
        if (parse_row(&text, end, dim, &job->rows[job->count].word, job->vectors + job->count * dim,
                      &job->fault) != SV_OK)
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
        SV_TRY(at_line(
            sv_bare_add(reader->bare, job->rows[i].word, job->vectors + i * reader->dim, error),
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

/* With no heading, the dimension is how many numbers end the first line. */
static sv_status find_dim(const sv_peek_source *source, size_t *dim, sv_error *error)
{
    sv_word line =
        first_line(source->head + strspn(source->head, " \t\r\n"), source->head + source->length);
    while (is_number(take_last_field(&line)) && line.length > 0)
        ++*dim;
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
    static const sv_pipeline pipeline = {sizeof(job), read_block, parse_block, collect_block,
                                         release_job};
    bare->model->format = bare->heading.length > 0 ? "vec" : "glove";
    if (bare->heading.length == 0)
        SV_TRY(find_dim(source, &bare->heading.dim, error));

    reader reader = {bare, bare->heading.dim, {&source->source, find_cut, NULL, LONGEST_LINE}};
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
