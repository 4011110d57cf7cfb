/* The values of the options. list.h gives their names, ranges and defaults. */
#ifndef SV_OPTIONS_OPTIONS_H
#define SV_OPTIONS_OPTIONS_H

#include "base/memory.h"
#include "io/cluster.h"
#include "options/list.h"
#include "subvec.h"

#include <float.h>

#define SV_ENUMERATOR(value, spelling) value,
enum {
    SV_MODELS(SV_ENUMERATOR)
};
enum {
    SV_LOSSES(SV_ENUMERATOR)
};
enum {
    SV_REACHES(SV_ENUMERATOR)
};
enum {
    SV_RULES(SV_ENUMERATOR)
};
enum {
    SV_SCHEDULES(SV_ENUMERATOR)
};
enum {
    SV_KERNEL_PROVIDERS(SV_ENUMERATOR)
};
enum {
    SV_TEXT_KINDS(SV_ENUMERATOR)
};
enum {
    SV_INPUT_FORMATS(SV_ENUMERATOR)
};
enum {
    SV_LIST_ITEMS(SV_ENUMERATOR)
};
enum {
    SV_LANGUAGES(SV_ENUMERATOR)
};
enum {
    SV_PHRASE_ORDERS(SV_ENUMERATOR)
};
enum {
    SV_FORMATS(SV_ENUMERATOR)
};
enum {
    SV_REFININGS(SV_ENUMERATOR)
};
enum {
    SV_SPELLINGS(SV_ENUMERATOR)
};
enum {
    SV_SENTENCE_FORMULAS(SV_ENUMERATOR)
};
enum {
    SV_UNSEEN_WORDS(SV_ENUMERATOR)
};
enum {
    SV_STORAGES(SV_ENUMERATOR)
};

/* The value of an option that is "auto". Real options have their own, since -1 is a valid one. */
constexpr int SV_AUTO = -1;
constexpr double SV_AUTO_REAL = -DBL_MAX;

enum {
    SV_MOST_DIM = 4096,
    SV_MOST_WINDOW = 100,
    SV_MOST_NGRAM = 64,
    SV_MOST_BUCKETS = 1 << 30,
    SV_MOST_WORDS = 1 << 30,
    SV_MOST_WORD_BYTES = 1 << 20,
    SV_MOST_RECORD_BYTES = 64 << 20,
    SV_MOST_THREADS = 1024,
    SV_MOST_PHRASE_PASSES = 8,
    SV_MOST_PART_DIM = 64,
    SV_VALUE_ROOM = 64, /* holds any option's value as text */
};

typedef int64_t sv_option_INTEGER, sv_option_CHOICE, sv_option_SWITCH, sv_option_BYTES;
typedef double sv_option_REAL;
typedef char sv_option_TEXT[SV_VALUE_ROOM];

#define SV_OPTION_INDEX(type, field, ...) SV_OPTION_AT_##field,
enum {
    SV_OPTIONS(SV_OPTION_INDEX) SV_OPTION_COUNT
};

#define SV_OPTION_FIELD(type, field, ...) sv_option_##type field;
struct sv_options {
    SV_OPTIONS(SV_OPTION_FIELD)
    bool given[SV_OPTION_COUNT]; /* whether each option in the table has been set */
};

/* What the library does with an option. These follow the public scopes in an entry's bits. */
enum {
    SV_ROLE_STORED = 1 << 16,    /* A model records it. */
    SV_ROLE_INHERITED = 1 << 17, /* Continued training takes it over, unless told otherwise. */
    SV_ROLE_SHAPE = 1 << 18,     /* It gives the rows their meaning, and cannot change. */
    SV_ROLE_TEXT = 1 << 19,      /* It says how text becomes words. */
    SV_ROLE_HISTORY = 1 << 20,   /* Another tool's model may record any value, in range or not. */
    SV_ROLE_ANSWERING = 1 << 21, /* It bears only on queries, so opening a model can change it. */
};

typedef struct sv_choice {
    const char *spelling;
    int64_t value;
} sv_choice;

typedef struct sv_option_entry {
    const char *name;
    size_t offset; /* of its field */
    size_t size;
    int32_t type;
    uint32_t scopes;
    const char *default_value;
    double minimum;
    double maximum;
    const sv_choice *choices; /* ended by one with no spelling; NULL for a number or text */
    const char *choice_names; /* separated by '|' */
    const char *help;
} sv_option_entry;

extern const sv_option_entry sv_option_table[SV_OPTION_COUNT];

/* NULL if the option has no such choice. */
const char *sv_choice_spelling(const sv_option_entry *entry, int64_t value);

/* The default that a language gives an option, or NULL if it leaves the usual one. */
const char *sv_language_default(int64_t language, const sv_option_entry *entry);

/* The same for the model and the language that are chosen in `options`. */
const char *sv_preset_default(const sv_options *options, const sv_option_entry *entry);

/* A copy of the given options, or the defaults for NULL. */
sv_options sv_options_or_defaults(const sv_options *options);

/* sv_options_set for a value from a model's file, which SV_ROLE_HISTORY frees from its range. */
sv_status sv_options_record(sv_options *options, const char *name, const char *value,
                            sv_error *error);

/* Fails if a recorded value is out of its range, and so cannot be trained with. */
sv_status sv_options_check_ranges(const sv_options *options, sv_error *error);

/* Copies the options that have `role`, and marks them as set. `from` may be `options`. */
void sv_options_adopt(sv_options *options, const sv_options *from, uint32_t role);

/* Copies those that `from` has been given a value for, other than auto. */
void sv_options_override(sv_options *options, const sv_options *from, uint32_t role);

/* Fails, naming the first, if an option with `role` is set on both sides and differs. */
sv_status sv_options_compare(const sv_options *ours, const sv_options *theirs, uint32_t role,
                             const char *whose, sv_error *error);

/* Fails on every rank if any two differ in a stored option. */
sv_status sv_options_agree(const sv_options *options, sv_comm *comm, sv_error *error);

/*
 * The stored options that are set, as lines of "name=value". A reader skips a line that it does not
 * understand, unless the line starts with "!" or bears on what the model answers.
 */
sv_status sv_options_write(const sv_options *options, sv_buffer *text, sv_error *error);
sv_status sv_options_read(sv_options *options, const char *text, size_t length, sv_error *error);

static inline bool sv_options_have_subwords(const sv_options *options)
{
    return options->max_ngram > 0 && options->max_ngram >= options->min_ngram &&
           options->buckets > 0;
}

#endif
