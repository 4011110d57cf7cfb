/*
 * Finding where the rows of delimited text end. libcsv parses a row, but cannot say where one lies,
 * which cutting a file into blocks and naming a bad row's line both need.
 */
#ifndef SV_TEXT_RECORDS_ROWS_H
#define SV_TEXT_RECORDS_ROWS_H

#include "text/table.h"

typedef struct sv_dialect {
    char delimiter;
    /* Much TSV is written with no quoting, so marks that make no sense as CSV's are just text. */
    bool allows_bare_quotes;
} sv_dialect;

typedef enum sv_quoting {
    SV_QUOTES_NO_CELL,
    SV_QUOTES_CELLS,
    SV_QUOTES_ARE_TEXT,
    SV_QUOTE_UNDOUBLED, /* inside a quoted cell */
    SV_QUOTE_UNCLOSED,
} sv_quoting;

typedef struct sv_text_row {
    sv_word text; /* without its line end; only the first line, if the quoting is bad */
    sv_quoting quoting;
} sv_text_row;

static inline bool sv_row_is_misquoted(sv_text_row row)
{
    return row.quoting == SV_QUOTE_UNDOUBLED || row.quoting == SV_QUOTE_UNCLOSED;
}

sv_text_row sv_take_row(sv_word *text, sv_dialect dialect);

static inline sv_status sv_split_row(sv_table *cells, sv_text_row row, sv_dialect dialect,
                                     sv_error *error)
{
    cells->ignores_quotes = row.quoting != SV_QUOTES_CELLS;
    return sv_table_parse_row(cells, row.text, dialect.delimiter, error);
}

#endif
