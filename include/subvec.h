/*
 * libsubvec: learn word vectors from text, and serve them.
 *
 * Text goes into an sv_corpus. An sv_trainer replays it and yields an sv_model, which answers
 * queries. An sv_vocab lists the words of either, and sv_options configures them all.
 *
 * These rules hold for every call.
 *
 * Errors     A call that can fail returns an sv_status. Its last argument is an sv_error, or NULL,
 *            which on failure receives a message naming the cause and the place. The library never
 *            prints, exits or aborts.
 * Ownership  A handle that a call returns through a pointer belongs to the caller, who frees it
 *            with its _destroy call. It is NULL after a failure, and _destroy accepts NULL. No call
 *            keeps a pointer that it was given, unless it says so.
 * Options    A call that takes sv_options copies what it needs. NULL means the defaults.
 * Strings    Words and text are a pointer and a length, and need no terminator. A list of n strings
 *            is packed: string i is the bytes from text[offsets[i]] up to text[offsets[i + 1]].
 *            Paths and the names and values of options are C strings.
 * Buffers    Results go into the caller's buffers. A capacity counts elements, and one that is too
 *            small is SV_ERROR_ARGUMENT.
 * Threads    Any number of threads may use one handle through const pointers. A call that takes a
 *            non-const handle needs it to itself. Callbacks run on the calling thread, and the
 *            library's own threads end before the call that started them returns.
 */
#ifndef SUBVEC_H
#define SUBVEC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define SV_API __attribute__((visibility("default")))
#else
#define SV_API
#endif

typedef struct sv_options sv_options;
typedef struct sv_corpus sv_corpus;
typedef struct sv_vocab sv_vocab;
typedef struct sv_trainer sv_trainer;
typedef struct sv_model sv_model;

/* The release of the library in use, as "major.minor.patch". */
SV_API const char *sv_version(void);

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef int32_t sv_status;
enum {
    SV_OK = 0,
    SV_ERROR_ARGUMENT = 1, /* a null pointer, a short buffer, an id out of range */
    SV_ERROR_OPTION = 2,   /* an unknown option, or a value or combination that cannot be */
    SV_ERROR_STATE = 3,    /* calls in the wrong order */
    SV_ERROR_MEMORY = 4,
    SV_ERROR_THREAD = 5,       /* the system would not start a thread */
    SV_ERROR_IO = 6,           /* the system would not open, read or write a file */
    SV_ERROR_CALLBACK = 7,     /* a callback reported a failure */
    SV_ERROR_CANCELLED = 8,    /* the progress callback asked to stop */
    SV_ERROR_DATA = 9,         /* input that is damaged, foreign or too scant to use */
    SV_ERROR_LIMIT = 10,       /* input past a stated limit */
    SV_ERROR_DIVERGED = 11,    /* training ruined the vectors: lower the learning rate */
    SV_ERROR_NOT_FOUND = 12,   /* the model has nothing to go on for a word */
    SV_ERROR_UNSUPPORTED = 13, /* this model, format or processor cannot do that */
};

/* Start one as `sv_error error = {.size = sizeof error};`. */
typedef struct sv_error {
    uint32_t size;
    sv_status status;
    char message[504]; /* one line, terminated */
} sv_error;

/* A static description of a status, for callers that passed no sv_error. */
SV_API const char *sv_status_text(sv_status status);

/* ---- Options --------------------------------------------------------------------------------- */

enum {
    SV_OPTION_INTEGER = 1,
    SV_OPTION_REAL = 2,
    SV_OPTION_CHOICE = 3,
    SV_OPTION_SWITCH = 4, /* "true" or "false" */
};

/* The work that an option bears on. */
enum {
    SV_SCOPE_CORPUS = 1,
    SV_SCOPE_TRAIN = 2,
    SV_SCOPE_SAVE = 4,
};

/* The strings are static. */
typedef struct sv_option_info {
    uint32_t size; /* set by the caller to sizeof (sv_option_info) */
    int32_t type;  /* SV_OPTION_... */
    const char *name;
    const char *help;
    const char *default_value; /* where this is "auto", so may the value be */
    const char *choices;       /* separated by '|'; NULL for a number */
    double minimum;
    double maximum;
    uint64_t scopes; /* SV_SCOPE_... bits */
} sv_option_info;

/* Lists the options, with indices from 0 to sv_option_count() - 1. */
SV_API size_t sv_option_count(void);
SV_API sv_status sv_option_describe(size_t index, sv_option_info *info, sv_error *error);

SV_API sv_status sv_options_create(sv_options **options, sv_error *error);
SV_API void sv_options_destroy(sv_options *options);

/* Values are spelt as on a command line, in any locale. One out of range is refused. */
SV_API sv_status sv_options_set(sv_options *options, const char *name, const char *value,
                                sv_error *error);

/* Writes a C string that sv_options_set would accept. 64 bytes hold any value. */
SV_API sv_status sv_options_get(const sv_options *options, const char *name, char *value,
                                size_t capacity, sv_error *error);

/* ---- Corpus ---------------------------------------------------------------------------------- */

/* Stores up to `capacity` bytes. Returns how many, 0 at the end, or a negative number to fail. */
typedef int64_t (*sv_read_fn)(void *user, void *buffer, size_t capacity);

/*
 * Points at the next sentence, as a packed list of `count` tokens that lasts until the next call.
 * Returns 1 with a sentence, 0 at the end, or a negative number to fail.
 */
typedef int32_t (*sv_sentence_fn)(void *user, const char **text, const size_t **offsets,
                                  size_t *count);

/*
 * A corpus holds text as word ids, so that one reading serves any number of runs. Ids past the
 * option corpusMemory go to a nameless temporary file.
 */
SV_API sv_status sv_corpus_create(const sv_options *options, sv_corpus **corpus, sv_error *error);
SV_API void sv_corpus_destroy(sv_corpus *corpus);

/*
 * Each of these reads one source to its end, once, and appends it. White space separates the words
 * of raw text, and a line is a sentence, of any length. If a source fails part of the way through,
 * the corpus refuses further use, so that nothing is trained on half a text.
 */
SV_API sv_status sv_corpus_add_file(sv_corpus *corpus, const char *path, sv_error *error);
SV_API sv_status sv_corpus_add_memory(sv_corpus *corpus, const char *text, size_t length,
                                      sv_error *error);
SV_API sv_status sv_corpus_add_text(sv_corpus *corpus, sv_read_fn read, void *user,
                                    sv_error *error);
SV_API sv_status sv_corpus_add_sentences(sv_corpus *corpus, sv_sentence_fn next, void *user,
                                         sv_error *error);

typedef struct sv_corpus_info {
    uint64_t size; /* set by the caller to sizeof (sv_corpus_info) */
    uint64_t tokens;
    uint64_t sentences; /* not counting empty ones */
    uint64_t distinct_words;
    uint64_t forgotten_tokens; /* uses of rare words dropped to stay within vocabMemory */
    uint64_t spilled_bytes;    /* the size of the temporary file */
} sv_corpus_info;

SV_API sv_status sv_corpus_describe(const sv_corpus *corpus, sv_corpus_info *info, sv_error *error);

/* ---- Vocabulary ------------------------------------------------------------------------------ */

#define SV_NO_WORD UINT32_MAX

/*
 * The words of a corpus that reach minCount, at most maxVocab of them. Ids run from 0 by falling
 * count, with ties in byte order.
 */
SV_API sv_status sv_vocab_create(const sv_corpus *corpus, const sv_options *options,
                                 sv_vocab **vocab, sv_error *error);

/* A vocabulary of the caller's own distinct words, in the given order. `counts` may be NULL. */
SV_API sv_status sv_vocab_create_from_words(const char *text, const size_t *offsets,
                                            const uint64_t *counts, size_t count,
                                            const sv_options *options, sv_vocab **vocab,
                                            sv_error *error);
SV_API void sv_vocab_destroy(sv_vocab *vocab);

SV_API uint32_t sv_vocab_size(const sv_vocab *vocab);

/* Gives a word's id, or SV_NO_WORD. */
SV_API sv_status sv_vocab_find(const sv_vocab *vocab, const char *word, size_t length, uint32_t *id,
                               sv_error *error);

/* Points into the vocabulary at a word's bytes, which are not terminated. */
SV_API sv_status sv_vocab_word(const sv_vocab *vocab, uint32_t id, const char **word,
                               size_t *length, sv_error *error);
SV_API sv_status sv_vocab_count(const sv_vocab *vocab, uint32_t id, uint64_t *count,
                                sv_error *error);

/* ---- Training -------------------------------------------------------------------------------- */

typedef struct sv_progress {
    uint64_t size;
    double fraction;         /* of the whole job, from 0 to 1 */
    double words_per_second; /* over all threads, before subsampling */
    double loss;             /* the mean for each prediction of this epoch, over all threads */
    double seconds_left;
    double learning_rate;
} sv_progress;

/* Called about ten times a second, and at the end of each epoch. Returns non-zero to cancel. */
typedef int32_t (*sv_progress_fn)(void *user, const sv_progress *progress);

/*
 * Prepares a run over `corpus`, which must outlive the trainer and gain no text meanwhile. With a
 * NULL `vocab` the words are those of sv_vocab_create. Otherwise the model has exactly the given
 * words, in their order, and the rest of the text is skipped.
 */
SV_API sv_status sv_trainer_create(const sv_corpus *corpus, const sv_vocab *vocab,
                                   const sv_options *options, sv_trainer **trainer,
                                   sv_error *error);
SV_API void sv_trainer_destroy(sv_trainer *trainer);

/*
 * Trains to the last epoch. `progress` may be NULL. After SV_ERROR_CANCELLED, another call goes on
 * from the same place. On one thread, the same seed and kernels give the same bits.
 */
SV_API sv_status sv_trainer_run(sv_trainer *trainer, sv_progress_fn progress, void *user,
                                sv_error *error);

/* Hands over the model as trained so far, without copying it. The trainer is then spent. */
SV_API sv_status sv_trainer_finish(sv_trainer *trainer, sv_model **model, sv_error *error);

/* ---- Models ---------------------------------------------------------------------------------- */

SV_API void sv_model_destroy(sv_model *model);

SV_API uint32_t sv_model_dim(const sv_model *model);

/* These two belong to the model. The options are those that it was trained with. */
SV_API const sv_vocab *sv_model_vocab(const sv_model *model);
SV_API const sv_options *sv_model_options(const sv_model *model);

/* Writes `dim` floats. A word outside the vocabulary is built from its n-grams, or else is zero. */
SV_API sv_status sv_model_word_vector(const sv_model *model, const char *word, size_t length,
                                      float *vector, size_t capacity, sv_error *error);

typedef int32_t sv_matrix;
enum {
    SV_MATRIX_WORDS = 0,  /* the words' vectors, composed with their n-grams */
    SV_MATRIX_INPUT = 1,  /* the words' own input rows, without their n-grams */
    SV_MATRIX_OUTPUT = 2, /* the output vectors */
};

/* Writes count * dim floats: the rows of the words with ids from `first`. */
SV_API sv_status sv_model_rows(const sv_model *model, sv_matrix matrix, uint32_t first,
                               uint32_t count, float *rows, size_t capacity, sv_error *error);

/* The arguments last until it returns. It returns non-zero to fail. */
typedef int32_t (*sv_ngram_fn)(void *user, const char *ngram, size_t length, uint32_t bucket,
                               const float *vector);

/* Visits the character n-grams of any word, in fastText's order. */
SV_API sv_status sv_model_visit_ngrams(const sv_model *model, const char *word, size_t length,
                                       sv_ngram_fn visit, void *user, sv_error *error);

typedef struct sv_match {
    uint32_t id;
    float score;
} sv_match;

/*
 * Writes the `k` other words nearest to `word` by cosine, best first. Places that the vocabulary
 * cannot fill have the id SV_NO_WORD.
 */
SV_API sv_status sv_model_neighbours(const sv_model *model, const char *word, size_t length,
                                     sv_match *matches, size_t k, sv_error *error);

/* ---- Files ----------------------------------------------------------------------------------- */

/* Writes word2vec text. The file appears whole or not at all. */
SV_API sv_status sv_model_save(const sv_model *model, const char *path, const sv_options *options,
                               sv_error *error);

/* Checks, before any training, that a model trained with `options` could be saved at `path`. */
SV_API sv_status sv_options_check_save(const sv_options *options, const char *path,
                                       sv_error *error);

#ifdef __cplusplus
}
#endif

#endif
