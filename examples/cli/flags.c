/* Flags: the program's own few, and the library's options under their own names. */
#include "cli.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FLAGS = 96, FIRST_FLAG = 256 };

typedef struct flag {
    sv_option_info info;
    sv_status (*take)(session *session, const char *value); /* NULL for the library's */
} flag;

static sv_status take_input(session *session, const char *value)
{
    session->inputs[session->input_count++] = value;
    return SV_OK;
}

static sv_status take_output(session *session, const char *value)
{
    session->output = value;
    return SV_OK;
}

static sv_status take_verbose(session *session, const char *value)
{
    if (value[0] < '0' || value[0] > '9' || value[1] != '\0')
        return fail(session, SV_ERROR_OPTION, "option verbose takes 0, 1 or 2, not '%s'", value);
    session->verbose = value[0] - '0';
    return SV_OK;
}

static sv_status take_help(session *session, const char *value)
{
    (void)value;
    session->wants_help = true;
    return SV_OK;
}

static const flag OWN_FLAGS[] = {
    {{.name = "input", .help = "text to train on; - is standard input", .scopes = SV_SCOPE_TRAIN},
     take_input},
    {{.name = "output", .help = "where to write the vectors", .scopes = SV_SCOPE_TRAIN},
     take_output},
    {{.name = "verbose",
      .help = "0 is silent, 1 gives a summary, 2 also a progress bar",
      .default_value = "2",
      .scopes = SV_SCOPE_TRAIN},
     take_verbose},
    {{.name = "help", .help = "show this", .type = SV_OPTION_SWITCH}, take_help},
};

static size_t list_flags(const command *command, flag flags[MOST_FLAGS])
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(OWN_FLAGS) + sv_option_count() && count < MOST_FLAGS; i++) {
        flag next = {.info.size = sizeof next.info};
        if (i < COUNT_OF(OWN_FLAGS))
            next = OWN_FLAGS[i];
        else if (sv_option_describe(i - COUNT_OF(OWN_FLAGS), &next.info, NULL) != SV_OK)
            continue;
        const bool is_the_command = strcmp(next.info.name, "model") == 0;
        if (!is_the_command && (!next.info.scopes || (next.info.scopes & command->scopes)))
            flags[count++] = next;
    }
    return count;
}

void print_flags(const command *command)
{
    flag flags[MOST_FLAGS];
    for (size_t i = 0, count = list_flags(command, flags); i < count; i++) {
        const sv_option_info *info = &flags[i].info;
        printf("  -%-18s%s", info->name, info->help);
        if (info->type == SV_OPTION_CHOICE)
            printf(": %s", info->choices);
        if (info->type != SV_OPTION_SWITCH && info->default_value && *info->default_value)
            printf(" [%s]", info->default_value);
        printf("\n");
    }
}

sv_status parse_flags(session *session, int argc, char **argv)
{
    flag flags[MOST_FLAGS];
    struct option table[MOST_FLAGS + 1] = {0};
    for (size_t i = 0, count = list_flags(session->command, flags); i < count; i++)
        table[i] = (struct option){
            .name = flags[i].info.name,
            .has_arg = flags[i].info.type == SV_OPTION_SWITCH ? no_argument : required_argument,
            .val = FIRST_FLAG + (int)i,
        };
    session->inputs = calloc((size_t)argc, sizeof *session->inputs);
    if (!session->inputs)
        return fail(session, SV_ERROR_MEMORY, "out of memory");

    for (int found; (found = getopt_long_only(argc, argv, ":", table, NULL)) != -1;) {
        if (found == ':')
            return fail(session, SV_ERROR_OPTION, "option %s needs a value", argv[optind - 1]);
        if (found < FIRST_FLAG)
            return fail(session, SV_ERROR_OPTION, "there is no option %s; 'subvec %s -help' lists them",
                        argv[optind - 1], session->command->name);
        const flag *flag = &flags[found - FIRST_FLAG];
        const char *value = optarg ? optarg : "true";
        TRY(flag->take ? flag->take(session, value)
                       : sv_options_set(session->options, flag->info.name, value, &session->error));
    }
    session->operands = argv + optind;
    session->operand_count = argc - optind;
    return SV_OK;
}
