/* Working out which rows and columns of a table hold its word pairs and their scores. */
#ifndef SV_QUERY_COLUMNS_H
#define SV_QUERY_COLUMNS_H

#include "options/options.h"
#include "text/table.h"

typedef struct sv_pair_columns {
    size_t first_row;
    size_t words[2];
    size_t score;
} sv_pair_columns;

/* The options decide first, then the header, then the cells. An ambiguous score is an error. */
sv_status sv_pair_columns_find(const sv_table *table, const sv_options *options,
                               sv_pair_columns *columns, sv_error *error);

#endif
