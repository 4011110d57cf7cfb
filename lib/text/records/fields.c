#include "text/records/fields.h"

#include "base/error.h"

#include <stdio.h>

static sv_status add_names(sv_fields *fields, const char *list, size_t option, sv_error *error)
{
    if (strcmp(list, sv_option_table[option].default_value) != 0)
        fields->chosen_by = sv_option_table[option].name;
    for (const char *next = list;; next++) {
        const size_t length = strcspn(next, ",");
        sv_field field = {.name = sv_trim((sv_word){next, length}),
                          .is_tag = option != SV_OPTION_AT_field,
                          .option = sv_option_table[option].name};
        field.is_optional = sv_word_ends_with(field.name, "?");
        field.name.length -= field.is_optional;
        if (field.name.length == 0)
            return sv_fail(error, SV_ERROR_OPTION, "option %s has an empty name in %s",
                           field.option, sv_quote(list, strlen(list)).text);
        fields->at[fields->count++] = field;
        next += length;
        if (*next == '\0')
            return SV_OK;
    }
}

sv_status sv_fields_parse(sv_fields *fields, const sv_options *options, sv_tags tags,
                          sv_error *error)
{
    *fields = (sv_fields){};
    if (tags == SV_KEY_TAGS && options->key_field[0])
        SV_TRY(add_names(fields, options->key_field, SV_OPTION_AT_key_field, error));
    if (tags == SV_LABEL_TAGS)
        SV_TRY(add_names(fields, options->label_field, SV_OPTION_AT_label_field, error));
    return add_names(fields, options->field, SV_OPTION_AT_field, error);
}

size_t sv_field_position(sv_word name)
{
    const size_t most_digits = 9;
    size_t position = 0;
    if (name.length == 0 || name.length > most_digits)
        return SV_NOT_A_POSITION;
    for (size_t i = 0; i < name.length; i++) {
        if (name.bytes[i] < '0' || name.bytes[i] > '9')
            return SV_NOT_A_POSITION;
        position = 10 * position + (size_t)(name.bytes[i] - '0');
    }
    return position;
}

void sv_name_list_add(sv_name_list *list, sv_word name)
{
    static const char MORE[] = ", ...";
    const sv_quoted quoted = sv_quote(name.bytes, name.length);
    char *end = list->text + list->length;
    const size_t room = sizeof list->text - list->length;
    if (*end != '\0') /* It has been cut short already. */
        return;
    if (strlen(", ") + strlen(quoted.text) + sizeof MORE > room)
        memcpy(end, MORE, sizeof MORE);
    else
        list->length += (size_t)snprintf(end, room, "%s%s", list->length ? ", " : "", quoted.text);
}

sv_status sv_fail_no_field(sv_field wanted, const sv_name_list *present, sv_error *error)
{
    const sv_quoted name = sv_quote(wanted.name.bytes, wanted.name.length);
    if (present->length == 0)
        return sv_fail(error, SV_ERROR_DATA, "there is no field %s, nor any other", name.text);
    return sv_fail(error, SV_ERROR_DATA, "there is no field %s, but option %s can name %s",
                   name.text, wanted.option, present->text);
}

sv_status sv_fields_match(const sv_fields *fields, const char *const *names, size_t count,
                          size_t *indices, sv_error *error)
{
    for (size_t i = 0; i < fields->count; i++) {
        const sv_field field = fields->at[i];
        sv_name_list present = {};
        indices[i] = SV_NOT_A_POSITION;
        for (size_t j = 0; j < count; j++) {
            sv_name_list_add(&present, sv_word_of(names[j]));
            if (sv_equals_in_any_case(field.name, sv_word_of(names[j])) ||
                sv_field_position(field.name) == j + 1)
                indices[i] = j;
        }
        if (indices[i] == SV_NOT_A_POSITION && !field.is_optional)
            return sv_fail_no_field(field, &present, error);
    }
    return SV_OK;
}
