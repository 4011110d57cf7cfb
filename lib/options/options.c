/* Setting, reading and describing options by name. */
#include "options/options.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/system.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static sv_status find_entry(const char *name, const sv_option_entry **entry, sv_error *error)
{
    for (size_t i = 0; i < sv_option_count(); i++) {
        *entry = &sv_option_table[i];
        if (strcmp((*entry)->name, name) == 0)
            return SV_OK;
    }
    return sv_fail(error, SV_ERROR_OPTION, "there is no option %s",
                   sv_quote(name, strlen(name)).text);
}

const char *sv_choice_spelling(const sv_option_entry *entry, int64_t value)
{
    for (const sv_choice *choice = entry->choices; choice && choice->spelling; choice++)
        if (choice->value == value)
            return choice->spelling;
    return nullptr;
}

static sv_status parse_choice(const sv_option_entry *entry, const char *text, double *value,
                              sv_error *error)
{
    for (const sv_choice *choice = entry->choices; choice->spelling; choice++) {
        *value = (double)choice->value;
        if (strcmp(choice->spelling, text) == 0)
            return SV_OK;
    }
    return sv_fail(error, SV_ERROR_OPTION, "option %s takes %s, not %s", entry->name,
                   entry->choice_names, sv_quote(text, strlen(text)).text);
}

/* Takes a unit of bytes off the end of the text, and returns what it multiplies by. */
static double strip_unit(const char *text, const char **end)
{
    static const char PREFIXES[] = "kKmMgG";
    if (*end > text && ((*end)[-1] | ' ') == 'b')
        --*end;
    const char *prefix = *end > text ? strchr(PREFIXES, (*end)[-1]) : nullptr;
    *end -= prefix != nullptr;
    const ptrdiff_t power = prefix ? 1 + (prefix - PREFIXES) / 2 : 0;
    return pow(1000, (double)power);
}

static sv_status parse_number(const sv_option_entry *entry, const char *text, double *value,
                              sv_error *error)
{
    const char *end = strchr(text, '\0');
    const bool whole = entry->type == SV_OPTION_INTEGER;
    const double unit = entry->type == SV_OPTION_BYTES ? strip_unit(text, &end) : 1;
    const bool parsed = sv_parse_double(text, end, value) == end;
    *value *= unit;
    if (parsed && *value >= entry->minimum && *value <= entry->maximum &&
        (!whole || *value == floor(*value)))
        return SV_OK;

    char minimum[SV_FLOAT_ROOM];
    char maximum[SV_FLOAT_ROOM];
    sv_format_double(minimum, entry->minimum);
    sv_format_double(maximum, entry->maximum);
    return sv_fail(error, SV_ERROR_OPTION, "option %s takes a %s from %s to %s, not %s",
                   entry->name, whole ? "whole number" : "number", minimum, maximum,
                   sv_quote(text, strlen(text)).text);
}

static double auto_value(const sv_option_entry *entry)
{
    return entry->type == SV_OPTION_REAL ? SV_AUTO_REAL : SV_AUTO;
}

static sv_status assign(sv_options *options, const sv_option_entry *entry, const char *text,
                        sv_error *error)
{
    void *field = (char *)options + entry->offset;
    if (entry->type == SV_OPTION_TEXT) {
        if (strlen(text) >= SV_VALUE_ROOM)
            return sv_fail(error, SV_ERROR_OPTION, "option %s takes at most %d bytes", entry->name,
                           SV_VALUE_ROOM - 1);
        memcpy(field, text, strlen(text) + 1);
        return SV_OK;
    }
    double value = auto_value(entry);
    if (strcmp(text, "auto") != 0 || strcmp(entry->default_value, "auto") != 0)
        SV_TRY((entry->choices ? parse_choice : parse_number)(entry, text, &value, error));
    if (entry->type == SV_OPTION_REAL)
        *(double *)field = value;
    else
        *(int64_t *)field = (int64_t)value;
    return SV_OK;
}

static void spell(const sv_options *options, const sv_option_entry *entry, char text[SV_VALUE_ROOM])
{
    const void *field = (const char *)options + entry->offset;
    if (entry->type == SV_OPTION_TEXT) {
        memcpy(text, field, SV_VALUE_ROOM);
        return;
    }
    const double value =
        entry->type == SV_OPTION_REAL ? *(const double *)field : (double)*(const int64_t *)field;
    const bool is_auto = value == auto_value(entry) && strcmp(entry->default_value, "auto") == 0;
    const char *choice = is_auto          ? "auto"
                         : entry->choices ? sv_choice_spelling(entry, (int64_t)value)
                                          : nullptr;
    if (choice)
        (void)snprintf(text, SV_FLOAT_ROOM, "%s", choice);
    else
        sv_format_double(text, value);
}

sv_options sv_options_or_defaults(const sv_options *options)
{
    if (options)
        return *options;
    sv_options defaults = {};
    for (size_t i = 0; i < sv_option_count(); i++)
        (void)assign(&defaults, &sv_option_table[i], sv_option_table[i].default_value, nullptr);
    return defaults;
}

uint32_t sv_options_threads(const sv_options *options)
{
    if (!options || options->threads == SV_AUTO)
        return (uint32_t)sv_min(sv_cpu_count(), SV_MOST_THREADS);
    return (uint32_t)options->threads;
}

sv_status sv_option_describe(size_t index, sv_option_info *info, sv_error *error)
{
    SV_REQUIRE(info, error);
    if (index >= sv_option_count())
        return sv_fail(error, SV_ERROR_ARGUMENT, "there is no option number %zu", index);
    const sv_option_entry *entry = &sv_option_table[index];
    const sv_option_info filled = {
        .type = entry->type,
        .name = entry->name,
        .help = entry->help,
        .default_value = entry->default_value,
        .choices = entry->choice_names,
        .minimum = entry->minimum,
        .maximum = entry->maximum,
        .scopes = entry->scopes % SV_ROLE_STORED,
    };
    return sv_give_sized(info, &filled, sizeof filled, error);
}

sv_status sv_options_create(sv_options **options, sv_error *error)
{
    SV_REQUIRE(options, error);
    *options = sv_allocate(1, sizeof **options);
    if (!*options)
        return sv_fail_memory(error, "options");
    **options = sv_options_or_defaults(nullptr);
    return SV_OK;
}

void sv_options_destroy(sv_options *options)
{
    free(options);
}

/*
 * Applies the defaults of a newly chosen model or language, and undoes those of the old one.
 * Options that were set explicitly are left alone, so the order of setting does not matter.
 */
static void change_presets(sv_options *options, const sv_options *before)
{
    for (size_t i = 0; i < sv_option_count(); i++) {
        const sv_option_entry *entry = &sv_option_table[i];
        const char *value = sv_preset_default(options, entry);
        if (!options->given[i] && (value || sv_preset_default(before, entry)))
            (void)assign(options, entry, value ? value : entry->default_value, nullptr);
    }
}

static sv_status set(sv_options *options, const char *name, const char *value, bool from_model,
                     sv_error *error)
{
    const sv_option_entry *entry = nullptr;
    SV_TRY(find_entry(name, &entry, error));
    sv_option_entry rules = *entry;
    if (from_model && (rules.scopes & SV_ROLE_HISTORY)) {
        rules.minimum = rules.type == SV_OPTION_INTEGER ? INT32_MIN : -DBL_MAX;
        rules.maximum = rules.type == SV_OPTION_INTEGER ? INT32_MAX : DBL_MAX;
    }
    const sv_options before = *options;
    SV_TRY(assign(options, &rules, value, error));
    if (options->language != before.language || options->model != before.model)
        change_presets(options, &before);
    options->given[entry - sv_option_table] = true;
    return SV_OK;
}

sv_status sv_options_set(sv_options *options, const char *name, const char *value, sv_error *error)
{
    SV_REQUIRE(options, error);
    SV_REQUIRE(name, error);
    SV_REQUIRE(value, error);
    return set(options, name, value, false, error);
}

sv_status sv_options_record(sv_options *options, const char *name, const char *value,
                            sv_error *error)
{
    return set(options, name, value, true, error);
}

sv_status sv_options_check_ranges(const sv_options *options, sv_error *error)
{
    for (size_t i = 0; i < sv_option_count(); i++) {
        const sv_option_entry *entry = &sv_option_table[i];
        char text[SV_VALUE_ROOM];
        spell(options, entry, text);
        if ((entry->scopes & SV_ROLE_HISTORY) &&
            parse_number(entry, text, &(double){0}, error) != SV_OK) {
            sv_error_locate(error, "training cannot take the model's own %s, so set another",
                            entry->name);
            return SV_ERROR_OPTION;
        }
    }
    return SV_OK;
}

sv_status sv_options_get(const sv_options *options, const char *name, char *value, size_t capacity,
                         sv_error *error)
{
    SV_REQUIRE(name, error);
    SV_REQUIRE(value, error);
    const sv_option_entry *entry = nullptr;
    SV_TRY(find_entry(name, &entry, error));
    const sv_options values = sv_options_or_defaults(options);
    char text[SV_VALUE_ROOM];
    spell(&values, entry, text);
    SV_TRY(sv_check_capacity(capacity, strlen(text) + 1, error));
    memcpy(value, text, strlen(text) + 1);
    return SV_OK;
}
