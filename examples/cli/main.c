/* The table of commands, and the one way out of the program. */
#include "cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRAINING = SV_SCOPE_CORPUS | SV_SCOPE_TRAIN | SV_SCOPE_SAVE };

static const command COMMANDS[] = {
    {"skipgram", "-input FILE -output NAME", "train a skip-gram model", 0, 0, TRAINING,
     run_training},
    {"cbow", "-input FILE -output NAME", "train a CBOW model", 0, 0, TRAINING, run_training},
};

void set_message(session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(session->error.message, sizeof session->error.message, format, arguments);
    va_end(arguments);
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
    return command->run(session);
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

int main(int argc, char **argv)
{
    session session = {.verbose = 2, .error = {.size = sizeof session.error}};
    sv_status status = dispatch(&session, argc, argv);
    if (status == SV_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = fail(&session, SV_ERROR_IO, "cannot write the results: %s", strerror(errno));
    if (status != SV_OK)
        (void)fprintf(stderr, "subvec: %s\n", session.error.message);

    sv_model_destroy(session.model);
    sv_trainer_destroy(session.trainer);
    sv_corpus_destroy(session.corpus);
    sv_options_destroy(session.options);
    free(session.inputs);
    return status == SV_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
