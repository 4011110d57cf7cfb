/*
 * From a line of text to a classifier's hidden layer. A reader remembers the tokens that it has
 * seen, so that each is hashed and looked up once. A model keeps the readers that are not in use.
 */
#ifndef SV_MODEL_LINE_READER_H
#define SV_MODEL_LINE_READER_H

#include "model/features.h"
#include "model/rows.h"

typedef struct sv_line_reader {
    const sv_rows *input;
    sv_tokens tokens; /* of the current line, which the caller may add to */
    sv_lexicon lexicon;
    sv_line_features line;
    struct sv_line_reader *next; /* among those that the model keeps */
} sv_line_reader;

/* Gives a reader for one thread's use. Hand it back with the status of that use. */
sv_status sv_model_borrow_reader(const sv_model *model, sv_line_reader **reader, sv_error *error);
sv_status sv_model_return_reader(const sv_model *model, sv_line_reader *reader, sv_status status);
void sv_line_reader_destroy(sv_line_reader *reader);

/* Tokenises text and appends it to the current line. */
sv_status sv_line_reader_add(sv_line_reader *reader, sv_word text, sv_error *error);

/*
 * Ends the line, with fastText's word for a line end if `is_ended`. Leaves its labels and its size
 * in `line`, and writes the mean of its rows.
 */
sv_status sv_line_reader_average(sv_line_reader *reader, bool is_ended, float *hidden,
                                 sv_error *error);

#endif
