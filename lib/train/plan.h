/* The numbers that a run is trained by, all derived from the options and the corpus. */
#ifndef SV_TRAIN_PLAN_H
#define SV_TRAIN_PLAN_H

#include "corpus/corpus.h"
#include "kernels/kernels.h"

typedef struct sv_plan {
    bool cbow;
    bool textbook;
    bool tiled;
    bool subwords;
    size_t window;
    size_t width;  /* the floats of a row that the kernels work on */
    size_t stride; /* the floats from one row to the next */
    float rate;

    size_t height;          /* the examples in a tile */
    size_t negatives;       /* the negatives that a tile shares */
    size_t fresh_negatives; /* how many of them the tile before did not have */
    float negative_weight;  /* of each, for each prediction */
    float predictions;      /* for each word, on average */
    float strain;           /* the weight that one tile can put on one row */

    size_t range_length; /* the codes that a thread takes at a time */
    size_t range_count;  /* in an epoch */
    float range_share;   /* of all ranks' text */
    uint32_t threads;
    uint32_t copies; /* of the weights, to be merged in lockstep; 0 if threads share the model's */
    size_t ranges_per_step;
} sv_plan;

/* Checks the options against each other, and settles those that were left to the library. */
sv_status sv_plan_settle_options(sv_options *options, const sv_corpus *corpus, bool from_nothing,
                                 sv_error *error);

/* `top_share` is the most frequent word's share of the words that survive subsampling. */
sv_plan sv_plan_make(const sv_options *options, const sv_kernels *kernels, const sv_corpus *corpus,
                     uint32_t word_count, double top_share);

/* How tiles keep their steps stable at one learning rate. */
typedef struct sv_pace {
    size_t passes;          /* A step too large to take at once is taken as this many. */
    float most_gain;        /* A word like "--------" repeats its n-grams, and would bolt. */
    bool limits_steps;      /* Below some rate, no step is long enough to need it. */
    float settling_per_use; /* the share of its error that a row sheds at a use, at most */
} sv_pace;

sv_pace sv_plan_pace(const sv_plan *plan, float rate);

#endif
