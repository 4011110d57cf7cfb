/*
 * A file of word pairs with their scores, or of analogies in sections, as such files are
 * published.
 */
#ifndef SV_QUERY_EXAM_H
#define SV_QUERY_EXAM_H

#include "io/source.h"
#include "text/word_table.h"

typedef struct sv_exam_item {
    sv_word words[4]; /* two in a pair; the name, in the heading of a section */
    double score;
    size_t score_column; /* counted from the first word */
    bool is_heading;
} sv_exam_item;

/* Zero is empty. */
typedef struct sv_exam {
    sv_buffer text; /* which the words point into */
    sv_exam_item *items;
    size_t count;
    size_t capacity;
    bool has_analogies;
} sv_exam;

sv_status sv_exam_read(sv_exam *exam, sv_source *source, const char *name, const char *encoding,
                       sv_error *error);
void sv_exam_release(sv_exam *exam);

#endif
