/* The fields that are wanted of each record, as a user names them. */
#ifndef SV_TEXT_RECORDS_FIELDS_H
#define SV_TEXT_RECORDS_FIELDS_H

#include "options/options.h"
#include "text/word.h"

/* Two options can each name at most half this many. */
constexpr size_t SV_MOST_FIELDS = SV_VALUE_ROOM;
constexpr size_t SV_NOT_A_POSITION = SIZE_MAX;

/*
 * Tags are what a reader wants of each record beside its text: labels or a key. When any are
 * wanted, each line of plain text counts as a record.
 */
typedef enum sv_tags {
    SV_NO_TAGS,
    SV_LABEL_TAGS,
    SV_KEY_TAGS
} sv_tags;

static inline sv_tags sv_tags_for_training(const sv_options *options)
{
    return options->model == SV_CLASSIFIER ? SV_LABEL_TAGS : SV_NO_TAGS;
}

typedef struct sv_field {
    sv_word name;
    bool is_optional;
    bool is_tag;        /* It holds labels or a key, and not text. */
    const char *option; /* that names it */
} sv_field;

typedef struct sv_fields {
    sv_field at[SV_MOST_FIELDS];
    size_t count;
    const char *chosen_by; /* an option, or NULL if they all have their default names */
} sv_fields;

/*
 * Reads the option field, and before it labelField or keyField: names between commas, each of
 * which may end in '?'. The names point into `options`.
 */
sv_status sv_fields_parse(sv_fields *fields, const sv_options *options, sv_tags tags,
                          sv_error *error);

/* The number that a name spells in digits, or SV_NOT_A_POSITION. */
size_t sv_field_position(sv_word name);

/* The fields that a record does have, for a message. Zero is empty. */
typedef struct sv_name_list {
    char text[240];
    size_t length;
} sv_name_list;

void sv_name_list_add(sv_name_list *list, sv_word name);

sv_status sv_fail_no_field(sv_field wanted, const sv_name_list *present, sv_error *error);

/*
 * For a format whose fields are fixed: gives each wanted field's index among `names`, by name or by
 * number from 1. An optional one that is not there gets SV_NOT_A_POSITION.
 */
sv_status sv_fields_match(const sv_fields *fields, const char *const *names, size_t count,
                          size_t *indices, sv_error *error);

#endif
