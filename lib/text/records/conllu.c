/*
 * CoNLL-U treebanks. A sentence is some comments, a line of ten columns for each word, and an empty
 * line. A field is one of the columns, and its values are tokens.
 */
#include "base/error.h"
#include "text/records/format.h"

/* The second column is FORM. It is called "text" here, so that option field reads it by default. */
static const char *const COLUMNS[] = {"id",    "text", "lemma",  "upos", "xpos",
                                      "feats", "head", "deprel", "deps", "misc"};
constexpr size_t COLUMN_COUNT = SV_COUNT_OF(COLUMNS);

typedef struct layout {
    size_t columns[SV_MOST_FIELDS]; /* for each field */
} layout;

/* Returns how many columns the line has, and gives the one that is wanted. */
static size_t split_line(sv_word line, size_t wanted, sv_word *cell)
{
    size_t count = 0;
    for (size_t start = 0, at = 0; at <= line.length; at++) {
        if (at < line.length && line.bytes[at] != '\t')
            continue;
        if (count++ == wanted)
            *cell = (sv_word){line.bytes + start, at - start};
        start = at + 1;
    }
    return count;
}

static bool is_comment(sv_word line)
{
    return sv_word_starts_with(line, "#");
}

/*
 * A table of numbers can have ten columns too, so the first word's line must also have an
 * underscore, which marks an unspecified column, or a feature such as Number=Sing.
 */
static bool starts_treebank(sv_word head)
{
    sv_word line = {};
    while (head.length > 0 && (line.length == 0 || is_comment(line)))
        line = sv_trim(sv_take_line(&head));
    const bool has_first_id = sv_word_starts_with(line, "1\t") || sv_word_starts_with(line, "1-") ||
                              sv_word_starts_with(line, "0.1\t");
    sv_word cell = {};
    const size_t head_column = 6;
    return has_first_id && split_line(line, head_column, &cell) == COLUMN_COUNT &&
           (sv_word_equals(cell, sv_word_of("_")) ||
            sv_field_position(cell) != SV_NOT_A_POSITION) &&
           (memchr(line.bytes, '_', line.length) || memchr(line.bytes, '=', line.length));
}

static sv_status open_conllu(const sv_clues *clues, void *context, bool *recognised, size_t *,
                             sv_error *error)
{
    layout *layout = context;
    *recognised = clues->is_forced || starts_treebank(clues->head);
    if (!*recognised)
        return SV_OK;
    sv_fields fields = *clues->fields;
    for (size_t i = 0; i < fields.count; i++)
        if (sv_equals_in_any_case(fields.at[i].name, sv_word_of("form")))
            fields.at[i].name = sv_word_of("text");
    return sv_fields_match(&fields, COLUMNS, COLUMN_COUNT, layout->columns, error);
}

static size_t find_cut(const void *, const sv_buffer *block, size_t)
{
    const sv_word text = sv_buffer_word(block);
    for (size_t end = sv_last_line_start(text); end > 0;) {
        const size_t start = sv_last_line_start((sv_word){text.bytes, end - 1});
        if (sv_trim((sv_word){text.bytes + start, end - start}).length == 0)
            return end;
        end = start;
    }
    return 0;
}

/*
 * Only a line with a whole number for its id is a word. A contraction has a range, such as 1-2, and
 * its words follow it. An elided word has a decimal, such as 8.1.
 */
static sv_status check_line(sv_word line, size_t columns, bool *is_word, sv_error *error)
{
    const size_t digits = strspn(line.bytes, "0123456789");
    if (columns != COLUMN_COUNT)
        return sv_fail(error, SV_ERROR_DATA,
                       "CoNLL-U has %zu columns between tabs, and this has %zu", COLUMN_COUNT,
                       columns);
    if (digits == 0)
        return sv_fail(error, SV_ERROR_DATA, "%s does not start with a word's number",
                       sv_quote(line.bytes, line.length).text);
    *is_word = line.bytes[digits] == '\t';
    return SV_OK;
}

/* Some languages' words hold spaces, which most formats of vectors cannot. */
static void join_syllables(sv_record *record)
{
    const sv_value *value = &record->values[record->count - 1];
    char *word = record->text.bytes + value->start;
    for (size_t i = 0; i < value->length; i++)
        if (word[i] == ' ')
            word[i] = '_';
}

/* Takes a sentence off the front of `rest`, and adds one column of it. */
static sv_status add_column(sv_parse *parse, sv_word *rest, size_t column, sv_error *error)
{
    const char *sentence = parse->record.start;
    for (sv_word line; sv_trim(line = sv_without_byte_order_mark(sv_take_line(rest))).length > 0;) {
        if (is_comment(line))
            continue;
        sv_word cell = {};
        bool is_word = false;
        parse->record.start = line.bytes;
        SV_TRY(check_line(line, split_line(line, column, &cell), &is_word, error));
        if (!is_word || column == SV_NOT_A_POSITION)
            continue;
        SV_TRY(sv_parse_add_token(parse, cell, error));
        join_syllables(&parse->record);
    }
    sv_parse_end_sentence(parse);
    parse->record.start = sentence;
    return SV_OK;
}

static sv_status parse_conllu(sv_parse *parse, sv_word rest, sv_error *error)
{
    const layout *layout = parse->records->layout;
    while (rest.length > 0) {
        const sv_word sentence = rest;
        parse->record.start = sentence.bytes;
        for (parse->field = 0; parse->field < parse->records->fields.count; parse->field++) {
            rest = sentence;
            SV_TRY(add_column(parse, &rest, layout->columns[parse->field], error));
        }
        if (parse->record.count > 0)
            SV_TRY(sv_parse_end_record(parse, rest.bytes, error));
    }
    return SV_OK;
}

const sv_record_format sv_conllu_records = {.layout_size = sizeof(layout),
                                            .open = open_conllu,
                                            .find_cut = find_cut,
                                            .parse = parse_conllu};
