/* CSV and TSV records: a row is a record, and a field is a column, by its heading or its number. */
#include "base/error.h"
#include "text/records/survey.h"

#include <inttypes.h>

typedef struct layout {
    sv_dialect dialect;
    size_t columns[SV_MOST_FIELDS]; /* for each field */
    sv_word header;                 /* in the head; empty if there is none */
    size_t fewest_cells;            /* The two differ if the first row ends in empty cells. */
    size_t most_cells;
} layout;

/* ---- The first row ---- */

static sv_status fail_no_column(const sv_table *first, bool has_header, sv_field field,
                                sv_error *error)
{
    sv_name_list present = {};
    for (size_t column = 0; column < first->rows[0].width; column++)
        sv_name_list_add(&present, sv_table_cell(first, 0, column));
    if (has_header)
        return sv_fail_no_field(field, &present, error);
    return sv_fail(error, SV_ERROR_DATA,
                   "there is no field %s, but option field can number columns from 1 to %zu, or "
                   "option inputFormat can be text; the first row is %s",
                   sv_quote(field.name.bytes, field.name.length).text, first->cell_count,
                   present.text);
}

static size_t count_headings(const sv_table *first, sv_word name, bool in_any_case, size_t *column)
{
    size_t count = 0;
    for (size_t i = 0; i < first->rows[0].width; i++) {
        if ((in_any_case ? sv_equals_in_any_case : sv_word_equals)(sv_table_cell(first, 0, i),
                                                                   name)) {
            *column = i;
            count++;
        }
    }
    return count;
}

static sv_status find_column(const sv_table *first, bool has_header, sv_field field, size_t *column,
                             sv_error *error)
{
    const size_t position = sv_field_position(field.name);
    size_t count = 0;
    *column = SV_NOT_A_POSITION;
    if (position >= 1 && position <= first->cell_count) {
        *column = position - 1;
        return SV_OK;
    }
    if (position != SV_NOT_A_POSITION && !field.is_optional)
        return sv_fail(error, SV_ERROR_DATA, "there is no column %zu: they are numbered 1 to %zu",
                       position, first->cell_count);
    if (has_header)
        count = count_headings(first, field.name, false, column);
    if (has_header && count == 0)
        count = count_headings(first, field.name, true, column);
    if (count > 1)
        return sv_fail(error, SV_ERROR_DATA,
                       "%zu columns are headed %s: give option field a column's number", count,
                       sv_quote(field.name.bytes, field.name.length).text);
    return count == 1 || field.is_optional ? SV_OK
                                           : fail_no_column(first, has_header, field, error);
}

static sv_status read_first_row(const sv_survey *survey, const sv_fields *fields, sv_table *first,
                                layout *layout, sv_error *error)
{
    SV_TRY(sv_split_row(first, survey->first_row, survey->dialect, error));
    layout->dialect = survey->dialect;
    layout->header = survey->has_header ? survey->first_row.text : sv_word_of("");
    layout->fewest_cells = first->rows[0].width;
    layout->most_cells = first->cell_count;
    for (size_t i = 0; i < fields->count; i++)
        SV_TRY(find_column(first, survey->has_header, fields->at[i], &layout->columns[i], error));
    return SV_OK;
}

static sv_status open_delimited(const sv_clues *clues, void *layout, bool *recognised,
                                size_t *preamble, sv_error *error)
{
    sv_survey survey;
    SV_TRY(sv_survey_table(clues, &survey, error));
    *recognised = survey.is_table;
    *preamble = survey.records_start;
    if (!survey.is_table)
        return SV_OK;
    sv_table first = {};
    const sv_status status = read_first_row(&survey, clues->fields, &first, layout, error);
    sv_table_release(&first);
    if (status != SV_OK) {
        const sv_word above = {clues->head.bytes,
                               (size_t)(survey.first_row.text.bytes - clues->head.bytes)};
        sv_error_locate(error, "line %" PRIu64, 1 + sv_count_line_ends(above));
    }
    return status;
}

/* ---- The others ---- */

/* Whether a line end is inside quotation marks depends on all that comes before it. */
static size_t find_cut(const void *context, const sv_buffer *block, size_t)
{
    const layout *layout = context;
    sv_word rest = sv_buffer_word(block);
    for (;;) {
        const size_t cut = block->length - rest.length;
        if (sv_take_row(&rest, layout->dialect).quoting == SV_QUOTE_UNCLOSED)
            return cut;
        if (rest.length == 0)
            return sv_word_ends_with(sv_buffer_word(block), "\n") ? block->length : cut;
    }
}

static bool fits(const layout *layout, const sv_table *cells)
{
    return cells->cell_count >= layout->fewest_cells && cells->rows[0].width <= layout->most_cells;
}

static sv_status split(const layout *layout, sv_text_row row, sv_table *cells, sv_error *error)
{
    const sv_dialect dialect = layout->dialect;
    const bool may_be_quoted = row.quoting == SV_QUOTES_ARE_TEXT;
    if (sv_row_is_misquoted(row) && !dialect.allows_bare_quotes)
        return sv_fail(
            error, SV_ERROR_DATA,
            "a quoted cell is not closed, or holds a quotation mark that is not doubled%s",
            memchr(row.text.bytes, '\\', row.text.length)
                ? "; a backslash does not escape one, so export with \" as the escape"
                : "");
    SV_TRY(sv_split_row(cells, row, dialect, error));
    /* One cell may just happen to start with a quotation mark, and a later one to end with one. */
    if (!fits(layout, cells) && dialect.allows_bare_quotes && row.quoting == SV_QUOTES_CELLS &&
        sv_count_line_ends(row.text) == 0) {
        row.quoting = SV_QUOTES_ARE_TEXT;
        SV_TRY(sv_split_row(cells, row, dialect, error));
    }
    if (fits(layout, cells) || cells->rows[0].filled == 0)
        return SV_OK;
    return sv_fail(error, SV_ERROR_DATA, "the first row has %zu cells, and this has %zu%s",
                   layout->most_cells, cells->cell_count,
                   may_be_quoted ? "; if quoted cells hold tabs, set option inputFormat to csv"
                                 : "");
}

static sv_status read_rows(sv_parse *parse, sv_word rest, sv_table *cells, sv_error *error)
{
    const layout *layout = parse->records->layout;
    while (rest.length > 0) {
        /* Files that are piped together each bring their byte-order mark and their header. */
        rest = sv_without_byte_order_mark(rest);
        parse->record.start = rest.bytes;
        const sv_text_row row = sv_take_row(&rest, layout->dialect);
        if (sv_word_equals(row.text, layout->header))
            continue;
        SV_TRY(split(layout, row, cells, error));
        if (cells->rows[0].filled == 0)
            continue;
        for (parse->field = 0; parse->field < parse->records->fields.count; parse->field++) {
            const size_t column = layout->columns[parse->field];
            if (column != SV_NOT_A_POSITION)
                SV_TRY(sv_parse_add_text(parse, sv_table_cell(cells, 0, column), error));
        }
        SV_TRY(sv_parse_end_record(parse, rest.bytes, error));
    }
    return SV_OK;
}

static sv_status parse_delimited(sv_parse *parse, sv_word block, sv_error *error)
{
    sv_table cells = {};
    const sv_status status = read_rows(parse, block, &cells, error);
    sv_table_release(&cells);
    return status;
}

const sv_record_format sv_delimited_records = {.layout_size = sizeof(layout),
                                               .open = open_delimited,
                                               .find_cut = find_cut,
                                               .parse = parse_delimited};
