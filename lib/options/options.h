/* The values of the options. The table in option_table.c gives their names, ranges and defaults. */
#ifndef SV_OPTIONS_OPTIONS_H
#define SV_OPTIONS_OPTIONS_H

#include "base/memory.h"
#include "io/cluster.h"
#include "subvec.h"

#include <stdbool.h>

/* Each enumeration follows the order of its option's choices. */
enum {
    SV_SKIPGRAM,
    SV_CBOW,
    SV_CLASSIFIER
};
enum {
    SV_LOSS_SAMPLED,
    SV_LOSS_SOFTMAX,
    SV_LOSS_TREE,
    SV_LOSS_ONE_VS_ALL
};
enum {
    SV_TEXT_UNICODE,
    SV_TEXT_BYTES
};
enum {
    SV_FORMAT_NATIVE,
    SV_FORMAT_FASTTEXT,
    SV_FORMAT_TEXT,
    SV_FORMAT_BINARY,
    SV_FORMAT_GLOVE
};
enum {
    SV_STORAGE_FLOAT,
    SV_STORAGE_HALF,
    SV_STORAGE_INT8,
    SV_STORAGE_PRODUCT
};
enum {
    SV_UNSEEN_NGRAMS,
    SV_UNSEEN_SKIP
};
enum {
    SV_RULE_FASTTEXT,
    SV_RULE_TEXTBOOK
};
enum {
    SV_SCHEDULE_TILED,
    SV_SCHEDULE_SINGLE
};
enum {
    SV_KERNELS_REFERENCE,
    SV_KERNELS_OPENBLAS,
    SV_KERNELS_AVX2,
    SV_KERNELS_AVX512,
    SV_KERNELS_NEON
};

enum {
    SV_AUTO = -1, /* the value of an option that is left to the library */
    SV_MOST_DIM = 4096,
    SV_MOST_WINDOW = 100,
    SV_MOST_NGRAM = 64,
    SV_MOST_BUCKETS = 1 << 30,
    SV_MOST_WORDS = 1 << 30,
    SV_MOST_WORD_BYTES = 1 << 20,
    SV_MOST_THREADS = 1024,
    SV_MOST_PHRASE_PASSES = 8,
    SV_MOST_PART_DIM = 64,
    SV_VALUE_ROOM = 64, /* holds any option's value as text */
};

/* Each is a double, a string or an int64_t, so that one table can reach them. */
struct sv_options {
    uint64_t given; /* a bit for each option in the table that has been set */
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
    char label_prefix[SV_VALUE_ROOM];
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
    int64_t deterministic;
    int64_t freeze;
    int64_t word_ngrams;
    int64_t rate_interval;

    int64_t text;
    int64_t lowercase;
    int64_t split_punctuation;
    int64_t split_han;
    int64_t phrase_passes;
    double phrase_threshold;
    char encoding[SV_VALUE_ROOM];

    int64_t map;
    int64_t first_words;
    int64_t format;
    int64_t vectors;
    int64_t digits;
    int64_t lossy;
    int64_t query_only;

    int64_t unseen;
    int64_t analogy;
    int64_t analogy_words;
    char word_columns[SV_VALUE_ROOM];
    char score_column[SV_VALUE_ROOM];

    int64_t storage;
    int64_t part_dim;
    int64_t reduced_dim;
    int64_t kept_words;
    int64_t kept_rows;
    int64_t budget;
};

/* What the library does with an option. These follow the public scopes in an entry's bits. */
enum {
    SV_ROLE_STORED = 1 << 16,    /* A model records it. */
    SV_ROLE_INHERITED = 1 << 17, /* Continued training takes it over, unless told otherwise. */
    SV_ROLE_SHAPE = 1 << 18,     /* It gives the rows their meaning, and cannot change. */
    SV_ROLE_TEXT = 1 << 19,      /* It says how text becomes words. */
    SV_ROLE_HISTORY = 1 << 20,   /* Another tool's model may record any value, in range or not. */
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

/* sv_options_set for a value from a model's file, which SV_ROLE_HISTORY frees from its range. */
sv_status sv_options_record(sv_options *options, const char *name, const char *value,
                            sv_error *error);

/* Fails if such a value, which nothing can be trained with, is among these. */
sv_status sv_options_check_ranges(const sv_options *options, sv_error *error);

/* Copies the options that have `role`, and marks them as set. `from` may be `options`. */
void sv_options_adopt(sv_options *options, const sv_options *from, uint32_t role);

/* Fails, naming the first, if an option with `role` is set on both sides and differs. */
sv_status sv_options_compare(const sv_options *ours, const sv_options *theirs, uint32_t role,
                             const char *whose, sv_error *error);

/* Fails on every rank if any two differ in a stored option. */
sv_status sv_options_agree(const sv_options *options, sv_comm *comm, sv_error *error);

/* The stored options that are set, as lines of "name=value". */
sv_status sv_options_write(const sv_options *options, sv_buffer *text, sv_error *error);
sv_status sv_options_read(sv_options *options, const char *text, size_t length, sv_error *error);

static inline bool sv_options_have_subwords(const sv_options *options)
{
    return options->max_ngram > 0 && options->max_ngram >= options->min_ngram &&
           options->buckets > 0;
}

#endif
