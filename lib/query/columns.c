/*
 * Published files of word pairs share no layout. The score may come first or last, beside row
 * numbers, parts of speech, each rater's own score or a standard deviation, with or without a
 * header. So the cells say which columns hold numbers, and the header chooses among those.
 */
#include "query/columns.h"

#include "base/error.h"
#include "query/correlation.h"
#include "query/headings.h"
#include "query/survey.h"
#include "text/normalise.h"

#include <math.h>
#include <stdio.h>

constexpr size_t NO_COLUMN = SIZE_MAX;

/* A column of words no longer than this probably holds tags, such as parts of speech. */
constexpr size_t LONGEST_TAG = 3;

typedef struct chooser {
    sv_survey survey;
    sv_point *points; /* scratch, with one for each row */
    sv_pair_columns found;
} chooser;

/*
 * Finds the column that an option names, by heading or by position. Raters' columns can be headed
 * 1, 2, 3, so for the score a number is tried as a heading first.
 */
static sv_status find_named(const chooser *self, const char *option, sv_word name, size_t *found,
                            sv_error *error)
{
    name = sv_trim(name);
    const bool is_position = found != &self->found.score && sv_count_digits(name) == name.length;
    if (name.length > 0 && !is_position) {
        for (*found = 0; *found < self->survey.table->width; ++*found)
            if (sv_equals_in_any_case(sv_survey_heading(&self->survey, *found), name))
                return SV_OK;
    }
    double number = 0;
    if (!sv_cell_number(name, &number) || number != floor(number) || number < 1 ||
        number > (double)self->survey.table->width)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option %s: %s is neither a heading nor a column's number from 1 to %zu",
                       option, sv_quote(name.bytes, name.length).text, self->survey.table->width);
    *found = (size_t)number - 1;
    return SV_OK;
}

static sv_status find_named_words(chooser *self, const char *names, sv_error *error)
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

typedef bool (*column_test)(const chooser *self, size_t column);

static bool is_headed_as_word(const chooser *self, size_t column)
{
    return sv_heading_names_word(sv_survey_heading(&self->survey, column));
}

static bool holds_words(const chooser *self, size_t column)
{
    return sv_column_is_textual(self->survey.columns[column]) &&
           !sv_heading_has_only(sv_survey_heading(&self->survey, column),
                                "id pair pos tag type relation category");
}

/* For words that are numbers, as the ids of products are. */
static bool holds_numbers(const chooser *self, size_t column)
{
    const sv_column_stats *cells = &self->survey.columns[column];
    const bool is_row_number =
        column == 0 && cells->counts_rows && self->survey.table->width > SV_PAIR_CELLS;
    return sv_column_is_numeric(*cells) && !is_row_number;
}

static bool holds_long_words(const chooser *self, size_t column)
{
    return holds_words(self, column) && self->survey.columns[column].longest_word > LONGEST_TAG;
}

/*
 * Chooses the first two columns that pass the test. Returns how many pass, up to the first numeric
 * column after those two, so that the caller can tell whether the choice was ambiguous.
 */
static size_t take_words(chooser *self, column_test test)
{
    size_t count = 0;
    for (size_t column = 0; column < self->survey.table->width; column++) {
        if (count >= 2 && sv_column_is_numeric(self->survey.columns[column]))
            break;
        if (column == self->found.score || !test(self, column))
            continue;
        if (count < 2)
            self->found.words[count] = column;
        count++;
    }
    return count;
}

static sv_status find_words(chooser *self, sv_error *error)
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
    return sv_row_refuse(self->survey.table, self->found.first_row, SV_A_PAIR, error);
}

/* pandas renames the headings "score, score" to "score, score.1". */
static bool is_repeated(const chooser *self, size_t column)
{
    const sv_word heading = sv_survey_heading(&self->survey, column);
    const sv_word next = sv_survey_heading(&self->survey, column + 1);
    return next.length == heading.length + 2 &&
           memcmp(next.bytes, heading.bytes, heading.length) == 0 &&
           memcmp(next.bytes + heading.length, ".1", 2) == 0;
}

static sv_score_evidence evidence_for(const chooser *self, size_t column)
{
    const sv_pair_columns *found = &self->found;
    if (sv_column_is_textual(self->survey.columns[column]) || column == found->words[0] ||
        column == found->words[1])
        return SV_NOT_A_SCORE;
    const sv_score_evidence named =
        is_repeated(self, column)
            ? SV_UNNAMED_SCORE
            : sv_heading_score_evidence(sv_survey_heading(&self->survey, column));
    /*
     * An empty column with a score's heading stays a candidate, so that it is reported as an error
     * and a single rater's column does not silently take its place.
     */
    if (self->survey.columns[column].numbers == 0 && named == SV_UNNAMED_SCORE)
        return SV_NOT_A_SCORE;
    const bool is_row_number = column < found->words[0] && self->survey.columns[column].counts_rows;
    return named == SV_UNNAMED_SCORE && is_row_number ? SV_NOT_A_SCORE : named;
}

/* Some files give one score on two scales, and either will do. */
static bool is_rescaled(const chooser *self, size_t column, size_t other)
{
    const double up_to_rounding = 0.999;
    const sv_table *table = self->survey.table;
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

static sv_quoted name_of(const chooser *self, size_t column)
{
    const sv_word heading = sv_survey_heading(&self->survey, column);
    sv_quoted name = sv_quote(heading.bytes, heading.length);
    if (heading.length == 0)
        (void)snprintf(name.text, sizeof name.text, "%zu", column + 1);
    return name;
}

static sv_status find_score(chooser *self, sv_error *error)
{
    constexpr size_t most_scales = 4;
    sv_score_evidence best = SV_NOT_A_SCORE;
    for (size_t column = 0; column < self->survey.table->width; column++) {
        if (evidence_for(self, column) > best) {
            best = evidence_for(self, column);
            self->found.score = column;
        }
    }
    if (best == SV_NOT_A_SCORE)
        return sv_row_refuse(self->survey.table, self->found.first_row, SV_A_PAIR, error);
    size_t scales = 1;
    for (size_t other = self->found.score + 1; other < self->survey.table->width; other++)
        if (evidence_for(self, other) == best &&
            (++scales > most_scales || !is_rescaled(self, self->found.score, other)))
            return sv_fail(error, SV_ERROR_DATA,
                           "the score could be in column %s or in column %s; set option "
                           "scoreColumn to say which",
                           name_of(self, self->found.score).text, name_of(self, other).text);
    return SV_OK;
}

static sv_status choose(chooser *self, const sv_options *options, sv_error *error)
{
    self->found.first_row = self->survey.first_pair;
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
    chooser self = {.points = sv_allocate(table->row_count, sizeof *self.points),
                    .found.score = NO_COLUMN};
    sv_status status = sv_check_memory(self.points, "a table", error);
    if (status == SV_OK)
        status = sv_survey_make(&self.survey, table, error);
    if (status == SV_OK)
        status = choose(&self, options, error);
    *columns = self.found;
    sv_survey_release(&self.survey);
    free(self.points);
    return status;
}
