/* The values of the options. The table in option_table.c gives their names, ranges and defaults. */
#ifndef SV_BASE_OPTIONS_H
#define SV_BASE_OPTIONS_H

#include "subvec.h"

#include <stdbool.h>

/* Each enumeration follows the order of its option's choices. */
enum { SV_SKIPGRAM, SV_CBOW };
enum { SV_LOSS_SAMPLED, SV_LOSS_SOFTMAX };
enum { SV_RULE_FASTTEXT, SV_RULE_TEXTBOOK };
enum { SV_SCHEDULE_TILED, SV_SCHEDULE_SINGLE };
enum { SV_KERNELS_REFERENCE, SV_KERNELS_OPENBLAS, SV_KERNELS_AVX2, SV_KERNELS_AVX512, SV_KERNELS_NEON };

enum {
    SV_AUTO = -1, /* the value of an option that is left to the library */
    SV_MOST_DIM = 4096,
    SV_MOST_WINDOW = 100,
    SV_MOST_NGRAM = 64,
    SV_MOST_BUCKETS = 1 << 30,
    SV_MOST_WORDS = 1 << 30,
    SV_MOST_WORD_BYTES = 1 << 20,
    SV_MOST_THREADS = 1024,
};

/* Real options are doubles, and all the others are int64_t, so that one table can reach them. */
struct sv_options {
    int64_t model;
    int64_t loss;
    int64_t dim;
    int64_t window;
    int64_t epochs;
    int64_t negatives;
    double negative_power;
    double learning_rate;
    double subsampling;
    int64_t min_count;
    int64_t max_vocab;
    int64_t min_ngram;
    int64_t max_ngram;
    int64_t buckets;
    int64_t seed;
    int64_t exact;
    int64_t rule;
    int64_t schedule;
    int64_t kernels;
    int64_t threads;
    int64_t corpus_megabytes;
    int64_t vocab_megabytes;
    int64_t digits;
};

typedef struct sv_option_entry {
    const char *name;
    size_t offset;
    int32_t type;
    uint32_t scopes;
    const char *default_value;
    double minimum;
    double maximum;
    const char *choices;
    const char *help;
} sv_option_entry;

extern const sv_option_entry sv_option_table[];

/* A copy of the given options, or the defaults for NULL. */
sv_options sv_options_or_defaults(const sv_options *options);

/* The number of threads asked for, or the processors available. */
uint32_t sv_options_threads(const sv_options *options);

static inline bool sv_options_have_subwords(const sv_options *options)
{
    return options->max_ngram > 0 && options->buckets > 0;
}

#endif
