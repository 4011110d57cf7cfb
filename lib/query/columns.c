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

enum {
    PAIR_CELLS = 3, /* two words and a score */
    LONGEST_TAG = 3 /* such as a part of speech */
};

/* ---- Headings ---- */

static bool is_letter(char byte)
{
    return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* `list` is separated by spaces. */
static bool is_among(sv_word word, const char *list)
{
    sv_word rest = {list, strlen(list)};
    for (sv_word listed; (listed = sv_take_token(&rest)).length > 0;)
        if (sv_equals_in_any_case(word, listed))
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
    term_counts counts = {};
    for (sv_word term; (term = take_term(&heading)).length > 0; counts.all++)
        counts.listed += is_among(term, list);
    return counts;
}

static bool has_only_terms(sv_word heading, const char *list)
{
    const term_counts counts = count_terms(heading, list);
    return counts.all > 0 && counts.listed == counts.all;
}

static size_t count_digits(sv_word heading)
{
    size_t count = 0;
    for (size_t i = 0; i < heading.length; i++)
        count += is_digit(heading.bytes[i]);
    return count;
}

/* "word1", "Term 2", "w1" or "word_a", but not "word" or "term", which could be in a pair. */
static bool is_word_heading(sv_word heading)
{
    static const char NOUNS[] = "w word term concept token lemma";
    const term_counts nouns = count_terms(heading, NOUNS);
    const term_counts ordinals = count_terms(heading, "a b c d first second");
    return nouns.listed == 1 && nouns.all == 1 + ordinals.listed &&
           (count_digits(heading) > 0 || ordinals.listed == 1);
}

/* How surely a column is the score. */
typedef enum merit {
    NOT_A_SCORE, /* words, row numbers, a standard deviation */
    UNNAMED,     /* also one of several, such as "rating2" */
    PLAUSIBLE,   /* "similarity", "SimLex999", "mean_x" */
    MEAN_SCORE,  /* "Human (mean)", "Average Score" */
} merit;

static const char MEAN_TERMS[] = "mean average avg gold";
static const char SCORE_TERMS[] =
    "score scores similarity sim lex simlex relatedness rating ratings "
    "judgement judgment human raters standard overall all of value";
static const char SPREAD_TERMS[] = "sd std stdev stddev deviation var variance";

static merit merit_of(sv_word heading)
{
    enum {
        MOST_DIGITS_OF_A_RATER = 2
    };
    const term_counts means = count_terms(heading, MEAN_TERMS);
    const bool all_known = means.listed + count_terms(heading, SCORE_TERMS).listed == means.all;
    const size_t digits = count_digits(heading);
    if (count_terms(heading, SPREAD_TERMS).listed > 0)
        return NOT_A_SCORE;
    if (means.listed > 0)
        return all_known ? MEAN_SCORE : PLAUSIBLE;
    const bool is_numbered = digits > 0 && digits <= MOST_DIGITS_OF_A_RATER;
    return means.all > 0 && all_known && !is_numbered ? PLAUSIBLE : UNNAMED;
}

static size_t count_word_headings(const sv_table *table, size_t row)
{
    size_t count = 0;
    for (size_t column = 0; column < table->rows[row].width; column++)
        count += is_word_heading(sv_table_cell(table, row, column));
    return count;
}

static bool looks_like_header(const sv_table *table, size_t row)
{
    size_t counted = 0; /* pandas heads its columns 0, 1, 2 if they have no names */
    for (size_t column = 0; column < table->rows[row].width; column++) {
        const sv_word cell = sv_table_cell(table, row, column);
        counted += cell.length == 1 && (size_t)(cell.bytes[0] - '0') == counted;
    }
    const size_t filled = table->rows[row].filled;
    return (count_word_headings(table, row) >= 2 && filled > PAIR_CELLS) ||
           (row == 0 && counted == filled);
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
    for (size_t column = 0;
         table->rows[row].filled >= PAIR_CELLS && column < table->rows[row].width; column++)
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

static bool marks_missing(sv_word cell)
{
    return is_among(cell,
                    "n/a na nan inf -inf infinity null none #n/a #div/0! #value! #ref! #num!");
}

/* Whether a cell above a column of numbers is a heading, and not a number that has gone wrong. */
static bool could_be_heading(sv_word cell)
{
    if (cell.length == 0 || is_digit(cell.bytes[0]) || sv_cell_number(cell, &(double){0}) ||
        marks_missing(cell) || is_among(cell, "- ?"))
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
    size_t words; /* not counting mere punctuation, such as the -- between two words */
    size_t longest_word;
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
            } else if (cell.length > 0 && !sv_text_is_punctuation(cell) && !marks_missing(cell)) {
                column->words++;
                column->longest_word = sv_max(column->longest_word, cell.length);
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
    return table->rows[row].filled < PAIR_CELLS && row + 1 < table->row_count &&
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
        /* Spaces also split titles, and headings such as "Word 1", into cells. */
        const size_t width = table->rows[row].width;
        const bool lines_up = table->delimiter != ' ' ? table->rows[row].filled >= PAIR_CELLS
                                                      : width == table->rows[first].width ||
                                                            (width < table->rows[first].width &&
                                                             count_word_headings(table, row) == 2);
        if (lines_up && self->header != NONE)
            return sv_row_refuse(table, row, SV_A_PAIR, error);
        self->header = lines_up ? row : self->header;
    }
    return SV_OK;
}

static sv_word heading_of(const survey *self, size_t column)
{
    const sv_table *table = self->table;
    if (self->header == NONE)
        return (sv_word){"", 0};
    /* R gives its row numbers no heading, not even an empty one. */
    const size_t shift = table->rows[self->header].width + 1 == table->width &&
                         self->columns[0].counts_rows && is_numeric(self->columns[0]) &&
                         sv_table_cell(table, self->header, 0).length > 0;
    return column < shift ? (sv_word){"", 0} : sv_table_cell(table, self->header, column - shift);
}

/* ---- Choosing ---- */

/* A rater's heading may be a number. For the score, that comes before the column of that number. */
static sv_status find_named(const survey *self, const char *option, sv_word name, size_t *found,
                            sv_error *error)
{
    name = sv_trim(name);
    const bool is_position = found != &self->found.score && count_digits(name) == name.length;
    for (*found = 0; name.length > 0 && !is_position && *found < self->table->width; ++*found)
        if (sv_equals_in_any_case(heading_of(self, *found), name))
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
    const bool is_row_number = column == 0 && cells->counts_rows && self->table->width > PAIR_CELLS;
    return is_numeric(*cells) && !is_row_number;
}

static bool holds_long_words(const survey *self, size_t column)
{
    return holds_words(self, column) && self->columns[column].longest_word > LONGEST_TAG;
}

/* Takes the first two columns that pass, and counts those that do before the numbers after them. */
static size_t take_words(survey *self, column_test test)
{
    size_t count = 0;
    for (size_t column = 0; column < self->table->width; column++) {
        if (count >= 2 && is_numeric(self->columns[column]))
            break;
        if (column == self->found.score || !test(self, column))
            continue;
        if (count < 2)
            self->found.words[count] = column;
        count++;
    }
    return count;
}

static sv_status find_words(survey *self, sv_error *error)
{
    if (take_words(self, is_headed_as_word) == 2)
        return SV_OK;
    const size_t count = take_words(self, holds_words);
    if (count == 2 || (count > 2 && take_words(self, holds_long_words) == 2) ||
        (count == 0 && take_words(self, holds_numbers) == 2))
        return SV_OK;
    if (count > 2)
        return sv_fail(error, SV_ERROR_DATA,
                       "%zu columns could hold the words; set option wordColumns to say which two",
                       count);
    return sv_row_refuse(self->table, self->found.first_row, SV_A_PAIR, error);
}

/* pandas renames the headings "score, score" to "score, score.1". */
static bool is_repeated(const survey *self, size_t column)
{
    const sv_word heading = heading_of(self, column);
    const sv_word next = heading_of(self, column + 1);
    return next.length == heading.length + 2 &&
           memcmp(next.bytes, heading.bytes, heading.length) == 0 &&
           memcmp(next.bytes + heading.length, ".1", 2) == 0;
}

static merit merit_of_column(const survey *self, size_t column)
{
    const sv_pair_columns *found = &self->found;
    if (is_textual(self->columns[column]) || column == found->words[0] || column == found->words[1])
        return NOT_A_SCORE;
    const merit named = is_repeated(self, column) ? UNNAMED : merit_of(heading_of(self, column));
    /* If the score's own column is empty, that is an error. A rater's must not stand in for it. */
    if (self->columns[column].numbers == 0 && named == UNNAMED)
        return NOT_A_SCORE;
    const bool is_row_number = column < found->words[0] && self->columns[column].counts_rows;
    return named == UNNAMED && is_row_number ? NOT_A_SCORE : named;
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
    merit best = NOT_A_SCORE;
    for (size_t column = 0; column < self->table->width; column++) {
        if (merit_of_column(self, column) > best) {
            best = merit_of_column(self, column);
            self->found.score = column;
        }
    }
    if (best == NOT_A_SCORE)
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
