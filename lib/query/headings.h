/* What the text of one cell says about its column, in a table of word pairs and scores. */
#ifndef SV_QUERY_HEADINGS_H
#define SV_QUERY_HEADINGS_H

#include "text/table.h"

/* The evidence that a column holds the score, from the weakest to the strongest. */
typedef enum sv_score_evidence {
    SV_NOT_A_SCORE,   /* words, row numbers or a standard deviation */
    SV_UNNAMED_SCORE, /* an unknown heading, or one of several, such as "rating2" */
    SV_NAMED_SCORE,   /* "similarity", "SimLex999", "mean_x" */
    SV_MEAN_SCORE,    /* "Human (mean)", "Average Score" */
} sv_score_evidence;

sv_score_evidence sv_heading_score_evidence(sv_word heading);

/* True of "word1", "Term 2", "w1" and "word_a", but not of "word", which could be in a pair. */
bool sv_heading_names_word(sv_word heading);

/* Whether a heading is made up of terms from `list`, which is separated by spaces. */
bool sv_heading_has_only(sv_word heading, const char *list);

size_t sv_count_digits(sv_word heading);

/* Whether a cell stands for a missing value, as "N/A" and "#DIV/0!" do. */
bool sv_cell_marks_missing(sv_word cell);

/* Whether a cell above a column of numbers is a heading, rather than a malformed number. */
bool sv_cell_could_be_heading(sv_word cell);

#endif
