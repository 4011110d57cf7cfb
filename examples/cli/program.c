/* The table of commands, what they all need, and the one way out of the program. */
#include "cli.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    OPEN = SV_SCOPE_OPEN,
    TRAINING = SV_SCOPE_CORPUS | SV_SCOPE_TRAIN | SV_SCOPE_SAVE | OPEN | SCOPE_FRESH_RUN,
    QUANTIZING = OPEN | SV_SCOPE_SHRINK | SV_SCOPE_CORPUS | SV_SCOPE_TRAIN | SCOPE_QUANTIZE,
    SEARCHING = OPEN | SCOPE_SEARCH,
    NEAREST = SEARCHING | SCOPE_APPROXIMATE,
    KEYS = SCOPE_KEYS,
    CLASSIFYING = OPEN | SV_SCOPE_CLASSIFY,
};

static const command COMMANDS[] = {
    {"skipgram", "-input TEXT -output NAME", "train a skip-gram model", 0, 0, TRAINING,
     run_training},
    {"cbow", "-input TEXT -output NAME", "train a CBOW model", 0, 0, TRAINING, run_training},
    {"supervised", "-input TEXT -output NAME", "train a classifier", 0, 0, TRAINING, run_training},
    {"predict", "MODEL FILE [K [THRESHOLD]]", "print the likeliest labels of each line or record",
     2, 4, CLASSIFYING, run_predict},
    {"predict-prob", "MODEL FILE [K [THRESHOLD]]", "the same, with their probabilities", 2, 4,
     CLASSIFYING, run_predict},
    {"filter", "MODEL FILE LABELS [THRESHOLD]",
     "print the lines or records that are given one of these labels", 3, 4,
     CLASSIFYING | SCOPE_FILTER, run_filter},
    {"test", "MODEL FILE [K [THRESHOLD]]", "print a classifier's precision and recall", 2, 4,
     CLASSIFYING, run_test},
    {"test-label", "MODEL FILE [K [THRESHOLD]]", "the same, for each label", 2, 4, CLASSIFYING,
     run_test},
    {"nn", "MODEL [K]", "print the nearest neighbours of each word on standard input", 1, 2,
     NEAREST | KEYS, run_neighbours},
    {"nn-sum", "MODEL [K]", "print the words nearest to each sum, such as king - man + woman", 1, 2,
     NEAREST | KEYS, run_sums},
    {"nn-vector", "MODEL [K]", "print the words nearest to each line of numbers on standard input",
     1, 2, NEAREST, run_vectors},
    {"odd-one-out", "MODEL",
     "print the word that is least like the others on each line of standard input", 1, 1,
     OPEN | KEYS, run_odd_one_out},
    {"analogies", "MODEL [K]",
     "print the words nearest to A - B + C for each A B C on standard input", 1, 2,
     NEAREST | KEYS | SCOPE_ANALOGY, run_analogies},
    {"similarity", "MODEL [WORD WORD]",
     "print the cosine of two words, or of each pair on standard input", 1, 3, OPEN | KEYS,
     run_similarity},
    {"predict-word", "MODEL [K]",
     "print the most probable words for each line of context on standard input", 1, 2, SEARCHING,
     run_predict_word},
    {"print-word-vectors", "MODEL", "print the vector of each word on standard input", 1, 1,
     OPEN | KEYS, run_word_vectors},
    {"print-sentence-vectors", "MODEL", "print the vector of each line on standard input", 1, 1,
     OPEN, run_sentence_vectors},
    {"print-ngrams", "MODEL WORD", "print a word's n-grams and their vectors", 2, 2, OPEN,
     run_print_ngrams},
    {"evaluate", "MODEL FILE...", "score on files of word pairs or analogies", 2, INT_MAX,
     OPEN | SV_SCOPE_EVALUATE, run_evaluate},
    {"project", "MODEL PREFIX [WORD...]",
     "write the Embedding Projector's files, and a map of the words as SVG", 2, INT_MAX, SEARCHING,
     run_project},
    {"embed", "MODEL -input TEXT -output DOCS.sv", "write a vector for each line or record", 1, 1,
     OPEN | SV_SCOPE_EMBED, run_embed},
    {"search", "MODEL DOCS.sv [K]",
     "print the documents nearest to each line of text on standard input", 2, 3, NEAREST,
     run_search},
    {"index", "IN OUT.sv", "write a model with an index, for -approximate", 2, 2,
     OPEN | SV_SCOPE_INDEX, run_index},
    {"pairs", "DOCS.sv", "print the pairs of documents or words that are nearly alike", 1, 1,
     SEARCHING | SCOPE_PAIRS, run_pairs},
    {"convert", "IN OUT", "write a model in another format", 2, 2, OPEN | SV_SCOPE_SAVE,
     run_convert},
    {"refine", "IN OUT", "write a model with better vectors, as training does by default", 2, 2,
     OPEN | SV_SCOPE_REFINE | SV_SCOPE_SAVE, run_refine},
    {"quantize", "IN OUT, or -output PREFIX",
     "write a smaller model, as .sv or for a classifier .ftz", 0, 2, QUANTIZING, run_quantize},
    {"info", "MODEL", "describe a model", 1, 1, OPEN, run_info},
    {"dump", "MODEL args|dict|input|output", "print a part of a model as fastText does", 2, 2, OPEN,
     run_dump},
};

/* Users' words and paths may hold anything, and a message must stay one harmless line. */
static void format_line(char *line, size_t capacity, const char *format, va_list arguments)
{
    (void)vsnprintf(line, capacity, format, arguments);
    for (; *line; line++)
        if (iscntrl((unsigned char)*line))
            *line = '?';
}

void set_message(session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_line(session->error.message, sizeof session->error.message, format, arguments);
    va_end(arguments);
}

void remark(const session *session, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, sizeof line, format, arguments);
    va_end(arguments);
    if (session->verbose > 0)
        (void)fprintf(stderr, "%s\n", line);
}

sv_status reserve(session *session, size_t slot, size_t count, size_t size, void *array_address)
{
    void *array = realloc(session->scratch[slot], count * size + 1);
    if (!array)
        return fail(session, SV_ERROR_MEMORY, "out of memory");
    session->scratch[slot] = array;
    memcpy(array_address, &array, sizeof array);
    return SV_OK;
}

bool is_dash(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* The library takes these two names for the descriptors themselves. */
const char *input_path(const char *path)
{
    return is_dash(path) ? "/dev/stdin" : path;
}

const char *output_path(const char *path)
{
    return is_dash(path) ? "/dev/stdout" : path;
}

sv_status check_apart(session *session, const char *output, const char *input)
{
    if (access(input_path(input), F_OK) != 0)
        return SV_OK;
    return sv_path_check_apart(output_path(output), input_path(input), &session->error);
}

sv_status check_apart_or_update(session *session, const char *output, const char *input)
{
    struct stat written;
    struct stat read;
    const bool is_update = lstat(output_path(output), &written) == 0 &&
                           lstat(input_path(input), &read) == 0 && written.st_dev == read.st_dev &&
                           written.st_ino == read.st_ino;
    return is_update ? SV_OK : check_apart(session, output, input);
}

sv_status open_model(session *session, const char *path, sv_model **model)
{
    sv_model_info info = {.size = sizeof info};
    TRY(sv_options_set(session->options, "map", "true", &session->error));
    guard_mapping();
    TRY(sv_model_open(input_path(path), session->options, model, &session->error));
    session->mapped[session->mapped_count].model = *model;
    session->mapped[session->mapped_count++].path = path;
    TRY(sv_model_describe(*model, &info, &session->error));
    if (info.dropped_rows > 0)
        remark(session, "Dropped %" PRIu64 " rows of %s whose words were blank or had come before",
               info.dropped_rows, path);
    return SV_OK;
}

sv_status open_model_undecoded(session *session, const char *path, sv_model **model)
{
    const option_value encoding = value_of(session->options, "encoding");
    TRY(sv_options_set(session->options, "encoding", "", &session->error));
    TRY(open_model(session, path, model));
    return sv_options_set(session->options, "encoding", encoding.text, &session->error);
}

bool has_extension(const char *path, const char *extension)
{
    return strncasecmp(path + sv_path_stem_length(path), extension, strlen(extension)) == 0;
}

option_value value_of(const sv_options *options, const char *name)
{
    option_value value = {""};
    (void)sv_options_get(options, name, value.text, sizeof value.text, nullptr);
    return value;
}

bool option_is(const sv_options *options, const char *name, const char *value)
{
    return strcmp(value_of(options, name).text, value) == 0;
}

static void print_commands(void)
{
    printf("usage: subvec COMMAND [ARGUMENTS]\n\n");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        printf("  %-24s%s\n", COMMANDS[i].name, COMMANDS[i].summary);
    printf("\n'subvec COMMAND -help' describes one.\n");
}

static sv_status run_command(session *session, int argc, char **argv)
{
    const command *command = session->command;
    TRY(sv_options_create(&session->options, &session->error));
    if (command->run == run_training) /* The other options' defaults depend on it. */
        TRY(sv_options_set(session->options, "model", command->name, &session->error));
    TRY(parse_flags(session, argc, argv));
    if (session->wants_help) {
        printf("usage: subvec %s %s [FLAGS]\n%s\n\n", command->name, command->usage,
               command->summary);
        print_flags(command);
        return SV_OK;
    }
    if (session->operand_count > command->most_operands)
        return fail(session, SV_ERROR_ARGUMENT, "unexpected '%s'; usage: subvec %s %s",
                    session->operands[command->most_operands], command->name, command->usage);
    if (session->operand_count < command->least_operands)
        return fail(session, SV_ERROR_ARGUMENT, "usage: subvec %s %s", command->name,
                    command->usage);
    if (session->cluster && command->run != run_training)
        return fail(session, SV_ERROR_ARGUMENT,
                    "only training runs on many ranks; use subvec for %s", command->name);
    TRY(open_results(session));
    const sv_status status = command->run(session);
    if (status == SV_OK)
        return deliver_results(session);
    /* An overwritten model can cause any failure. Otherwise the answers before this one stand. */
    TRY(check_mapping(session));
    const sv_error cause = session->error;
    (void)deliver_results(session);
    session->error = cause;
    return status;
}

static sv_status dispatch(session *session, int argc, char **argv)
{
    if (argc < 2)
        return fail(session, SV_ERROR_ARGUMENT, "no command given; 'subvec -help' lists them");
    const char *name = argv[1] + strspn(argv[1], "-");
    if (strcmp(name, "help") == 0 || strcmp(name, "h") == 0) {
        print_commands();
        return SV_OK;
    }
    if (strcmp(name, "version") == 0) {
        printf("subvec %s\n", sv_version());
        return SV_OK;
    }
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        session->command = &COMMANDS[i];
        if (strcmp(argv[1], COMMANDS[i].name) == 0)
            return run_command(session, argc - 1, argv + 1);
    }
    return fail(session, SV_ERROR_ARGUMENT, "there is no command '%s'; 'subvec -help' lists them",
                argv[1]);
}

int run_program(int argc, char **argv, const sv_cluster *cluster, long seconds_to_stop)
{
    session session = {.cluster = cluster,
                       .seconds_to_stop = seconds_to_stop,
                       .error = {.size = sizeof session.error}};
    sv_status status = dispatch(&session, argc, argv);
    if (status == SV_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = fail(&session, SV_ERROR_IO, "cannot write the results: %s", strerror(errno));
    if (status != SV_OK && cluster)
        (void)fprintf(stderr, "subvec: rank %" PRIu32 ": %s\n", cluster->rank,
                      session.error.message);
    else if (status != SV_OK)
        (void)fprintf(stderr, "subvec: %s\n", session.error.message);

    close_results(&session);
    sv_transaction_destroy(session.transaction);
    sv_model_destroy(session.model);
    sv_model_destroy(session.source);
    sv_trainer_destroy(session.trainer);
    sv_corpus_destroy(session.corpus);
    sv_options_destroy(session.options);
    free(session.inputs);
    for (size_t i = 0; i < COUNT_OF(session.scratch); i++)
        free(session.scratch[i]);
    return status == SV_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
