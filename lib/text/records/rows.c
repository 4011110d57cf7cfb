#include "text/records/rows.h"

#include "text/lines.h"

/* A quotation mark means something only at the edge of a cell. libcsv skips padding there. */
static bool is_padding(char byte, sv_dialect dialect)
{
    return (byte == ' ' || byte == '\t') && byte != dialect.delimiter;
}

static bool opens_cell(const char *row, const char *mark, sv_dialect dialect)
{
    while (mark > row && is_padding(mark[-1], dialect))
        mark--;
    return mark == row || mark[-1] == dialect.delimiter;
}

static bool closes_cell(const char *mark, const char *end, sv_dialect dialect)
{
    do
        mark++;
    while (mark < end && is_padding(*mark, dialect));
    return mark == end || *mark == dialect.delimiter || sv_is_line_end(*mark);
}

/* The first mark after `opening` that is not one of a pair, or else `end`. */
static const char *find_closing(const char *opening, const char *end)
{
    for (const char *mark = opening + 1; (mark = memchr(mark, '"', (size_t)(end - mark)));
         mark += 2)
        if (mark + 1 == end || mark[1] != '"')
            return mark;
    return end;
}

/* Moves `*mark` from the start of a quoted cell to its end. */
static sv_quoting skip_quoted_cell(const char **mark, const char *end, sv_dialect dialect)
{
    const char *closing = find_closing(*mark, end);
    const sv_word cell = {*mark, (size_t)(closing - *mark)};
    *mark = closing;
    /* A cell with both a delimiter and a line end is far more likely to be parts of two rows. */
    if (dialect.allows_bare_quotes && memchr(cell.bytes, dialect.delimiter, cell.length) &&
        sv_count_line_ends(cell) > 0)
        return SV_QUOTES_ARE_TEXT;
    if (closing == end)
        return SV_QUOTE_UNCLOSED;
    if (closes_cell(closing, end, dialect))
        return SV_QUOTES_CELLS;
    return dialect.allows_bare_quotes ? SV_QUOTES_ARE_TEXT : SV_QUOTE_UNDOUBLED;
}

sv_text_row sv_take_row(sv_word *text, sv_dialect dialect)
{
    const sv_word whole = *text;
    const char *end = whole.bytes + whole.length;
    sv_text_row row = {.text = sv_take_line(text), .quoting = SV_QUOTES_NO_CELL};
    const char *line_end = row.text.bytes + row.text.length;
    for (const char *mark = whole.bytes; (mark = memchr(mark, '"', (size_t)(line_end - mark)));
         mark++) {
        if (!opens_cell(whole.bytes, mark, dialect))
            continue;
        row.quoting = skip_quoted_cell(&mark, end, dialect);
        if (row.quoting != SV_QUOTES_CELLS) {
            *text = whole;
            row.text = sv_take_line(text);
            return row;
        }
        if (mark > line_end) {
            *text = (sv_word){mark, (size_t)(end - mark)};
            line_end = mark + sv_take_line(text).length;
        }
    }
    row.text.length = (size_t)(line_end - whole.bytes);
    return row;
}
