/* Telling from the start of a text whether it is a table, and if so where its header is. */
#ifndef SV_TEXT_RECORDS_SURVEY_H
#define SV_TEXT_RECORDS_SURVEY_H

#include "text/records/format.h"
#include "text/records/rows.h"

typedef struct sv_survey {
    bool is_table;
    sv_dialect dialect;
    sv_text_row first_row; /* after any titles */
    bool has_header;       /* That row is one. */
    size_t records_start;  /* in the head */
} sv_survey;

sv_status sv_survey_table(const sv_clues *clues, sv_survey *survey, sv_error *error);

#endif
