/* The table of options, generated from list.h. */
#include "base/memory.h"
#include "base/number.h"
#include "options/options.h"

enum {
    /* The public scopes, which say which calls read an option. */
    CORPUS = SV_SCOPE_CORPUS,
    TRAIN = SV_SCOPE_TRAIN,
    SAVE = SV_SCOPE_SAVE,
    OPEN = SV_SCOPE_OPEN,
    EVALUATE = SV_SCOPE_EVALUATE,
    SHRINK = SV_SCOPE_SHRINK,
    REFINE = SV_SCOPE_REFINE,
    CLASSIFY = SV_SCOPE_CLASSIFY,
    EMBED = SV_SCOPE_EMBED,
    /* Combinations of those with the roles in options.h. */
    READING = CORPUS | CLASSIFY | EMBED,
    ANY_WORK = READING | TRAIN | SAVE | OPEN | EVALUATE | SHRINK | REFINE | SV_SCOPE_INDEX,
    HISTORY = SV_ROLE_HISTORY,
    RUN = TRAIN | SV_ROLE_STORED,
    METHOD = RUN | SV_ROLE_INHERITED,
    SHAPE = METHOD | SV_ROLE_SHAPE,
    ANSWERING = METHOD | OPEN | SV_ROLE_ANSWERING,
    WORDING = CORPUS | SV_ROLE_STORED | SV_ROLE_INHERITED | SV_ROLE_TEXT,
};

#define WITH_BAR(value, spelling) "|" #spelling
#define CHOICE_ENTRY(value, spelling) {#spelling, value},
#define CHOICES(LIST)                                                                              \
    .choices = (const sv_choice[]){LIST(CHOICE_ENTRY){nullptr, 0}},                                \
    .choice_names = &(LIST(WITH_BAR))[1]
#define RANGE(lowest, highest) .minimum = (lowest), .maximum = (highest)

#define TABLE_ENTRY(its_type, field, its_name, its_scopes, its_default, limits, its_help)          \
    {.name = (its_name),                                                                           \
     .offset = offsetof(sv_options, field),                                                        \
     .size = sizeof(sv_option_##its_type),                                                         \
     .type = SV_OPTION_##its_type,                                                                 \
     .scopes = (its_scopes),                                                                       \
     .default_value = (its_default),                                                               \
     .help = (its_help),                                                                           \
     limits},

const sv_option_entry sv_option_table[SV_OPTION_COUNT] = {SV_OPTIONS(TABLE_ENTRY)};

size_t sv_option_count(void)
{
    return SV_OPTION_COUNT;
}
