/*
 * A survey of a table of word pairs: where its titles and header end, and what kind of cells each
 * column holds. columns.c chooses the columns from this.
 */
#ifndef SV_QUERY_SURVEY_H
#define SV_QUERY_SURVEY_H

#include "text/table.h"

/* The most rows that may come before the first question, including the header. */
constexpr size_t SV_MOST_TITLE_ROWS = 8;

/* A row with a pair has at least this many cells, and error messages describe it like this. */
constexpr size_t SV_PAIR_CELLS = 3;
#define SV_A_PAIR "two words and a score"

constexpr size_t SV_NO_HEADER = SIZE_MAX;

typedef struct sv_column_stats {
    size_t numbers;
    size_t words; /* not counting mere punctuation, such as the -- between two words */
    size_t longest_word;
    bool counts_rows; /* Its numbers are whole and rising, as row numbers are. */
    double last_number;
} sv_column_stats;

static inline bool sv_column_is_numeric(sv_column_stats column)
{
    return column.numbers > 0 && column.numbers >= column.words;
}

static inline bool sv_column_is_textual(sv_column_stats column)
{
    return column.words > column.numbers;
}

typedef struct sv_survey {
    const sv_table *table;
    sv_column_stats *columns;
    size_t header; /* a row, or SV_NO_HEADER */
    size_t first_pair;
} sv_survey;

/* Release the survey even if this fails. */
sv_status sv_survey_make(sv_survey *self, const sv_table *table, sv_error *error);
void sv_survey_release(sv_survey *self);

/* A column's heading, which is empty if it has none. */
sv_word sv_survey_heading(const sv_survey *self, size_t column);

/* Whether a row has what a pair needs: three cells, and a number among them. */
bool sv_row_could_be_pair(const sv_table *table, size_t row);

/* Whether a row is a header such as "word1, word2", however much it looks like a question. */
bool sv_row_names_columns(const sv_table *table, size_t row);

/* Fails with the message "line N: '...' is not <expected>". */
sv_status sv_row_refuse(const sv_table *table, size_t row, const char *expected, sv_error *error);

#endif
