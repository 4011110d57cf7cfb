/* Flags: the program's own few, and the library's options under their own names. */
#include "cli.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_FLAGS = 128,
    FIRST_FLAG = 256
};

typedef enum kind {
    LIBRARYS,
    INPUT,
    PATH,
    NUMBER,
    SWITCH,
    IGNORED,
    IGNORED_SWITCH
} kind;

typedef struct flag {
    sv_option_info info;
    kind kind;
    size_t offset; /* in the session */
} flag;

#define OWN(flag_name, its_scopes, its_kind, field, default_text, help_text)                       \
    {{.name = (flag_name),                                                                         \
      .help = (help_text),                                                                         \
      .default_value = (default_text),                                                             \
      .type = (its_kind) == SWITCH || (its_kind) == IGNORED_SWITCH ? SV_OPTION_SWITCH              \
                                                                   : SV_OPTION_TEXT,               \
      .scopes = (its_scopes)},                                                                     \
     (its_kind),                                                                                   \
     offsetof(session, field)}

/* fastText's training commands take these and do nothing with them, so scripts may pass them. */
#define FASTTEXTS(flag_name, its_kind)                                                             \
    OWN(flag_name, SCOPE_FRESH_RUN, its_kind, command, "", nullptr)

static const flag OWN_FLAGS[] = {
    OWN("input", SV_SCOPE_TRAIN, INPUT, inputs, "",
        "a file or folder of text, or - for standard input; may be repeated"),
    OWN("output", SV_SCOPE_TRAIN, PATH, output, "",
        "NAME.sv, .bin, .vec, .txt, .w2v or .glove, perhaps with .gz; or a prefix for .sv, .bin "
        "and .vec"),
    OWN("input", SV_SCOPE_EMBED, INPUT, inputs, "",
        "a file or folder of documents, or - for standard input; may be repeated"),
    OWN("output", SV_SCOPE_EMBED, PATH, output, "", "the file to write, such as docs.sv"),
    OWN("phraseList", SCOPE_FRESH_RUN, PATH, phrase_list, "",
        "a file of phrases to join, one on each line"),
    OWN("saveOutput", SCOPE_FRESH_RUN, SWITCH, save_output, "",
        "also write the output vectors, to .output"),
    OWN("from", SCOPE_FRESH_RUN, PATH, from, "", "a model to train on from"),
    OWN("pretrainedVectors", SCOPE_FRESH_RUN, PATH, from, "", "fastText's name for -from"),
    OWN("checkpoint", SCOPE_FRESH_RUN, PATH, checkpoint, "",
        "save the run here at intervals and on Ctrl-C, and resume from it"),
    OWN("checkpointEvery", SCOPE_FRESH_RUN, NUMBER, checkpoint_seconds, "600",
        "seconds between checkpoints"),
    OWN("limit", SCOPE_SEARCH, NUMBER, limit, "0",
        "use only this many of the first words, which are the most frequent, or of the first "
        "documents"),
    OWN("approximate", SCOPE_APPROXIMATE, SWITCH, is_approximate, "", "use the model's index"),
    OWN("recall", SCOPE_APPROXIMATE, NUMBER, recall, "0",
        "the share of the true matches that -approximate should find; 0 is for 0.98"),
    OWN("above", SCOPE_PAIRS, NUMBER, above, "0.95", "the least cosine"),
    OWN("recall", SCOPE_PAIRS, NUMBER, recall, "0",
        "the share of the pairs to find; 0 is for 0.998, and 1 compares every pair"),
    OWN("tabs", SCOPE_KEYS, SWITCH, tabs, "",
        "only tabs and line ends separate words, so that a word may hold spaces"),
    OWN("invert", SCOPE_FILTER, SWITCH, inverts, "", "keep the other records instead"),
    OWN("verbose", 0, NUMBER, verbose, "2",
        "0 is silent, 1 gives a summary, 2 also a progress bar"),
    OWN("help", 0, SWITCH, wants_help, "", "show this"),
    OWN("autotune-validation", SCOPE_FRESH_RUN, PATH, validation, "",
        "search for the classifier that does best on this file"),
    OWN("retrain", SCOPE_QUANTIZE, SWITCH, retrains, "", "after -cutoff, train again on -input"),
    OWN("qnorm", SCOPE_QUANTIZE, IGNORED_SWITCH, command, "", "fastText's; this is always done"),
    FASTTEXTS("cutoff", IGNORED),
    FASTTEXTS("dsub", IGNORED),
    FASTTEXTS("retrain", IGNORED_SWITCH),
    FASTTEXTS("qnorm", IGNORED_SWITCH),
    FASTTEXTS("qout", IGNORED_SWITCH),
};

static bool takes(const command *command, const sv_option_info *info)
{
    /* The command says what the model is, and the program always maps. */
    if (strcmp(info->name, "model") == 0 || strcmp(info->name, "map") == 0)
        return false;
    const uint64_t scopes = info->scopes | (strcmp(info->name, "analogy") == 0 ? SCOPE_ANALOGY : 0);
    return scopes == 0 || (scopes & command->scopes);
}

static size_t list_flags(const command *command, flag flags[MOST_FLAGS])
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(OWN_FLAGS) + sv_option_count() && count < MOST_FLAGS; i++) {
        flag next = {.info.size = sizeof next.info};
        if (i < COUNT_OF(OWN_FLAGS))
            next = OWN_FLAGS[i];
        else if (sv_option_describe(i - COUNT_OF(OWN_FLAGS), &next.info, nullptr) != SV_OK)
            continue;
        if (takes(command, &next.info))
            flags[count++] = next;
    }
    return count;
}

void print_flags(const command *command)
{
    flag flags[MOST_FLAGS];
    for (size_t i = 0, count = list_flags(command, flags); i < count; i++) {
        const sv_option_info *info = &flags[i].info;
        if (!info->help)
            continue;
        printf("  -%-22s%s", info->name, info->help);
        if (info->type == SV_OPTION_CHOICE)
            printf(": %s", info->choices);
        if (info->type != SV_OPTION_SWITCH && *info->default_value)
            printf(" [%s]", info->default_value);
        printf("\n");
    }
}

sv_status parse_number(session *session, const char *name, const char *text, double least,
                       double *number)
{
    char *end = nullptr;
    *number = strtod(text, &end);
    if (end == text || *end != '\0' || !(*number >= least && *number <= INT32_MAX))
        return fail(session, SV_ERROR_OPTION, "%s takes a number from %g to %d, not '%s'", name,
                    least, INT32_MAX, text);
    return SV_OK;
}

static sv_status take(session *session, const flag *flag, const char *value)
{
    void *field = (char *)session + flag->offset;
    switch (flag->kind) {
    case LIBRARYS:
        if (strcmp(flag->info.name, "loss") == 0 && strcmp(value, "one-vs-all") == 0)
            value = "ova"; /* fastText has both names. */
        if (strcmp(flag->info.name, "autotune-modelsize") == 0 && !value[0])
            value = "auto"; /* That is its default there. */
        return sv_options_set(session->options, flag->info.name, value, &session->error);
    case NUMBER:
        return parse_number(session, flag->info.name, value, 0, field);
    case INPUT:
        session->inputs[session->input_count++] = value;
        break;
    case PATH:
        /* fastText's own default for -pretrainedVectors is the empty string. */
        *(const char **)field = value[0] || field == &session->output ? value : nullptr;
        break;
    case SWITCH:
        *(bool *)field = true;
        break;
    case IGNORED:
    case IGNORED_SWITCH:
        break;
    }
    return SV_OK;
}

sv_status parse_flags(session *session, int argc, char **argv)
{
    flag flags[MOST_FLAGS];
    struct option table[MOST_FLAGS + 1] = {};
    for (size_t i = 0, count = list_flags(session->command, flags); i < count; i++) {
        table[i] = (struct option){
            .name = flags[i].info.name,
            .has_arg = flags[i].info.type != SV_OPTION_SWITCH ? required_argument
                       : flags[i].kind == LIBRARYS ? optional_argument /* -lowercase=false */
                                                   : no_argument,
            .val = FIRST_FLAG + (int)i,
        };
        if (flags[i].kind == NUMBER)
            TRY(take(session, &flags[i], flags[i].info.default_value));
    }
    session->inputs = calloc((size_t)argc, sizeof *session->inputs);
    if (!session->inputs)
        return fail(session, SV_ERROR_MEMORY, "out of memory");

    /* fastText takes a K of -1, which getopt would take for a flag. As a flag's value it stays. */
    for (int i = 2; i < argc && (session->command->scopes & SV_SCOPE_CLASSIFY); i++)
        if (strcmp(argv[i], "-1") == 0 && (argv[i - 1][0] != '-' || is_dash(argv[i - 1])))
            argv[i] = " -1";
    for (int found; (found = getopt_long_only(argc, argv, ":", table, nullptr)) != -1;) {
        if (found == ':')
            return fail(session, SV_ERROR_OPTION, "option %s needs a value", argv[optind - 1]);
        if (found < FIRST_FLAG)
            return fail(session, SV_ERROR_OPTION,
                        "there is no option %s; 'subvec %s -help' lists them", argv[optind - 1],
                        session->command->name);
        TRY(take(session, &flags[found - FIRST_FLAG], optarg ? optarg : "true"));
    }
    session->operands = argv + optind;
    session->operand_count = argc - optind;
    return SV_OK;
}
