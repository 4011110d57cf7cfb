/*
 * libsubvec: learn word vectors from text, and serve them.
 *
 * Text goes into an sv_corpus. An sv_trainer replays it and yields an sv_model, which answers
 * queries and can be saved and opened. An sv_vocab lists words, and sv_options configures them all.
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
 * Structs    A struct that starts with `size` can grow. Zero it, and set `size` to its sizeof. A
 *            call that fills one lowers `size` to what it knows of.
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
typedef struct sv_transaction sv_transaction;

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
    uint64_t size;
    sv_status status;
    char message[500]; /* one line, terminated */
} sv_error;

/* A static description of a status, for callers that passed no sv_error. */
SV_API const char *sv_status_text(sv_status status);

/* ---- Options --------------------------------------------------------------------------------- */

enum {
    SV_OPTION_INTEGER = 1,
    SV_OPTION_REAL = 2,
    SV_OPTION_CHOICE = 3,
    SV_OPTION_SWITCH = 4, /* "true" or "false" */
    SV_OPTION_BYTES = 5,  /* a number, alone or followed by kB, MB or GB */
    SV_OPTION_TEXT = 6,
};

/* The work that an option bears on. */
enum {
    SV_SCOPE_CORPUS = 1,
    SV_SCOPE_TRAIN = 2,
    SV_SCOPE_SAVE = 4,
    SV_SCOPE_OPEN = 8,
    SV_SCOPE_EVALUATE = 16,
    SV_SCOPE_SHRINK = 32,
    SV_SCOPE_REFINE = 64,
    SV_SCOPE_CLASSIFY = 128,
    SV_SCOPE_EMBED = 256,
    SV_SCOPE_INDEX = 512,
};

/* The strings are static. */
typedef struct sv_option_info {
    uint64_t size;
    const char *name;
    const char *help;
    const char *default_value; /* where this is "auto", so may the value be */
    const char *choices;       /* separated by '|', or NULL */
    double minimum;
    double maximum;
    uint32_t scopes; /* SV_SCOPE_... bits */
    int32_t type;    /* SV_OPTION_... */
} sv_option_info;

/* Lists the options, with indices from 0 to sv_option_count() - 1. */
SV_API size_t sv_option_count(void);
SV_API sv_status sv_option_describe(size_t index, sv_option_info *info, sv_error *error);

SV_API sv_status sv_options_create(sv_options **options, sv_error *error);
SV_API void sv_options_destroy(sv_options *options);

/* Values are spelt as on a command line, in any locale. One out of range is refused. */
SV_API sv_status sv_options_set(sv_options *options, const char *name, const char *value,
                                sv_error *error);

/*
 * Writes a C string that sv_options_set would accept, but for an imported model's record of its
 * training, which may be out of range. 64 bytes hold any value.
 */
SV_API sv_status sv_options_get(const sv_options *options, const char *name, char *value,
                                size_t capacity, sv_error *error);

/* The threads that the option asks for, or else the processors that this process may use. */
SV_API uint32_t sv_options_threads(const sv_options *options);

/*
 * For training on from a model: wherever `options` has not been set, takes the shape of the model
 * and its treatment of text from `parent`, which sv_model_options gives.
 */
SV_API sv_status sv_options_inherit(sv_options *options, const sv_options *parent, sv_error *error);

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
 * Each of these reads one source to its end, once, and appends it. Raw text may be compressed or in
 * an archive, and a path may be a folder. White space separates its words, and a line is a
 * sentence, of any length. Records (JSON, CSV, TSV, WikiExtractor's and CoNLL-U) are recognised at
 * the start of each source, and only their text is taken: see the options field and inputFormat.
 * Ready-made tokens are normalised but never split. If a source fails part of the way through, the
 * corpus refuses further use, so that nothing is trained on half a text.
 */
SV_API sv_status sv_corpus_add_file(sv_corpus *corpus, const char *path, sv_error *error);
SV_API sv_status sv_corpus_add_memory(sv_corpus *corpus, const char *text, size_t length,
                                      sv_error *error);
SV_API sv_status sv_corpus_add_stream(sv_corpus *corpus, sv_read_fn read, void *user,
                                      sv_error *error);
SV_API sv_status sv_corpus_add_sentences(sv_corpus *corpus, sv_sentence_fn next, void *user,
                                         sv_error *error);

/*
 * Lists phrases to be joined wherever they occur, longest first, before any are learnt. A phrase
 * has up to 32 words between spaces or underscores, and is normalised as the text is. A file has
 * one on each line, up to any tab. Every rank of a cluster must list the same.
 */
SV_API sv_status sv_corpus_add_phrases(sv_corpus *corpus, const char *text, const size_t *offsets,
                                       size_t count, sv_error *error);
SV_API sv_status sv_corpus_add_phrase_file(sv_corpus *corpus, const char *path, sv_error *error);

/*
 * Ends the text, joins its phrases and adds up a cluster's counts. A corpus that has neither can do
 * without this call. It takes the phrases of `parent`, which may be NULL, and learns further
 * passes.
 */
SV_API sv_status sv_corpus_finish(sv_corpus *corpus, const sv_vocab *parent, sv_error *error);

typedef struct sv_corpus_info {
    uint64_t size;
    uint64_t tokens;
    uint64_t sentences; /* not counting empty ones */
    uint64_t distinct_words;
    uint64_t phrases;
    uint64_t forgotten_tokens; /* uses of rare words dropped to stay within vocabMemory */
    uint64_t spilled_bytes;    /* the size of the temporary file */
    uint64_t invalid_tokens;   /* not UTF-8, and kept byte for byte */
    uint64_t first_invalid_line;
    const char *first_invalid_source; /* belongs to the corpus */
    uint64_t overlong_tokens;         /* of more than 1 MiB, and skipped */
    uint64_t first_overlong_line;
    const char *first_overlong_source;
    uint64_t unlabelled_lines; /* which a classifier's corpus skips; not counting empty ones */
    uint64_t first_unlabelled_line;
    const char *first_unlabelled_source;
} sv_corpus_info;

SV_API sv_status sv_corpus_describe(const sv_corpus *corpus, sv_corpus_info *info, sv_error *error);

/*
 * Sends outgoing[r] to each other rank r, and fills incoming[r] from it. Every rank makes the call,
 * and both sides know each size, which may be 0. Returns non-zero to fail.
 */
typedef int32_t (*sv_exchange_fn)(void *user, const void *const *outgoing,
                                  const size_t *outgoing_sizes, void *const *incoming,
                                  const size_t *incoming_sizes);

typedef struct sv_cluster {
    uint64_t size;
    uint32_t rank; /* from 0 */
    uint32_t ranks;
    sv_exchange_fn exchange;
    void *user;
} sv_cluster;

/*
 * Makes an empty corpus one rank's share of a larger text, and keeps the callback. Every rank names
 * the same paths to sv_corpus_add_file, and reads its part; other sources are the rank's own.
 *
 * All ranks must call this, sv_corpus_finish and the trainer's create, run, save and restore in the
 * same order. All end with the same model. If one is cancelled, all are. After any other failure
 * the host must end the job, because the other ranks are waiting for this one.
 */
SV_API sv_status sv_corpus_share(sv_corpus *corpus, const sv_cluster *cluster, sv_error *error);

/* ---- Vocabulary ------------------------------------------------------------------------------ */

#define SV_NO_WORD UINT32_MAX

/*
 * The words of a corpus that reach minCount, at most maxVocab of them. Ids run from 0 by falling
 * count, with ties in byte order.
 */
SV_API sv_status sv_vocab_create(const sv_corpus *corpus, const sv_options *options,
                                 sv_vocab **vocab, sv_error *error);

/* The caller's own distinct words, normalised, in the given order. `counts` may be NULL. */
SV_API sv_status sv_vocab_create_from_words(const char *text, const size_t *offsets,
                                            const uint64_t *counts, size_t count,
                                            const sv_options *options, sv_vocab **vocab,
                                            sv_error *error);
SV_API void sv_vocab_destroy(sv_vocab *vocab);

SV_API uint32_t sv_vocab_size(const sv_vocab *vocab);

/* Gives the id of a word, which is treated as the corpus was, or SV_NO_WORD. */
SV_API sv_status sv_vocab_find(const sv_vocab *vocab, const char *word, size_t length, uint32_t *id,
                               sv_error *error);

/* Points into the vocabulary at a word's bytes, which are not terminated. */
SV_API sv_status sv_vocab_word(const sv_vocab *vocab, uint32_t id, const char **word,
                               size_t *length, sv_error *error);

/* Gives 0 where the model has no counts. */
SV_API sv_status sv_vocab_count(const sv_vocab *vocab, uint32_t id, uint64_t *count,
                                sv_error *error);

/*
 * Points into the vocabulary at all its words, as a packed list whose offsets have 64 bits, and at
 * their counts. `*counts` is NULL where the model has none.
 */
SV_API sv_status sv_vocab_view(const sv_vocab *vocab, const char **text, const uint64_t **offsets,
                               const uint64_t **counts, sv_error *error);

/* ---- Training -------------------------------------------------------------------------------- */

typedef struct sv_progress {
    uint64_t size;
    double fraction;         /* of the whole job, from 0 to 1 */
    double words_per_second; /* over all threads and ranks, before subsampling */
    double loss;             /* the mean for each prediction of this epoch */
    double seconds_left;
    double learning_rate;
    uint64_t bytes_sent; /* by this rank to others, in training */
} sv_progress;

/*
 * Called about ten times a second, and at the end of each epoch. Returns non-zero to cancel.
 *
 * Deterministic runs, and those of a cluster, stop only when every row is next due to be merged,
 * which is at least once an epoch. SV_CANCEL_SOON has a cluster that is not deterministic merge
 * every row at once instead. Going on from there gives other bits than an unbroken run would.
 */
enum {
    SV_CANCEL_SOON = 0x534F4F4E /* No flag or status is this by chance. */
};
typedef int32_t (*sv_progress_fn)(void *user, const sv_progress *progress);

/*
 * Prepares a run over `corpus`, which must outlive the trainer and gain no text meanwhile. With a
 * NULL `vocab` the words are those of sv_vocab_create. Otherwise the model has exactly the given
 * words, in their order, and the rest of the text is skipped.
 */
SV_API sv_status sv_trainer_create(const sv_corpus *corpus, const sv_vocab *vocab,
                                   const sv_options *options, sv_trainer **trainer,
                                   sv_error *error);

/*
 * Prepares to train on from a copy of any model, whose options are inherited as by
 * sv_options_inherit. The corpus's new words join its own. Ids follow the merged counts, but stay
 * as they were with the option keepIds, or if the model has no counts.
 */
SV_API sv_status sv_trainer_create_from(const sv_corpus *corpus, const sv_model *parent,
                                        const sv_options *options, sv_trainer **trainer,
                                        sv_error *error);
SV_API void sv_trainer_destroy(sv_trainer *trainer);

/*
 * Trains to the last epoch. `progress` may be NULL. After SV_ERROR_CANCELLED, another call goes on
 * from the same place. On one thread, or with the option deterministic, a run can be repeated bit
 * for bit, however it is interrupted.
 */
SV_API sv_status sv_trainer_run(sv_trainer *trainer, sv_progress_fn progress, void *user,
                                sv_error *error);

/* Trains to the end of the present epoch, if any is left. */
SV_API sv_status sv_trainer_run_epoch(sv_trainer *trainer, sv_progress_fn progress, void *user,
                                      sv_error *error);
SV_API uint32_t sv_trainer_epochs_left(const sv_trainer *trainer);

/* Gives a copy of the model that sv_trainer_finish would give now. */
SV_API sv_status sv_trainer_snapshot(const sv_trainer *trainer, sv_model **model, sv_error *error);

/*
 * Hands over the model as trained so far, without copying it. The trainer is then spent. A failure
 * leaves the trainer as it was, so the call can be tried again.
 */
SV_API sv_status sv_trainer_finish(sv_trainer *trainer, sv_model **model, sv_error *error);

/* Checks, before the run, that its model could be saved: the path, and each word in the format. */
SV_API sv_status sv_trainer_check_save(const sv_trainer *trainer, const char *path,
                                       const sv_options *options, sv_error *error);

/* Writes a checkpoint, whole or not at all. In a cluster, rank 0 writes it. */
SV_API sv_status sv_trainer_save(const sv_trainer *trainer, const char *path, sv_error *error);

/*
 * Goes on from a checkpoint. One of another corpus or other options is refused. Where lr or
 * negPower is auto, the run keeps the value that it began with.
 */
SV_API sv_status sv_trainer_restore(sv_trainer *trainer, const char *path, sv_error *error);

/* ---- Files ----------------------------------------------------------------------------------- */

/*
 * These open .sv, fastText's .bin and .ftz, word2vec's text and binary, and GloVe's text, going by
 * content, compressed or not. They read and verify the whole input, and the model then stands
 * alone. With the option map, a .sv or .bin file is used where it lies and verified as it is
 * touched; it may then be replaced or removed, but nobody may write into it.
 */
SV_API sv_status sv_model_open(const char *path, const sv_options *options, sv_model **model,
                               sv_error *error);
SV_API sv_status sv_model_open_memory(const void *bytes, size_t length, const sv_options *options,
                                      sv_model **model, sv_error *error);
SV_API sv_status sv_model_open_stream(sv_read_fn read, void *user, const sv_options *options,
                                      sv_model **model, sv_error *error);
SV_API void sv_model_destroy(sv_model *model);

/*
 * Fails with SV_ERROR_DATA if the model is mapped and its file has been written into, as cp does.
 * Answers that were worked out before a call that succeeds are all the original model's. It cannot
 * prevent the SIGBUS that reading a truncated mapping raises.
 */
SV_API sv_status sv_model_check_mapping(const sv_model *model, sv_error *error);

/*
 * Writes the format that the option or else the extension names, in any case, and compresses it if
 * the path ends in .gz, .bz2, .xz or .zst. The file appears whole or not at all. A symbolic link is
 * followed, and /dev/stdout or /dev/fd/N is that descriptor itself, which is written as it stands.
 */
SV_API sv_status sv_model_save(const sv_model *model, const char *path, const sv_options *options,
                               sv_error *error);

/* Checks, before any training, that a model trained with `options` could be saved at `path`. */
SV_API sv_status sv_options_check_save(const sv_options *options, const char *path,
                                       sv_error *error);

/* The length of a path without the extensions that name its format and its compression. */
SV_API size_t sv_path_stem_length(const char *path);

/*
 * Fails with SV_ERROR_ARGUMENT if writing `output` would change the file `input`, or would change
 * what is read from the folder `input`, by whatever names and links.
 */
SV_API sv_status sv_path_check_apart(const char *output, const char *input, sv_error *error);

/*
 * A transaction saves files that belong together. Each _add call writes a whole file as
 * sv_model_save does, but out of sight, and leaves the transaction as it was if it fails. _commit
 * then renames them all into place, one straight after another, and empties the transaction.
 * _destroy discards any that were not committed.
 */
SV_API sv_status sv_transaction_create(sv_transaction **transaction, sv_error *error);
SV_API sv_status sv_transaction_add_model(sv_transaction *transaction, const char *path,
                                          const sv_model *model, const sv_options *options,
                                          sv_error *error);
SV_API sv_status sv_transaction_add_bytes(sv_transaction *transaction, const char *path,
                                          const void *bytes, size_t length, sv_error *error);
SV_API sv_status sv_transaction_commit(sv_transaction *transaction, sv_error *error);
SV_API void sv_transaction_destroy(sv_transaction *transaction);

/*
 * Writes each number as "%.*g" does in the C locale, each followed by a space, unterminated. It
 * needs room for 16 bytes a number and 32 more.
 */
SV_API sv_status sv_vector_format(const float *vector, size_t dim, uint32_t digits, char *text,
                                  size_t capacity, size_t *length, sv_error *error);

/* ---- Models ---------------------------------------------------------------------------------- */

/*
 * Makes a model from the caller's own vectors, count * dim floats, which it copies. Each has a key,
 * which serves as its word. Keys are taken byte for byte, and must be distinct and not empty. The
 * options are those of sv_model_open.
 */
SV_API sv_status sv_model_create_from_vectors(const char *text, const size_t *offsets,
                                              const float *vectors, size_t count, uint32_t dim,
                                              const sv_options *options, sv_model **model,
                                              sv_error *error);

SV_API uint32_t sv_model_dim(const sv_model *model);

/* These belong to the model. The labels are a classifier's, and NULL where there are none. */
SV_API const sv_vocab *sv_model_vocab(const sv_model *model);
SV_API const sv_vocab *sv_model_labels(const sv_model *model);
SV_API const sv_options *sv_model_options(const sv_model *model);

typedef struct sv_model_info {
    uint64_t size;
    const char *format;  /* that it was read from, as the option spells it; "" if made here */
    const char *storage; /* of its rows, as the option spells it */
    uint64_t tokens;     /* in the text that it was trained on */
    uint64_t stored_buckets;
    uint64_t phrases;
    uint64_t dropped_rows; /* whose word was blank, or had already been given */
    uint32_t has_output;
    uint32_t is_mapped;
    uint64_t index_cells; /* 0 if it has no index */
} sv_model_info;

SV_API sv_status sv_model_describe(const sv_model *model, sv_model_info *info, sv_error *error);

typedef int32_t sv_matrix;
enum {
    SV_MATRIX_WORDS = 0,   /* the words' vectors, composed with their n-grams */
    SV_MATRIX_INPUT = 1,   /* the words' own input rows, without their n-grams */
    SV_MATRIX_OUTPUT = 2,  /* the output vectors; under hs, those of the tree's nodes */
    SV_MATRIX_SUM = 3,     /* each word's vector plus its output vector */
    SV_MATRIX_BUCKETS = 4, /* the n-grams' rows, by bucket */
    SV_MATRIX_LABELS = 5,  /* a classifier's output rows, by label; under hs, by node of the tree */
};

/*
 * Writes count * dim floats: the rows from `first` on. In a refined model the input rows and the
 * buckets are refined too, so that they still compose the words' vectors. The output rows are not.
 */
SV_API sv_status sv_model_rows(const sv_model *model, sv_matrix matrix, uint32_t first,
                               uint32_t count, float *rows, size_t capacity, sv_error *error);

/*
 * Points into the model at its words' vectors, which are `stride` floats apart. A mapped model
 * verifies them all first. One that does not store them as floats is SV_ERROR_UNSUPPORTED.
 */
SV_API sv_status sv_model_view_vectors(const sv_model *model, const float **vectors, size_t *stride,
                                       sv_error *error);

/* The bucket of an n-gram, such as "<wh". A model with no buckets is SV_ERROR_UNSUPPORTED. */
SV_API sv_status sv_model_ngram_bucket(const sv_model *model, const char *ngram, size_t length,
                                       uint32_t *bucket, sv_error *error);

/* The arguments last until it returns. It returns non-zero to fail. */
typedef int32_t (*sv_ngram_fn)(void *user, const char *ngram, size_t length, uint32_t bucket,
                               const float *vector);

/* Visits the character n-grams of any word, in fastText's order. */
SV_API sv_status sv_model_visit_ngrams(const sv_model *model, const char *word, size_t length,
                                       sv_ngram_fn visit, void *user, sv_error *error);

/*
 * Makes a model whose vectors are refined, as training does by default. One that is refined already
 * is copied as it is. With the option refine set to none, gives the plain vectors back instead, if
 * the model has kept them. A classifier is SV_ERROR_UNSUPPORTED.
 */
SV_API sv_status sv_model_refine(const sv_model *model, const sv_options *options,
                                 sv_model **refined, sv_error *error);

typedef struct sv_shrink_info {
    uint64_t size;
    uint64_t bytes;     /* of the model as a .sv file */
    double mean_cosine; /* between each original word's vector and what the new model gives */
} sv_shrink_info;

/*
 * Makes a smaller model, which cannot predict words. A classifier still classifies, unless option
 * pca, keepWords, keepNgrams or size is set. `progress` and `info` may be NULL.
 */
SV_API sv_status sv_model_shrink(const sv_model *model, const sv_options *options,
                                 sv_progress_fn progress, void *user, sv_model **shrunk,
                                 sv_shrink_info *info, sv_error *error);

/* ---- Queries --------------------------------------------------------------------------------- */

/* Each query treats its text as the model's corpus was treated. */

typedef int32_t sv_origin;
enum {
    SV_ORIGIN_KNOWN = 0,
    SV_ORIGIN_COMPOSED = 1, /* from n-grams that training saw, words spelt alike, or its parts */
    SV_ORIGIN_NOTHING = 2,  /* The vector is what fastText would give: zero, or noise. */
};

/* These write `dim` floats for each word. `origin` and `origins` may be NULL. */
SV_API sv_status sv_model_word_vector(const sv_model *model, const char *word, size_t length,
                                      float *vector, size_t capacity, sv_origin *origin,
                                      sv_error *error);
SV_API sv_status sv_model_word_vectors(const sv_model *model, const char *text,
                                       const size_t *offsets, size_t count, float *vectors,
                                       size_t capacity, sv_origin *origins, sv_error *error);

/*
 * A sentence's vector is the mean of its words' unit vectors, leaving out those that are zero. The
 * option sentence says whether words with nothing to go on are left out too, and whether words are
 * weighted. A word of the model that holds spaces counts as one where tabs or the sentence's ends
 * bound it.
 *
 * A classifier's is fastText's: the plain mean of the rows of its words, character n-grams and word
 * n-grams. The word </s> is among them if the sentence ends with a line feed, as in training.
 */
SV_API sv_status sv_model_sentence_vector(const sv_model *model, const char *sentence,
                                          size_t length, float *vector, size_t capacity,
                                          sv_error *error);
SV_API sv_status sv_model_sentence_vectors(const sv_model *model, const char *text,
                                           const size_t *offsets, size_t count, float *vectors,
                                           size_t capacity, sv_error *error);

/* The cosine between two words. One with nothing to go on is SV_ERROR_NOT_FOUND. */
SV_API sv_status sv_model_similarity(const sv_model *model, const char *a, size_t a_length,
                                     const char *b, size_t b_length, float *cosine,
                                     sv_error *error);

/*
 * Takes 2 * count words, pair by pair. A pair has the worse origin of its two, and a cosine of 0 if
 * that is SV_ORIGIN_NOTHING. `origins` may be NULL.
 */
SV_API sv_status sv_model_similarities(const sv_model *model, const char *text,
                                       const size_t *offsets, size_t count, float *cosines,
                                       size_t capacity, sv_origin *origins, sv_error *error);

enum {
    SV_ANALOGY_ADD = 0, /* 3CosAdd */
    SV_ANALOGY_MUL = 1, /* 3CosMul */
};

typedef struct sv_search {
    uint64_t size;
    uint32_t k;               /* the matches wanted for each query */
    uint32_t limit;           /* search only the first ids, the most frequent; 0 for all */
    uint32_t threads;         /* 0 is the same as 1, and starts none */
    int32_t analogy;          /* SV_ANALOGY_... */
    const uint32_t *excluded; /* ids that must not match */
    size_t excluded_count;
    uint32_t approximate; /* non-zero to use the model's index, which it must then have */
    float recall;         /* the share of the true matches that that should find; 0 for 0.98 */
} sv_search;

typedef struct sv_match {
    uint32_t id;
    float score;
} sv_match;

/*
 * Each search writes k matches a query, best first, never the query's own words. A place that
 * cannot be filled has the id SV_NO_WORD, as have all those of a query with nothing to go on,
 * except that sv_model_neighbours then fails with SV_ERROR_NOT_FOUND.
 *
 * A search is exact unless it asks to be approximate. Even then its scores are exact, and so are
 * the answers to 3CosMul, to sv_model_predict, and at a recall of 1. A model's first exact search
 * takes longer, and leaves it larger by about a byte for each number in its words' vectors.
 */
SV_API sv_status sv_model_neighbours(const sv_model *model, const char *word, size_t length,
                                     const sv_search *search, sv_match *matches, size_t capacity,
                                     sv_error *error);
SV_API sv_status sv_model_search_words(const sv_model *model, const char *text,
                                       const size_t *offsets, size_t count, const sv_search *search,
                                       sv_match *matches, size_t capacity, sv_error *error);

/* Takes count * dim floats. */
SV_API sv_status sv_model_search_vectors(const sv_model *model, const float *vectors, size_t count,
                                         const sv_search *search, sv_match *matches,
                                         size_t capacity, sv_error *error);

/* Takes 3 * count words, each three meaning "a is to b as c is to what?" */
SV_API sv_status sv_model_search_analogies(const sv_model *model, const char *text,
                                           const size_t *offsets, size_t count,
                                           const sv_search *search, sv_match *matches,
                                           size_t capacity, sv_error *error);

/*
 * Sums of words. Sum i has the words from starts[i] up to starts[i + 1] of one packed list. It is
 * the sum of their unit vectors, each times its weight, as in gensim's most_similar.
 */
typedef struct sv_sums {
    uint64_t size;
    size_t count;
    const size_t *starts; /* count + 1 */
    const char *text;
    const size_t *offsets;
    const float *weights; /* one for each word; NULL for weights of 1 */
    const float *vectors; /* one to be added to each sum as it stands; or NULL */
} sv_sums;

/* A sum has no matches if it is zero, or if there is nothing to go on for one of its words. */
SV_API sv_status sv_model_search_sums(const sv_model *model, const sv_sums *sums,
                                      const sv_search *search, sv_match *matches, size_t capacity,
                                      sv_error *error);

/*
 * Gives the index in the list of the word that is furthest from the mean of their unit vectors. A
 * word with nothing to go on is SV_ERROR_NOT_FOUND.
 */
SV_API sv_status sv_model_odd_one_out(const sv_model *model, const char *text,
                                      const size_t *offsets, size_t count, size_t *odd,
                                      sv_error *error);

/*
 * Takes `count` contexts, each a run of words, and writes the k most probable words for each, with
 * their probabilities among all words. Here a context's own words can match.
 */
SV_API sv_status sv_model_predict(const sv_model *model, const char *text, const size_t *offsets,
                                  size_t count, const sv_search *search, sv_match *matches,
                                  size_t capacity, sv_error *error);

/* Writes x and y for each word: its unit vector along the first two principal axes of them all. */
SV_API sv_status sv_model_project(const sv_model *model, const char *text, const size_t *offsets,
                                  size_t count, float *points, size_t capacity, sv_error *error);

enum {
    SV_SCORE_SIMILARITY = 0, /* of a file of word pairs */
    SV_SCORE_SECTION = 1,    /* of a section of a file of analogies */
    SV_SCORE_ANALOGIES = 2,  /* of all its sections */
};

typedef struct sv_score {
    uint64_t size;
    int32_t kind;     /* SV_SCORE_... */
    const char *name; /* of the section */
    size_t name_length;
    uint64_t questions;
    uint64_t answered; /* those whose words the model has */
    uint64_t correct;  /* among analogies */
    double spearman;   /* These two are 0 where nothing varies. */
    double pearson;
} sv_score;

/* The score lasts until it returns. It returns non-zero to fail. */
typedef int32_t (*sv_score_fn)(void *user, const sv_score *score);

/*
 * Scores the model on a file of word pairs or of analogies, going by content. If no question can be
 * answered, that is SV_ERROR_NOT_FOUND.
 */
SV_API sv_status sv_model_evaluate(const sv_model *model, const char *path,
                                   const sv_options *options, sv_score_fn report, void *user,
                                   sv_error *error);

/* ---- Documents and indexes ------------------------------------------------------------------- */

/* Either files, whose lines or records are the documents, or else a packed list of texts. */
typedef struct sv_documents {
    uint64_t size;
    size_t count;             /* of the paths, or of the texts */
    const char *const *paths; /* each is read as a corpus's is; or NULL */
    const char *texts;
    const size_t *text_offsets;
    const char *keys; /* a packed list with one for each text; or NULL for both */
    const size_t *key_offsets;
} sv_documents;

/*
 * Makes a model in which each document is a word, whose vector is the sentence vector that `model`
 * gives it. Its key is the one given, or the field that option keyField names, or else its number
 * from 1. Keys must be distinct. Option sentence chooses another formula than the model's own.
 * `progress` may be NULL; for files, its fraction stays at 0.
 */
SV_API sv_status sv_model_embed(const sv_model *model, const sv_documents *documents,
                                const sv_options *options, sv_progress_fn progress, void *user,
                                sv_model **embedded, sv_error *error);

/*
 * Searches `model` for the sentence vectors that `word_model` gives the texts. If `model` came from
 * sv_model_embed, a word model whose vectors are not nearly those of the one that made it is
 * SV_ERROR_DATA.
 */
SV_API sv_status sv_model_search_texts(const sv_model *model, const sv_model *word_model,
                                       const char *text, const size_t *offsets, size_t count,
                                       const sv_search *search, sv_match *matches, size_t capacity,
                                       sv_error *error);

/*
 * Gives the model an index, for approximate searches. A .sv file keeps it; a refined or shrunk copy
 * does not. A failure leaves the model as it was. `progress` may be NULL.
 */
SV_API sv_status sv_model_build_index(sv_model *model, const sv_options *options,
                                      sv_progress_fn progress, void *user, sv_error *error);

typedef struct sv_pairing {
    uint64_t size;
    float above;      /* the least cosine, which must be above 0 */
    float recall;     /* the share of the pairs to be found; 0 for 0.998; 1 compares every pair */
    uint32_t limit;   /* take only the first ids; 0 for all */
    uint32_t threads; /* 0 is the same as 1, and starts none */
} sv_pairing;

typedef struct sv_pair {
    uint32_t first; /* the lower id */
    uint32_t second;
    float cosine;
} sv_pair;

/* The pairs last until it returns. It returns non-zero to fail. */
typedef int32_t (*sv_pairs_fn)(void *user, const sv_pair *pairs, size_t count);

/*
 * Reports the pairs of words that are nearly alike, in the order of their ids. It uses the model's
 * index, or makes one for this call. `progress` may be NULL, and is given `user` too.
 */
SV_API sv_status sv_model_find_pairs(const sv_model *model, const sv_pairing *pairing,
                                     sv_pairs_fn report, sv_progress_fn progress, void *user,
                                     sv_error *error);

/* ---- Classifiers ----------------------------------------------------------------------------- */

/*
 * A classifier is trained as any model is, with the option model set to supervised for both its
 * corpus and its trainer. A match's id is then one of sv_model_labels. Its score is fastText's
 * probability, which is 0.00001 too high, and so can pass 1.
 */

typedef struct sv_labelling {
    uint64_t size;
    uint32_t k;       /* the most labels wanted for each text */
    uint32_t threads; /* 0 is the same as 1, and starts none */
    float threshold;  /* the least probability that a label needs */
} sv_labelling;

/*
 * Writes k matches for each text, best first. A place that cannot be filled has the id SV_NO_WORD.
 * Each text is taken as one whole line, and any labels in it are ignored.
 */
SV_API sv_status sv_model_classify(const sv_model *model, const char *text, const size_t *offsets,
                                   size_t count, const sv_labelling *labelling, sv_match *matches,
                                   size_t capacity, sv_error *error);

/* Some records of a file, in order. Each array of offsets has count + 1, as a packed list's does.
 */
typedef struct sv_verdicts {
    uint64_t size;
    size_t count;
    const char *records; /* as they stood, in UTF-8; each ends with a line end */
    const size_t *record_offsets;
    const sv_match *matches; /* up to k for each, best first */
    const size_t *match_offsets;
    const uint32_t *labels; /* those of the model's that each record itself has */
    const size_t *label_offsets;
    const char *header; /* of a table, along with its first records; otherwise empty */
    size_t header_length;
} sv_verdicts;

/* The verdicts last until it returns. It returns non-zero to fail. */
typedef int32_t (*sv_verdicts_fn)(void *user, const sv_verdicts *verdicts);

/*
 * These classify each line or record of a source, which is read as a corpus's is, in bounded
 * memory. A path that is a pipe is answered as its lines arrive. The options say how to read it.
 */
SV_API sv_status sv_model_classify_file(const sv_model *model, const char *path,
                                        const sv_options *options, const sv_labelling *labelling,
                                        sv_verdicts_fn report, void *user, sv_error *error);
SV_API sv_status sv_model_classify_stream(const sv_model *model, sv_read_fn read, void *reader,
                                          const sv_options *options, const sv_labelling *labelling,
                                          sv_verdicts_fn report, void *user, sv_error *error);

typedef struct sv_label_tally {
    uint64_t wanted;    /* times that a record had the label */
    uint64_t predicted; /* times that the model gave it */
    uint64_t correct;   /* times that both held */
} sv_label_tally;

/*
 * Classifies the records of a file that have any of the model's labels. Gives how many there were,
 * and a tally for each label. If there were none, that is SV_ERROR_NOT_FOUND.
 */
SV_API sv_status sv_model_test(const sv_model *model, const char *path, const sv_options *options,
                               const sv_labelling *labelling, uint64_t *records,
                               sv_label_tally *tallies, size_t capacity, sv_error *error);

/*
 * As fastText's quantize: prunes a classifier to option cutoff, trains it again on `corpus` unless
 * that is NULL, and stores its rows as pq. The result can be saved as an .ftz.
 */
SV_API sv_status sv_model_quantize(const sv_model *model, const sv_corpus *corpus,
                                   const sv_options *options, sv_progress_fn progress, void *user,
                                   sv_model **quantized, sv_error *error);

/*
 * Trains classifiers on `corpus` for option autotune-duration, and gives the one that does best on
 * the file at `validation`, and its score. Options that have been set stay fixed, and the model's
 * own say what was chosen. `parent`, `progress` and `score` may be NULL.
 */
SV_API sv_status sv_corpus_autotune(const sv_corpus *corpus, const sv_model *parent,
                                    const char *validation, const sv_options *options,
                                    sv_progress_fn progress, void *user, sv_model **model,
                                    double *score, sv_error *error);

#ifdef __cplusplus
}
#endif

#endif
