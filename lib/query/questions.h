/* Reading an evaluation file: word pairs with their scores, or analogies in sections. */
#ifndef SV_QUERY_QUESTIONS_H
#define SV_QUERY_QUESTIONS_H

#include "io/source.h"
#include "options/options.h"
#include "text/table.h"

typedef struct sv_question_item {
    sv_word words[4]; /* two in a pair; the name, in the heading of a section */
    double score;
    bool is_heading;
} sv_question_item;

/* Zero is empty. */
typedef struct sv_questions {
    sv_buffer text; /* The words point into this, or into the table. */
    sv_table table;
    sv_question_item *items;
    size_t count;
    bool are_analogies;
    bool are_tagged; /* Every word ends with its part of speech, as "sun-n" does. */
} sv_questions;

/* The bytes of such a tag, with its hyphen. */
constexpr size_t SV_TAG_LENGTH = 2;

/* Release the questions even if this fails. */
sv_status sv_questions_read(sv_questions *questions, sv_source *source, const char *name,
                            const sv_options *options, sv_error *error);
void sv_questions_release(sv_questions *questions);

#endif
