/*
 * Published files of word pairs share no layout. The score may come first or last, beside row
 * numbers, parts of speech, each rater's own score or a standard deviation, with or without a
 * header. So the cells say which columns hold numbers, and the header chooses among those.
 */
#include "query/columns.h"

#include "base/error.h"
#include "query/correlation.h"
#include "text/normalise.h"

#include <math.h>
#include <stdio.h>

static const size_t NONE = SIZE_MAX;

/* ---- Headings ---- */

static bool is_letter(char byte)
{
    return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static bool equals_in_any_case(sv_word a, sv_word b)
{
    for (size_t i = 0; a.length == b.length && i < a.length; i++)
        if (a.bytes[i] != b.bytes[i] &&
            !(is_letter(a.bytes[i]) && (a.bytes[i] ^ ' ') == b.bytes[i]))
            return false;
    return a.length == b.length;
}

/* `list` is separated by spaces. */
static bool is_among(sv_word word, const char *list)
{
    sv_word rest = {list, strlen(list)};
    for (sv_word listed; (listed = sv_take_token(&rest)).length > 0;)
        if (equals_in_any_case(word, listed))
            return true;
    return false;
}

/* Takes the next run of letters, which a capital after a small letter also ends. */
static sv_word take_term(sv_word *heading)
{
    const char *bytes = heading->bytes;
    size_t start = 0;
    while (start < heading->length && !is_letter(bytes[start]))
        start++;
    size_t end = start;
    while (end < heading->length && is_letter(bytes[end]) &&
           !(end > start && bytes[end - 1] >= 'a' && bytes[end] < 'a'))
        end++;
    *heading = (sv_word){bytes + end, heading->length - end};
    return (sv_word){bytes + start, end - start};
}

typedef struct term_counts {
    size_t all;
    size_t listed;
} term_counts;

static term_counts count_terms(sv_word heading, const char *list)
{
    term_counts counts = {0};
    for (sv_word term; (term = take_term(&heading)).length > 0; counts.all++)
        counts.listed += is_among(term, list);
    return counts;
}

static bool has_only_terms(sv_word heading, const char *list)
{
    const term_counts counts = count_terms(heading, list);
    return counts.all > 0 && counts.listed == counts.all;
}

static bool has_digit(sv_word heading)
{
    for (size_t i = 0; i < heading.length; i++)
        if (is_digit(heading.bytes[i]))
            return true;
    return false;
}

/* "word1", "Term 2", "w1" or "word_a", but not "word" or "term", which could be in a pair. */
static bool is_word_heading(sv_word heading)
{
    static const char NOUNS[] = "w word term concept token lemma";
    const term_counts nouns = count_terms(heading, NOUNS);
    const term_counts ordinals = count_terms(heading, "a b c d first second");
    return nouns.listed == 1 && nouns.all == 1 + ordinals.listed &&
           (has_digit(heading) || ordinals.listed == 1);
}

/* How surely a heading is the score's, from 0: "SD", "Sim2", "similarity", "Human (mean)". */
static int merit_of(sv_word heading)
{
#define MEANS "mean average avg gold"
    if (!has_only_terms(heading, MEANS " human standard score scores similarity sim lex simlex "
                                       "relatedness rating ratings judgement judgment"))
        return 0;
    if (count_terms(heading, MEANS).listed > 0)
        return 3;
    return has_digit(heading) ? 1 : 2;
}

static bool looks_like_header(const sv_table *table, size_t row)
{
    size_t word_headings = 0;
    size_t counted = 0; /* pandas heads its columns 0, 1, 2 if they have no names */
    for (size_t column = 0; column < table->rows[row].width; column++) {
        const sv_word cell = sv_table_cell(table, row, column);
        word_headings += is_word_heading(cell);
        counted += cell.length == 1 && (size_t)(cell.bytes[0] - '0') == counted;
    }
    const size_t filled = table->rows[row].filled;
    return (word_headings >= 2 && filled >= 4) || (row == 0 && counted == filled);
}

/* Made-up words can be w1 and w2, but then they are so in the next row too. */
bool sv_row_names_columns(const sv_table *table, size_t row)
{
    return row + 1 < table->row_count && looks_like_header(table, row) &&
           !looks_like_header(table, row + 1);
}

/* ---- Cells ---- */

bool sv_row_could_be_pair(const sv_table *table, size_t row)
{
    for (size_t column = 0; table->rows[row].filled >= 3 && column < table->rows[row].width;
         column++)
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

/* Whether a cell above a column of numbers is a heading, and not a number that has gone wrong. */
static bool could_be_heading(sv_word cell)
{
    if (cell.length == 0 || is_digit(cell.bytes[0]) || sv_cell_number(cell, &(double){0}) ||
        is_among(cell,
                 "n/a na nan inf -inf infinity null none - ? #n/a #div/0! #value! #ref! #num!"))
        return false;
    for (size_t i = 0; i + 2 < cell.length; i++) {
        const char *at = cell.bytes + i;
        const bool is_decimal = is_digit(at[0]) && at[1] == '.' && is_digit(at[2]);
        const bool is_wide_digit =
            i == 0 && memcmp(at, "\xEF\xBC", 2) == 0 && (at[2] & 0xF0) == 0x90;
        if (is_decimal || is_wide_digit)
            return false;
    }
    return true;
}

typedef struct column {
    size_t numbers;
    size_t words;     /* not counting mere punctuation, such as the -- between two words */
    bool counts_rows; /* Its numbers are whole, and rise. */
    double last;
} column;

typedef struct survey {
    const sv_table *table;
    column *columns;
    sv_point *points; /* scratch, for each row */
    size_t header;    /* or NONE */
    sv_pair_columns found;
} survey;

static void count_cells(const survey *self, size_t first_row)
{
    const sv_table *table = self->table;
    memset(self->columns, 0, table->width * sizeof *self->columns);
    for (size_t row = first_row; row < table->row_count; row++) {
        const size_t width = sv_row_could_be_pair(table, row) ? table->rows[row].width : 0;
        for (size_t i = 0; i < width; i++) {
            const sv_word cell = sv_table_cell(table, row, i);
            column *column = &self->columns[i];
            double number = 0;
            if (sv_cell_number(cell, &number)) {
                const bool rises = column->counts_rows && number > column->last;
                column->counts_rows = number == floor(number) && (column->numbers == 0 || rises);
                column->numbers++;
                column->last = number;
            } else if (cell.length > 0 && !sv_text_is_punctuation(cell)) {
                column->words++;
            }
        }
    }
}

static bool is_numeric(column column)
{
    return column.numbers > 0 && column.numbers >= column.words;
}

static bool is_textual(column column)
{
    return column.words > column.numbers;
}

/* A title or a header has a word where the rows have numbers. */
static bool is_above_pairs(const survey *self, size_t row)
{
    const sv_table *table = self->table;
    if (table->rows[row].filled < 2 || sv_row_names_columns(table, row))
        return true;
    for (size_t i = 0; i < table->rows[row].width; i++)
        if (is_numeric(self->columns[i]) && could_be_heading(sv_table_cell(table, row, i)))
            return true;
    return table->rows[row].filled < 3 && row + 1 < table->row_count &&
           !sv_row_could_be_pair(table, row + 1);
}

/* Titles may come before the first pair, but of rows laid out like it only one can be a header. */
static sv_status find_header(survey *self, sv_error *error)
{
    const sv_table *table = self->table;
    size_t first = 0;
    while (first < table->row_count && is_above_pairs(self, first))
        first++;
    if (first == table->row_count || first > SV_MOST_TITLE_ROWS)
        return sv_row_refuse(table, sv_min(first - 1, SV_MOST_TITLE_ROWS), SV_A_PAIR, error);
    self->found.first_row = first;
    for (size_t row = 0; row < first; row++) {
        const bool lines_up = table->delimiter == ' '
                                  ? table->rows[row].width == table->rows[first].width
                                  : table->rows[row].filled >= 3;
        if (lines_up && self->header != NONE)
            return sv_row_refuse(table, row, SV_A_PAIR, error);
        self->header = lines_up ? row : self->header;
    }
    return SV_OK;
}

static sv_word heading_of(const survey *self, size_t column)
{
    return self->header == NONE ? (sv_word){"", 0}
                                : sv_table_cell(self->table, self->header, column);
}

/* ---- Choosing ---- */

/* A heading that is a number, as a rater's may be, comes before the column of that number. */
static sv_status find_named(const survey *self, const char *option, sv_word name, size_t *found,
                            sv_error *error)
{
    name = sv_trim(name);
    for (*found = 0; name.length > 0 && *found < self->table->width; ++*found)
        if (equals_in_any_case(heading_of(self, *found), name))
            return SV_OK;
    double number = 0;
    if (!sv_cell_number(name, &number) || number != floor(number) || number < 1 ||
        number > (double)self->table->width)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option %s: %s is neither a heading nor a column's number from 1 to %zu",
                       option, sv_quote(name.bytes, name.length).text, self->table->width);
    *found = (size_t)number - 1;
    return SV_OK;
}

static sv_status find_named_words(survey *self, const char *names, sv_error *error)
{
    const char *comma = strchr(names, ',');
    if (!comma)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option wordColumns takes two columns with a comma between");
    SV_TRY(find_named(self, "wordColumns", (sv_word){names, (size_t)(comma - names)},
                      &self->found.words[0], error));
    return find_named(self, "wordColumns", (sv_word){comma + 1, strlen(comma + 1)},
                      &self->found.words[1], error);
}

typedef bool (*column_test)(const survey *self, size_t column);

static bool is_headed_as_word(const survey *self, size_t column)
{
    return is_word_heading(heading_of(self, column));
}

static bool holds_words(const survey *self, size_t column)
{
    return is_textual(self->columns[column]) &&
           !has_only_terms(heading_of(self, column), "id pair pos tag type relation category");
}

/* For words that are numbers, as the ids of products are. */
static bool holds_numbers(const survey *self, size_t column)
{
    const struct column *cells = &self->columns[column];
    const bool is_row_number = column == 0 && cells->counts_rows && self->table->width > 3;
    return is_numeric(*cells) && !is_row_number;
}

static sv_status find_words(survey *self, sv_error *error)
{
    static const column_test TESTS[] = {is_headed_as_word, holds_words, holds_numbers};
    for (size_t test = 0; test < SV_COUNT_OF(TESTS); test++) {
        size_t count = 0;
        for (size_t column = 0; column < self->table->width && count < 2; column++)
            if (column != self->found.score && TESTS[test](self, column))
                self->found.words[count++] = column;
        if (count == 2)
            return SV_OK;
        if (count == 1 && TESTS[test] == holds_words)
            break;
    }
    return sv_row_refuse(self->table, self->found.first_row, SV_A_PAIR, error);
}

/* -1 for a column that cannot be the score. */
static int merit_of_column(const survey *self, size_t column)
{
    const sv_pair_columns *found = &self->found;
    if (!is_numeric(self->columns[column]) || column == found->words[0] ||
        column == found->words[1])
        return -1;
    const int merit = merit_of(heading_of(self, column));
    const bool is_row_number = column < found->words[0] && self->columns[column].counts_rows;
    return merit == 0 && is_row_number ? -1 : merit;
}

/* Some files give one score on two scales, and either will do. */
static bool is_rescaled(const survey *self, size_t column, size_t other)
{
    const double up_to_rounding = 0.999;
    const sv_table *table = self->table;
    size_t count = 0;
    for (size_t row = self->found.first_row; row < table->row_count; row++) {
        sv_point *point = &self->points[count];
        const bool has_score = sv_cell_number(sv_table_cell(table, row, column), &point->x);
        if (has_score && !sv_cell_number(sv_table_cell(table, row, other), &point->y))
            return false;
        count += has_score;
    }
    return sv_pearson(self->points, count) > up_to_rounding;
}

static sv_quoted name_of(const survey *self, size_t column)
{
    const sv_word heading = heading_of(self, column);
    sv_quoted name = sv_quote(heading.bytes, heading.length);
    if (heading.length == 0)
        (void)snprintf(name.text, sizeof name.text, "%zu", column + 1);
    return name;
}

static sv_status find_score(survey *self, sv_error *error)
{
    enum {
        MOST_SCALES = 4
    };
    int best = -1;
    for (size_t column = 0; column < self->table->width; column++) {
        if (merit_of_column(self, column) > best) {
            best = merit_of_column(self, column);
            self->found.score = column;
        }
    }
    if (best < 0)
        return sv_row_refuse(self->table, self->found.first_row, SV_A_PAIR, error);
    size_t scales = 1;
    for (size_t other = self->found.score + 1; other < self->table->width; other++)
        if (merit_of_column(self, other) == best &&
            (++scales > MOST_SCALES || !is_rescaled(self, self->found.score, other)))
            return sv_fail(error, SV_ERROR_DATA,
                           "the score could be in column %s or in column %s; set option "
                           "scoreColumn to say which",
                           name_of(self, self->found.score).text, name_of(self, other).text);
    return SV_OK;
}

static sv_status choose(survey *self, const sv_options *options, sv_error *error)
{
    count_cells(self, 0);
    SV_TRY(find_header(self, error));
    count_cells(self, self->found.first_row);
    const sv_word score_name = {options->score_column, strlen(options->score_column)};
    if (score_name.length > 0)
        SV_TRY(find_named(self, "scoreColumn", score_name, &self->found.score, error));
    SV_TRY(options->word_columns[0] ? find_named_words(self, options->word_columns, error)
                                    : find_words(self, error));
    return score_name.length > 0 ? SV_OK : find_score(self, error);
}

sv_status sv_pair_columns_find(const sv_table *table, const sv_options *options,
                               sv_pair_columns *columns, sv_error *error)
{
    survey self = {
        .table = table,
        .columns = sv_allocate(table->width, sizeof *self.columns),
        .points = sv_allocate(table->row_count, sizeof *self.points),
        .header = NONE,
        .found.score = NONE,
    };
    const sv_status status = self.columns && self.points ? choose(&self, options, error)
                                                         : sv_fail_memory(error, "a table");
    *columns = self.found;
    free(self.columns);
    free(self.points);
    return status;
}
