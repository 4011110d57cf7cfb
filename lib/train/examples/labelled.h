/* A corpus of labelled lines, as a classifier is trained on it. */
#ifndef SV_TRAIN_EXAMPLES_LABELLED_H
#define SV_TRAIN_EXAMPLES_LABELLED_H

#include "corpus/corpus.h"
#include "model/buckets.h"
#include "model/features.h"

typedef struct sv_labelled_line {
    uint64_t first_code;
    size_t length;
} sv_labelled_line;

/*
 * One step of the inside-out Fisher-Yates shuffle. Adds `line` to `count` shuffled lines at
 * `place`, which the caller draws from 0 to `count`, and moves the line that was there to the end.
 */
static inline void sv_shuffle_in_line(sv_labelled_line *lines, size_t count, size_t place,
                                      sv_labelled_line line)
{
    if (place < count)
        lines[count] = lines[place];
    lines[place] = line;
}

/* Zero is empty. */
typedef struct sv_labelled {
    const sv_corpus *corpus;
    sv_lexicon lexicon; /* by the corpus's codes */
    /* Those with a label and a feature. They are shuffled, so that a sorted file trains as well. */
    sv_labelled_line *lines;
    size_t line_count;
    size_t line_capacity;
    size_t most_rows; /* in any one line */
    size_t most_labels;

    size_t row_count; /* of the model's input */
    float *row_uses;  /* in an epoch */
    uint64_t *label_counts;
    float *label_uses; /* the same counts as floats, which is what the loss and the merging take */
    double top_share;  /* of the most frequent label, among the lines */
} sv_labelled;

/*
 * Keeps the corpus and the model, whose words and labels must be chosen. Gives rows to the buckets
 * that the text reaches, unless the model is pruned, and to those that have one in `inherited`,
 * which may be NULL. Release the lines even if this fails.
 */
sv_status sv_labelled_init(sv_labelled *labelled, const sv_corpus *corpus, sv_model *model,
                           const sv_buckets *inherited, sv_error *error);
void sv_labelled_release(sv_labelled *labelled);

/* Appends a line's rows and labels to `features`. `codes` is scratch. */
sv_status sv_labelled_read(const sv_labelled *labelled, sv_labelled_line line, sv_numbers *codes,
                           sv_line_features *features, sv_error *error);

#endif
