#include "query/exam.h"

#include "base/error.h"
#include "base/number.h"
#include "io/unpack.h"
#include "text/decoder.h"
#include "text/normalise.h"

enum {
    MOST_FIELDS = 16,
    MOST_HEADER_LINES = 8
};

typedef struct fields {
    sv_word at[MOST_FIELDS];
    size_t columns[MOST_FIELDS];
    size_t count;
} fields;

static sv_word trim(sv_word text)
{
    while (text.length > 0 && sv_is_separator(text.bytes[0]))
        text = (sv_word){text.bytes + 1, text.length - 1};
    while (text.length > 0 && sv_is_separator(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static sv_word take_field(sv_word *line, char delimiter)
{
    if (delimiter == ' ')
        return sv_take_token(line);
    size_t end = 0;
    for (bool quoted = false; end < line->length && (quoted || line->bytes[end] != delimiter);
         end++)
        quoted ^=
            line->bytes[end] == '"' && (quoted || trim((sv_word){line->bytes, end}).length == 0);
    const sv_word field = trim((sv_word){line->bytes, end});
    end += end < line->length;
    *line = (sv_word){line->bytes + end, line->length - end};
    const bool in_quotes =
        field.length >= 2 && field.bytes[0] == '"' && field.bytes[field.length - 1] == '"';
    return in_quotes ? trim((sv_word){field.bytes + 1, field.length - 2}) : field;
}

/* Empty fields, which spreadsheets leave around a table, do not count. */
static fields split(sv_word line, char delimiter)
{
    fields fields = {0};
    for (size_t column = 0; line.length > 0 && fields.count < MOST_FIELDS; column++) {
        fields.columns[fields.count] = column;
        fields.at[fields.count] = take_field(&line, delimiter);
        fields.count += fields.at[fields.count].length > 0;
    }
    return fields;
}

/*
 * Spaces count only where nothing else does, or "Word 1", "Word 2" would be a pair and its
 * score.
 */
static char delimiter_of(sv_word line)
{
    const char *delimiter = "\t;|, ";
    while (*delimiter != ' ' && split(line, *delimiter).count < 3)
        delimiter++;
    return *delimiter;
}

/* A decimal comma is taken too: no score is in the thousands. */
static bool parse_score(sv_word field, double *score)
{
    char text[64];
    if (field.length >= sizeof text)
        return false;
    memcpy(text, field.bytes, field.length);
    char *comma = memchr(text, ',', field.length);
    if (comma)
        *comma = '.';
    return sv_parse_double(text, text + field.length, score) == text + field.length;
}

/* The score is the first number after the words, which may follow a row number. */
static bool parse_pair(fields fields, sv_exam_item *item)
{
    double number = 0;
    const bool numbered = fields.count >= 4 && parse_score(fields.at[0], &number) &&
                          !parse_score(fields.at[2], &number);
    const sv_word *words = fields.at + numbered;
    *item = (sv_exam_item){{words[0], words[1]}};
    for (size_t i = 2 + numbered; i < fields.count; i++) {
        item->score_column = fields.columns[i] - fields.columns[numbered];
        if (parse_score(fields.at[i], &item->score))
            return true;
    }
    return false;
}

static bool parse_analogy(fields fields, sv_exam_item *item)
{
    *item = (sv_exam_item){{fields.at[0], fields.at[1], fields.at[2], fields.at[3]}};
    return fields.count == 4;
}

static bool parse_line(sv_word line, bool analogies, sv_exam_item *item)
{

    if (analogies && line.bytes[0] == ':') {
        sv_word name = trim((sv_word){line.bytes + 1, line.length - 1});
        *item =
            (sv_exam_item){{take_field(&name, memchr(name.bytes, ',', name.length) ? ',' : ';')},
                           .is_heading = true};
        return true;
    }
    /* In "cup mug 8,5" the comma is decimal. */
    const fields spaced = split(line, ' ');
    if (!analogies && spaced.count == 3 && !memchr(line.bytes, ';', line.length) &&
        !memchr(line.bytes, ',', (size_t)(spaced.at[2].bytes - line.bytes)) &&
        parse_pair(spaced, item))
        return true;
    return (analogies ? parse_analogy : parse_pair)(split(line, delimiter_of(line)), item);
}

static sv_word take_line(sv_word *text)
{
    size_t end = 0;
    while (end < text->length && text->bytes[end] != '\n' && text->bytes[end] != '\r')
        end++;
    const sv_word line = {text->bytes, end};
    end += end + 1 < text->length && text->bytes[end] == '\r' && text->bytes[end + 1] == '\n';
    end += end < text->length;
    *text = (sv_word){text->bytes + end, text->length - end};
    return trim(line);
}

static bool says_nothing(sv_word line)
{
    size_t filler = 0;
    while (filler < line.length && strchr(",;|\t \"", line.bytes[filler]))
        filler++;
    return filler == line.length || line.bytes[0] == '#' ||
           (line.length > 1 && memcmp(line.bytes, "//", 2) == 0);
}

/* A header or a title can look like either kind of line, so the kind is that of most lines. */
static bool holds_analogies(sv_word text)
{
    enum {
        ENOUGH = 100
    };
    int lead = 0;
    for (size_t seen = 0; text.length > 0 && seen < ENOUGH;) {
        const sv_word line = take_line(&text);
        sv_exam_item item;
        if (says_nothing(line))
            continue;
        seen++;
        lead += parse_line(line, false, &item) ? -1 : parse_line(line, true, &item);
    }
    return lead > 0;
}

typedef struct numbered_line {
    sv_word text;
    size_t number;
} numbered_line;

static sv_status refuse(const sv_exam *exam, numbered_line line, sv_error *error)
{
    return sv_fail(error, SV_ERROR_DATA, "line %zu: %s is not %s", line.number,
                   sv_quote(line.text.bytes, line.text.length).text,
                   exam->has_analogies ? "four words" : "two words and a score");
}

/* Titles may come before the first row, but of lines laid out like it only one can be a header. */
static sv_status check_headers(const sv_exam *exam, const numbered_line *skipped, size_t count,
                               sv_word first_row, sv_error *error)
{
    const char delimiter = delimiter_of(first_row);
    bool has_header = false;
    for (size_t i = 0; i < count; i++) {
        const size_t found = split(skipped[i].text, delimiter).count;
        const bool like_a_row = delimiter == ' ' ? found == split(first_row, ' ').count : found > 1;
        if (has_header && like_a_row)
            return refuse(exam, skipped[i], error);
        has_header |= like_a_row;
    }
    return SV_OK;
}

static sv_status parse(sv_exam *exam, sv_error *error)
{
    sv_word text = sv_buffer_word(&exam->text);
    exam->has_analogies = holds_analogies(text);
    numbered_line skipped[MOST_HEADER_LINES];
    size_t skipped_count = 0;
    for (size_t number = 1; text.length > 0; number++) {
        const numbered_line line = {take_line(&text), number};
        if (says_nothing(line.text))
            continue;
        if (!sv_reserve(&exam->items, &exam->capacity, exam->count + 1, sizeof *exam->items))
            return sv_fail_memory(error, "the questions");
        /* Where a score is missing, the next number in the row must not stand in for it. */
        sv_exam_item *item = &exam->items[exam->count];
        if (!parse_line(line.text, exam->has_analogies, item) ||
            item->score_column != exam->items->score_column) {
            if (exam->count > 0 || skipped_count == MOST_HEADER_LINES)
                return refuse(exam, line, error);
            skipped[skipped_count++] = line;
        } else if (exam->count++ == 0) {
            SV_TRY(check_headers(exam, skipped, skipped_count, line.text, error));
        }
    }
    return SV_OK;
}

typedef struct loader {
    sv_exam *exam;
    const char *encoding;
} loader;

static sv_status load(void *context, const sv_contents *contents, sv_error *error)
{
    const loader *loader = context;
    if (loader->exam->text.bytes)
        return sv_fail(error, SV_ERROR_DATA, "the archive holds more than one file");
    sv_decoder decoder;
    sv_status status = sv_decoder_open(&decoder, contents->source, loader->encoding, error);
    if (status == SV_OK)
        status = sv_decoder_check_text(&decoder, error);
    if (status == SV_OK)
        status = sv_source_drain(decoder.text, &loader->exam->text, error);
    sv_decoder_close(&decoder);
    return status == SV_OK ? parse(loader->exam, error) : status;
}

sv_status sv_exam_read(sv_exam *exam, sv_source *source, const char *name, const char *encoding,
                       sv_error *error)
{
    SV_TRY(sv_unpack(source, name, load, &(loader){exam, encoding}, error));
    if (exam->count == 0)
        return sv_fail(error, SV_ERROR_DATA, "%s: it holds neither word pairs nor analogies", name);
    return SV_OK;
}

void sv_exam_release(sv_exam *exam)
{
    free(exam->text.bytes);
    free(exam->items);
}
