#include "query/survey.h"

#include "base/error.h"
#include "query/headings.h"
#include "text/normalise.h"

#include <math.h>

static size_t count_word_headings(const sv_table *table, size_t row)
{
    size_t count = 0;
    for (size_t column = 0; column < table->rows[row].width; column++)
        count += sv_heading_names_word(sv_table_cell(table, row, column));
    return count;
}

static bool looks_like_header(const sv_table *table, size_t row)
{
    size_t counted = 0; /* pandas gives unnamed columns the headings 0, 1, 2 and so on. */
    for (size_t column = 0; column < table->rows[row].width; column++) {
        const sv_word cell = sv_table_cell(table, row, column);
        counted += cell.length == 1 && (size_t)(cell.bytes[0] - '0') == counted;
    }
    const size_t filled = table->rows[row].filled;
    return (count_word_headings(table, row) >= 2 && filled > SV_PAIR_CELLS) ||
           (row == 0 && counted == filled);
}

/*
 * In made-up data the words themselves can be w1 and w2, so a row counts as a header only if the
 * next row does not look like one too.
 */
bool sv_row_names_columns(const sv_table *table, size_t row)
{
    return row + 1 < table->row_count && looks_like_header(table, row) &&
           !looks_like_header(table, row + 1);
}

bool sv_row_could_be_pair(const sv_table *table, size_t row)
{
    if (table->rows[row].filled < SV_PAIR_CELLS)
        return false;
    for (size_t column = 0; column < table->rows[row].width; column++)
        if (sv_cell_number(sv_table_cell(table, row, column), &(double){0}))
            return true;
    return false;
}

sv_status sv_row_refuse(const sv_table *table, size_t row, const char *expected, sv_error *error)
{
    const sv_table_row *bad = &table->rows[row];
    return sv_fail(error, SV_ERROR_DATA, "line %zu: %s is not %s", bad->line_number,
                   sv_quote(bad->line.bytes, bad->line.length).text, expected);
}

static void count_cells(const sv_survey *self, size_t first_row)
{
    const sv_table *table = self->table;
    memset(self->columns, 0, table->width * sizeof *self->columns);
    for (size_t row = first_row; row < table->row_count; row++) {
        if (!sv_row_could_be_pair(table, row))
            continue;
        for (size_t i = 0; i < table->rows[row].width; i++) {
            const sv_word cell = sv_table_cell(table, row, i);
            sv_column_stats *column = &self->columns[i];
            double number = 0;
            if (sv_cell_number(cell, &number)) {
                const bool rises = column->counts_rows && number > column->last_number;
                column->counts_rows = number == floor(number) && (column->numbers == 0 || rises);
                column->numbers++;
                column->last_number = number;
            } else if (cell.length > 0 && !sv_text_is_punctuation(cell) &&
                       !sv_cell_marks_missing(cell)) {
                column->words++;
                column->longest_word = sv_max(column->longest_word, cell.length);
            }
        }
    }
}

/* A title or a header has a word where the rows have numbers. */
static bool is_above_pairs(const sv_survey *self, size_t row)
{
    const sv_table *table = self->table;
    if (table->rows[row].filled < 2 || sv_row_names_columns(table, row))
        return true;
    for (size_t i = 0; i < table->rows[row].width; i++)
        if (sv_column_is_numeric(self->columns[i]) &&
            sv_cell_could_be_heading(sv_table_cell(table, row, i)))
            return true;
    return table->rows[row].filled < SV_PAIR_CELLS && row + 1 < table->row_count &&
           !sv_row_could_be_pair(table, row + 1);
}

/* Whether a row has the columns of the first pair, as a header does and a title does not. */
static bool lines_up(const sv_table *table, size_t row, size_t first_pair)
{
    if (table->delimiter != ' ')
        return table->rows[row].filled >= SV_PAIR_CELLS;
    /* Spaces also split titles, and headings such as "Word 1", into cells. */
    const size_t width = table->rows[row].width;
    const size_t pair_width = table->rows[first_pair].width;
    return width == pair_width || (width < pair_width && count_word_headings(table, row) == 2);
}

/* Several titles may come before the first pair, but only one header. */
static sv_status find_header(sv_survey *self, sv_error *error)
{
    const sv_table *table = self->table;
    size_t first = 0;
    while (first < table->row_count && is_above_pairs(self, first))
        first++;
    if (first == table->row_count || first > SV_MOST_TITLE_ROWS)
        return sv_row_refuse(table, sv_min(first - 1, SV_MOST_TITLE_ROWS), SV_A_PAIR, error);
    self->first_pair = first;
    for (size_t row = 0; row < first; row++) {
        if (!lines_up(table, row, first))
            continue;
        if (self->header != SV_NO_HEADER)
            return sv_row_refuse(table, row, SV_A_PAIR, error);
        self->header = row;
    }
    return SV_OK;
}

sv_word sv_survey_heading(const sv_survey *self, size_t column)
{
    const sv_table *table = self->table;
    if (self->header == SV_NO_HEADER)
        return (sv_word){"", 0};
    /* R gives its row numbers no heading, not even an empty one. */
    const size_t shift = table->rows[self->header].width + 1 == table->width &&
                         self->columns[0].counts_rows && sv_column_is_numeric(self->columns[0]) &&
                         sv_table_cell(table, self->header, 0).length > 0;
    return column < shift ? (sv_word){"", 0} : sv_table_cell(table, self->header, column - shift);
}

sv_status sv_survey_make(sv_survey *self, const sv_table *table, sv_error *error)
{
    *self = (sv_survey){.table = table,
                        .columns = sv_allocate(table->width, sizeof *self->columns),
                        .header = SV_NO_HEADER};
    SV_TRY(sv_check_memory(self->columns, "a table", error));
    /* The first count finds the header, and the second leaves it out. */
    count_cells(self, 0);
    SV_TRY(find_header(self, error));
    count_cells(self, self->first_pair);
    return SV_OK;
}

void sv_survey_release(sv_survey *self)
{
    free(self->columns);
}
