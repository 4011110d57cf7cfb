/*
 * Prose has commas too, and verse may have as many on every line. So the first rows are read in
 * each dialect, and the text is a table only if the best reading has signs that prose lacks: a
 * heading that names a wanted field, a column of numbers, whole cells in quotation marks, or no
 * space after the delimiters. A name such as x.csv, or the option field, lets fewer of those do.
 */
#include "text/records/survey.h"

#include "base/error.h"

enum {
    MOST_ROWS = 32,
    MOST_TITLES = 8,
    MOST_HEADING_BYTES = 64,
    MOST_HEADING_WORDS = 6,
};

/*
 * The delimiter of a table with one column, whose text may hold any of the usual ones. It is
 * ASCII's unit separator, which text does not use.
 */
constexpr char NO_DELIMITER = 0x1F;

/* The evidence that one row gives. */
typedef struct row_signs {
    sv_text_row row;
    const char *next; /* where the row after it starts */
    size_t cells;
    size_t filled;
    uint64_t numbers;  /* a bit for each of the first columns that has one */
    bool has_headings; /* Every cell could be one. */
    bool names_a_field;
} row_signs;

/* The evidence from reading the first rows in one dialect. */
typedef struct reading {
    sv_survey survey;
    size_t width;
    size_t rows;    /* after the first */
    size_t regular; /* those of them that are as wide as the first */
    bool names_a_field;
    bool has_headings;
    bool has_titles;
    bool has_no_padding; /* No space follows a delimiter in the first row. */
    bool has_quoted_cells;
    bool has_column_of_numbers;
} reading;

static bool could_be_heading(sv_word cell)
{
    static const char *const MISSING_NUMBERS[] = {"NA", "N/A", "NaN", "null"};
    for (size_t i = 0; i < SV_COUNT_OF(MISSING_NUMBERS); i++)
        if (sv_equals_in_any_case(cell, sv_word_of(MISSING_NUMBERS[i])))
            return false;
    size_t words = 0;
    for (sv_word rest = cell; words <= MOST_HEADING_WORDS && sv_take_token(&rest).length > 0;)
        words++;
    return cell.length <= MOST_HEADING_BYTES && words <= MOST_HEADING_WORDS;
}

static bool is_wanted(const sv_fields *fields, sv_word cell)
{
    for (size_t i = 0; i < fields->count; i++)
        if (!fields->at[i].is_tag && sv_equals_in_any_case(cell, fields->at[i].name))
            return sv_field_position(cell) == SV_NOT_A_POSITION;
    return sv_equals_in_any_case(cell, sv_word_of("text"));
}

static void read_cells(row_signs *signs, const sv_table *cells, const sv_fields *fields)
{
    signs->cells = cells->cell_count;
    signs->filled = cells->rows[0].filled;
    signs->has_headings = true;
    for (size_t column = 0; column < cells->rows[0].width; column++) {
        const sv_word cell = sv_table_cell(cells, 0, column);
        const bool is_number = cell.length > 0 && sv_cell_number(cell, &(double){});
        signs->numbers |= column < 64 ? (uint64_t)is_number << column : 0;
        signs->has_headings &= !is_number && could_be_heading(cell);
        signs->names_a_field |= is_wanted(fields, cell);
    }
}

/* Leaves out empty rows, and a last one that the head may have cut short. */
static sv_status read_rows(const sv_clues *clues, sv_dialect dialect, sv_table *cells,
                           row_signs rows[MOST_ROWS], size_t *count, sv_error *error)
{
    for (sv_word rest = clues->head; rest.length > 0 && *count < MOST_ROWS;) {
        row_signs signs = {.row = sv_take_row(&rest, dialect)};
        signs.next = rest.bytes;
        const bool may_go_on = rest.length == 0 || signs.row.quoting == SV_QUOTE_UNCLOSED;
        if (may_go_on && !clues->is_whole && *count > 0)
            break;
        SV_TRY(sv_split_row(cells, signs.row, dialect, error));
        read_cells(&signs, cells, clues->fields);
        if (signs.filled > 0)
            rows[(*count)++] = signs;
    }
    return SV_OK;
}

/*
 * Counts the lines of titles above the header. A header is looked for below the first row only if
 * it names a wanted field, and the lines above it must have fewer cells or be comments.
 */
static size_t count_titles(const row_signs *rows, size_t count)
{
    size_t most_filled = 0;
    for (size_t i = 0; i < sv_min(count, MOST_TITLES + 1); i++) {
        if (rows[i].names_a_field && rows[i].filled > most_filled)
            return i;
        if (!sv_word_starts_with(rows[i].row.text, "#"))
            most_filled = sv_max(most_filled, rows[i].filled);
    }
    return 0;
}

static bool has_no_padding(sv_word row, char delimiter)
{
    bool is_quoted = false;
    for (size_t i = 0; i + 1 < row.length; i++) {
        is_quoted ^= row.bytes[i] == '"';
        if (!is_quoted && row.bytes[i] == delimiter && row.bytes[i + 1] == ' ')
            return false;
    }
    return true;
}

static reading sum_up(const sv_clues *clues, sv_dialect dialect, const row_signs *rows,
                      size_t count)
{
    const size_t titles = count_titles(rows, count);
    const row_signs *first = &rows[titles];
    reading sum = {.width = first->cells,
                   .rows = count - titles - 1,
                   .names_a_field = first->names_a_field,
                   .has_headings = first->has_headings,
                   .has_titles = titles > 0,
                   .has_no_padding = has_no_padding(first->row.text, dialect.delimiter)};
    uint64_t numbers = ~first->numbers;
    for (const row_signs *row = first + 1; row < rows + count; row++) {
        if (row->cells != first->cells || sv_row_is_misquoted(row->row))
            continue;
        sum.regular++;
        sum.has_quoted_cells |= row->row.quoting == SV_QUOTES_CELLS;
        numbers &= row->numbers;
    }
    sum.has_column_of_numbers = sum.regular > 0 && numbers != 0;

    const bool has_header = sum.names_a_field || (sum.has_headings && sum.has_column_of_numbers);
    const char *start = has_header ? first->next : first->row.text.bytes;
    sum.survey = (sv_survey){.dialect = dialect,
                             .first_row = first->row,
                             .has_header = has_header,
                             .records_start = (size_t)(start - clues->head.bytes)};
    return sum;
}

/* Whether at least three quarters of the rows are as wide as the first. */
static bool is_regular(const reading *reading)
{
    return reading->regular > 0 && 4 * reading->regular >= 3 * reading->rows;
}

/*
 * Whether the rows look like data. Any text can be read as one column, so a table of one column
 * must have quoted cells, and no row that is badly quoted.
 */
static bool has_tabular_data(const reading *reading)
{
    if (reading->width == 1)
        return reading->regular == reading->rows && reading->has_quoted_cells;
    return is_regular(reading) && (reading->has_quoted_cells || reading->has_column_of_numbers);
}

/* The more that the options and the file's name suggest a table, the less evidence is needed. */
static bool is_table(const reading *reading, const sv_clues *clues)
{
    const bool is_named_so = clues->named == SV_INPUT_CSV || clues->named == SV_INPUT_TSV;
    const bool is_chosen = clues->fields->chosen_by;
    const bool has_unpadded_columns = reading->width > 1 && reading->has_no_padding;
    if (clues->is_forced || (is_named_so && is_chosen))
        return true;
    if (is_named_so || (is_chosen && clues->named != SV_INPUT_TEXT))
        return reading->names_a_field || has_unpadded_columns || has_tabular_data(reading) ||
               (reading->width > 2 && reading->has_headings && is_regular(reading));
    if (reading->names_a_field && reading->has_headings && has_unpadded_columns)
        return !reading->has_titles || is_regular(reading);
    if (reading->names_a_field)
        return has_tabular_data(reading);
    /* Text between tabs is often meant to be read whole, as labels and their sentences are. */
    const bool has_tabs = reading->survey.dialect.delimiter == '\t';
    return is_regular(reading) && has_unpadded_columns &&
           (is_chosen || reading->survey.has_header || (reading->has_quoted_cells && !has_tabs));
}

static bool is_better(const reading *ours, const reading *theirs)
{
    if (ours->names_a_field != theirs->names_a_field)
        return ours->names_a_field;
    if (ours->survey.is_table != theirs->survey.is_table)
        return ours->survey.is_table;
    if ((ours->width > 1) != (theirs->width > 1))
        return ours->width > 1;
    return ours->regular * theirs->rows > theirs->regular * ours->rows;
}

static bool may_have(const sv_clues *clues, sv_dialect dialect)
{
    if (dialect.delimiter == NO_DELIMITER)
        return dialect.allows_bare_quotes == (clues->named == SV_INPUT_TSV);
    if (clues->is_forced &&
        (clues->named == SV_INPUT_TSV ? dialect.delimiter != '\t' : dialect.allows_bare_quotes))
        return false;
    return memchr(clues->head.bytes, dialect.delimiter, clues->head.length);
}

static sv_status find_best(const sv_clues *clues, sv_table *cells, reading *best, sv_error *error)
{
    /* The earlier wins a tie, so those that text is less likely to hold by chance come first. */
    static const sv_dialect DIALECTS[] = {
        {.delimiter = NO_DELIMITER, .allows_bare_quotes = true},
        {.delimiter = NO_DELIMITER},
        {.delimiter = '\t', .allows_bare_quotes = true},
        {.delimiter = '\t'},
        {.delimiter = '|'},
        {.delimiter = ';'},
        {.delimiter = ','},
    };
    for (size_t i = 0; i < SV_COUNT_OF(DIALECTS); i++) {
        row_signs rows[MOST_ROWS];
        size_t count = 0;
        if (may_have(clues, DIALECTS[i]))
            SV_TRY(read_rows(clues, DIALECTS[i], cells, rows, &count, error));
        if (count == 0)
            continue;
        reading next = sum_up(clues, DIALECTS[i], rows, count);
        next.survey.is_table = is_table(&next, clues);
        if (best->width == 0 || is_better(&next, best))
            *best = next;
    }
    return SV_OK;
}

sv_status sv_survey_table(const sv_clues *clues, sv_survey *survey, sv_error *error)
{
    sv_table cells = {};
    reading best = {};
    const sv_status status = find_best(clues, &cells, &best, error);
    sv_table_release(&cells);
    *survey = best.survey;
    return status;
}
