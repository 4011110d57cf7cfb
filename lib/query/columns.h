/* Working out which rows and columns of a table hold its word pairs and their scores. */
#ifndef SV_QUERY_COLUMNS_H
#define SV_QUERY_COLUMNS_H

#include "options/options.h"
#include "text/table.h"

enum {
    SV_MOST_TITLE_ROWS = 8 /* before the first question, the header included */
};

typedef struct sv_pair_columns {
    size_t first_row;
    size_t words[2];
    size_t score;
} sv_pair_columns;

/* Goes by the options, then the header, and then the cells. It fails rather than guess a score. */
sv_status sv_pair_columns_find(const sv_table *table, const sv_options *options,
                               sv_pair_columns *columns, sv_error *error);

/* Whether a row has what a pair needs: three cells, and a number among them. */
bool sv_row_could_be_pair(const sv_table *table, size_t row);

/* Whether a row is a header such as "word1, word2", however much it looks like a question. */
bool sv_row_names_columns(const sv_table *table, size_t row);

/* "line N: '...' is not <expected>" */
sv_status sv_row_refuse(const sv_table *table, size_t row, const char *expected, sv_error *error);

#define SV_A_PAIR "two words and a score"

#endif
