/* Text with a known answer: each word belongs to a topic, and good vectors find the topics. */
#ifndef TESTS_PLANTED_H
#define TESTS_PLANTED_H

#include "support.h"

typedef enum arrangement {
    SHUFFLED,
    SORTED,
    REPETITIVE,
    ONE_LINE,
    RULED /* with the rules and bars of tables */
} arrangement;

typedef struct planting {
    uint32_t topics;
    uint32_t words_per_topic;
    uint32_t sentences;
    arrangement arrangement;
    bool is_noisy;
} planting;

/* A C string, which the caller frees. A word's spelling tells n-grams nothing of its topic. */
char *planted_text(planting planting);

/* The chance that a word is nearer to one of its own topic than to one of another: 0.5 to 1. */
double planted_score(const sv_model *model, planting planting);

#endif
