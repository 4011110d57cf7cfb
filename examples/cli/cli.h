/* The subvec program: what its commands share. It uses nothing but subvec.h. */
#ifndef SUBVEC_CLI_H
#define SUBVEC_CLI_H

#include <subvec.h>

#include <stdbool.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Passes a failure up from a function that has nothing of its own to release. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const sv_status tried = (call);                                                            \
        if (tried != SV_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* One run of the program. main() frees whatever a command leaves here. */
typedef struct session {
    const struct command *command;
    char **operands;
    int operand_count;
    const char **inputs;
    size_t input_count;
    const char *output;
    int verbose;
    bool wants_help;

    sv_options *options;
    sv_corpus *corpus;
    sv_trainer *trainer;
    sv_model *model;
    sv_error error;
} session;

typedef struct command {
    const char *name;
    const char *usage;
    const char *summary;
    int least_operands;
    int most_operands;
    uint64_t scopes; /* of the library's options that it takes */
    sv_status (*run)(session *session);
} command;

__attribute__((format(printf, 2, 3))) void set_message(session *session, const char *format, ...);
#define fail(session, status, ...) (set_message((session), __VA_ARGS__), (status))

/* flags.c */
sv_status parse_flags(session *session, int argc, char **argv);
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

/* The commands. */
sv_status run_training(session *session);

#endif
