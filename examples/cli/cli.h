/* The subvec program: what its commands share. It uses nothing but subvec.h. */
#ifndef SUBVEC_CLI_H
#define SUBVEC_CLI_H

#include <subvec.h>

#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Passes a failure up from a function that has nothing of its own to release. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const sv_status tried = (call);                                                            \
        if (tried != SV_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

enum {
    SCOPE_FRESH_RUN = 1 << 10, /* the program's own, beside the library's */
    SCOPE_QUANTIZE = 1 << 11,
    SCOPE_FILTER = 1 << 12,
    SCOPE_KEYS = 1 << 13,
    SCOPE_SEARCH = 1 << 14,
    SCOPE_ANALOGY = 1 << 15,
    SCOPE_APPROXIMATE = 1 << 16,
    SCOPE_PAIRS = 1 << 17,
    MOST_DIM = 4096,
    NO_DEADLINE = -1,
};

/* One run of the program. Whatever a command leaves here is freed at the end. */
typedef struct session {
    const sv_cluster *cluster; /* NULL but in subvec-mpi */
    long seconds_to_stop;      /* from the launcher's SIGTERM to its SIGKILL, or NO_DEADLINE */
    const struct command *command;
    char **operands;
    int operand_count;

    const char **inputs;
    size_t input_count;
    const char *output;
    const char *from;
    const char *phrase_list;
    const char *validation;
    const char *checkpoint;
    double checkpoint_seconds;
    double verbose;
    double limit;
    double recall;
    double above;
    bool is_approximate;
    bool save_output;
    bool retrains;
    bool tabs;
    bool inverts;
    bool wants_help;

    sv_options *options;
    sv_corpus *corpus;
    sv_trainer *trainer;
    sv_model *model;
    sv_model *source; /* of `model`: what it was made from, or its documents' word model */
    sv_transaction *transaction;
    void *scratch[5];
    sv_error error;

    /* Those of the two models that lie in files. */
    struct {
        const sv_model *model;
        const char *path;
    } mapped[2];
    size_t mapped_count;
    FILE *results; /* in memory, until they are delivered */
    char *held_results;
    size_t held_length;
    bool results_on_terminal;
} session;

typedef struct command {
    const char *name;
    const char *usage;
    const char *summary;
    int least_operands;
    int most_operands;
    uint64_t scopes; /* of the flags that it takes */
    sv_status (*run)(session *session);
} command;

/* program.c */
int run_program(int argc, char **argv, const sv_cluster *cluster, long seconds_to_stop);

[[gnu::format(printf, 2, 3)]] void set_message(session *session, const char *format, ...);
#define fail(session, status, ...) (set_message((session), __VA_ARGS__), (status))

/* Prints on standard error, unless -verbose is 0. */
[[gnu::format(printf, 2, 3)]] void remark(const session *session, const char *format, ...);

/* Resizes one of the session's scratch arrays, and stores its address. */
sv_status reserve(session *session, size_t slot, size_t count, size_t size, void *array_address);

/* A path of - is standard input, or standard output. */
bool is_dash(const char *path);
const char *input_path(const char *path);
const char *output_path(const char *path);

/* Fails if writing `output` would change `input`, which need not exist. */
sv_status check_apart(session *session, const char *output, const char *input);

/* The same, but that giving an input's own name as the output is a deliberate update. */
sv_status check_apart_or_update(session *session, const char *output, const char *input);

sv_status open_model(session *session, const char *path, sv_model **model);

/* For commands in which -encoding describes other files. */
sv_status open_model_undecoded(session *session, const char *path, sv_model **model);

/* In any case, and before any extension of compression. */
bool has_extension(const char *path, const char *extension);

typedef struct option_value {
    char text[64];
} option_value;

option_value value_of(const sv_options *options, const char *name);
bool option_is(const sv_options *options, const char *name, const char *value);

/* flags.c */
sv_status parse_flags(session *session, int argc, char **argv);
sv_status parse_number(session *session, const char *name, const char *text, double least,
                       double *number);
void print_flags(const command *command);

/* progress.c */
typedef struct progress_bar {
    bool on_terminal;
    bool drawn;
    sv_progress last;
} progress_bar;

progress_bar progress_bar_make(const session *session);
int32_t progress_bar_draw(void *user, const sv_progress *progress);
void progress_bar_erase(progress_bar *bar);

/* pipe.c */
typedef struct span {
    const char *start;
    const char *end;
} span;

span trim(span text);

/* Takes the first word off trimmed text. */
span take_word(span *text);

typedef struct batch {
    const char *text;
    const size_t *offsets;
    size_t count;   /* of queries, each of one string or more */
    size_t earlier; /* the queries that came before these */
} batch;

typedef struct query_form {
    size_t words;        /* in a query; 0 for a whole line, with its line feed */
    bool finds_keys;     /* Words that together are one of the model's are taken as one. */
    bool ends_at_return; /* A lone CR ends a whole line too. In fastText's commands it does not. */
    const char *prompt;
    sv_status (*answer)(session *session, batch batch);
} query_form;

/* Answers whatever has arrived before it waits for more, so that it can serve as a coprocess. */
sv_status answer_input(session *session, query_form form);

int64_t read_standard_input(void *user, void *bytes, size_t capacity);

/* query.c */

sv_status open_served_model(session *session, const char *path, sv_model **model);

/* Opens the model that the first operand names, and answers standard input. */
sv_status serve(session *session, query_form form);

/* Reads K and the flags, and makes room for the matches of `count` queries. */
sv_status prepare_search(session *session, size_t count, sv_search *search, sv_match **matches);

/* Prints one query's matches, and then an empty line. */
sv_status print_ranking(session *session, const sv_match *matches, size_t k);

/* Says which of these strings the model has nothing to go on for. */
sv_status explain(session *session, batch batch, size_t first, size_t count);

/* results.c. Commands print to session->results, and end each line with end_line. */
sv_status open_results(session *session);
sv_status deliver_results(session *session);
void close_results(session *session);

void print_word(session *session, const char *word, size_t length);
sv_status print_entry(session *session, const sv_vocab *vocab, uint32_t id);
sv_status print_vector(session *session, const float *vector, uint32_t digits);
sv_status end_line(session *session);

/* Turns the signal that a truncated mapping raises into a message. */
void guard_mapping(void);
sv_status check_mapping(session *session);

/* outputs.c: what training writes. */
sv_status check_outputs(session *session);
sv_status check_outputs_hold_words(session *session);
sv_status save_outputs(session *session);
sv_status name_outputs(session *session);

/* After a failure to save, saves the run elsewhere, and adds the place to the message. */
sv_status rescue(session *session, sv_status status);

/* files.c: fails unless `output` names a .sv file, or is a dash. */
sv_status require_native_output(session *session, const char *output);

/* train.c: reads the inputs into session->corpus. */
sv_status read_corpus(session *session);

/* The commands. */
sv_status run_training(session *session);
sv_status run_predict(session *session);
sv_status run_filter(session *session);
sv_status run_test(session *session);
sv_status run_convert(session *session);
sv_status run_refine(session *session);
sv_status run_quantize(session *session);
sv_status run_info(session *session);
sv_status run_dump(session *session);
sv_status run_print_ngrams(session *session);
sv_status run_word_vectors(session *session);
sv_status run_sentence_vectors(session *session);
sv_status run_neighbours(session *session);
sv_status run_sums(session *session);
sv_status run_vectors(session *session);
sv_status run_odd_one_out(session *session);
sv_status run_embed(session *session);
sv_status run_search(session *session);
sv_status run_index(session *session);
sv_status run_pairs(session *session);
sv_status run_analogies(session *session);
sv_status run_predict_word(session *session);
sv_status run_similarity(session *session);
sv_status run_evaluate(session *session);
sv_status run_project(session *session);

#endif
