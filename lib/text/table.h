/* Delimited text as rows of cells, parsed by libcsv. */
#ifndef SV_TEXT_TABLE_H
#define SV_TEXT_TABLE_H

#include "text/word.h"

typedef struct sv_table_row {
    sv_word line; /* the first, if a quoted cell has several; it points into the parsed text */
    size_t line_number;
    size_t first_cell;
    size_t width;  /* up to its last cell that is not empty */
    size_t filled; /* its cells that are not empty */
} sv_table_row;

/* A zeroed struct is valid and empty. */
typedef struct sv_table {
    bool ignores_quotes; /* for the caller to set */
    char delimiter;
    sv_table_row *rows;
    size_t row_count;
    size_t row_capacity;
    size_t width; /* of the widest row */

    sv_buffer text;    /* the cells, end to end */
    size_t *cell_ends; /* in that text */
    size_t cell_count;
    size_t cell_capacity;
} sv_table;

/*
 * Replaces the table by up to `most_rows` of `text`. Cells are trimmed. Empty rows are left out, as
 * are lines that start with # or //. A space as the delimiter means any run of spaces and tabs.
 */
sv_status sv_table_parse(sv_table *table, sv_word text, char delimiter, size_t most_rows,
                         sv_error *error);

/*
 * Replaces the table by exactly one row, which may be empty, and has line ends only inside quoted
 * cells. `cell_count` then includes any empty cells at its end.
 */
sv_status sv_table_parse_row(sv_table *table, sv_word row, char delimiter, sv_error *error);
void sv_table_release(sv_table *table);

/* It is empty past the end of the row. */
sv_word sv_table_cell(const sv_table *table, size_t row, size_t column);

/* Reads a whole cell as a number, with a decimal point or a decimal comma. */
bool sv_cell_number(sv_word cell, double *number);

#endif
