/*
 * A field's name is a path of steps between dots. In an object, a step is a key. In a list, a
 * number picks one element, from 0, and any other path is followed into every element.
 */
#include "text/records/json_fields.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>

typedef struct walk {
    sv_parse *parse;
    sv_field field;
    sv_word path; /* what is left of the field's name */
    bool is_in_list;
} walk;

static sv_status follow(walk walk, json_object *node, sv_error *error);

static size_t first_step_length(sv_word path)
{
    const char *dot = memchr(path.bytes, '.', path.length);
    return dot ? (size_t)(dot - path.bytes) : path.length;
}

static walk after_step(walk walk, size_t length)
{
    walk.path = sv_word_after(walk.path, sv_min(length + 1, walk.path.length));
    return walk;
}

/* Lists the paths that the object does have, each as the option would give it. */
static sv_status fail_in_object(walk walk, json_object *object, sv_error *error)
{
    const sv_word name = walk.field.name;
    const int followed = (int)(name.length - walk.path.length);
    const char *dot = walk.path.length == 0 && name.length > 0 ? "." : "";
    sv_name_list present = {};
    json_object_iter member;
    json_object_object_foreachC(object, member)
    {
        char path[2 * SV_VALUE_ROOM];
        (void)snprintf(path, sizeof path, "%.*s%s%s", followed, name.bytes, dot, member.key);
        sv_name_list_add(&present, sv_word_of(path));
    }
    if (walk.path.length > 0)
        return sv_fail_no_field(walk.field, &present, error);
    return sv_fail(error, SV_ERROR_DATA, "there is an object in place of text, with the fields %s",
                   present.length > 0 ? present.text : "none");
}

/* A key may hold dots itself. One in another case is taken only if none is in the same case. */
static sv_status follow_into_object(walk walk, json_object *object, sv_error *error)
{
    json_object *found = nullptr;
    size_t found_length = 0;
    json_object_iter member;
    json_object_object_foreachC(object, member)
    {
        const sv_word key = sv_word_of(member.key);
        if (key.length == 0 || key.length > walk.path.length ||
            (key.length < walk.path.length && walk.path.bytes[key.length] != '.'))
            continue;
        const sv_word step = {walk.path.bytes, key.length};
        if (sv_word_equals(key, step) ? key.length >= found_length
                                      : found_length == 0 && sv_equals_in_any_case(key, step)) {
            found = member.val;
            found_length = key.length;
        }
    }
    if (found_length > 0)
        return follow(after_step(walk, found_length), found, error);
    if (walk.field.is_optional && walk.path.length > 0)
        return SV_OK;
    return fail_in_object(walk, object, error);
}

static sv_status follow_into_list(walk walk, json_object *list, sv_error *error)
{
    const size_t count = json_object_array_length(list);
    const size_t step_length = first_step_length(walk.path);
    const size_t position = sv_field_position((sv_word){walk.path.bytes, step_length});
    if (position < count || (position != SV_NOT_A_POSITION && walk.field.is_optional))
        return follow(after_step(walk, step_length), json_object_array_get_idx(list, position),
                      error);
    if (position != SV_NOT_A_POSITION)
        return sv_fail(error, SV_ERROR_DATA,
                       "there is no field %s: the list has %zu items, numbered from 0",
                       sv_quote(walk.field.name.bytes, walk.field.name.length).text, count);
    walk.is_in_list = true;
    for (size_t i = 0; i < count; i++)
        SV_TRY(follow(walk, json_object_array_get_idx(list, i), error));
    sv_parse_end_sentence(walk.parse);
    return SV_OK;
}

static sv_status add_scalar(walk walk, json_object *node, sv_error *error)
{
    if (walk.path.length > 0 && walk.field.is_optional)
        return SV_OK;
    if (walk.path.length > 0)
        return sv_fail(error, SV_ERROR_DATA,
                       "there is no field %s: a %s stands in place of an object",
                       sv_quote(walk.field.name.bytes, walk.field.name.length).text,
                       json_object_is_type(node, json_type_string) ? "string" : "number or switch");
    /* Python writes a missing value as NaN. */
    if (json_object_is_type(node, json_type_double) && isnan(json_object_get_double(node)))
        return SV_OK;
    const char *bytes = json_object_get_string(node);
    SV_TRY(sv_check_memory(bytes, "a record", error));
    const sv_word text = json_object_is_type(node, json_type_string)
                             ? (sv_word){bytes, (size_t)json_object_get_string_len(node)}
                             : sv_word_of(bytes);
    return (walk.is_in_list ? sv_parse_add_item : sv_parse_add_text)(walk.parse, text, error);
}

static sv_status follow(walk walk, json_object *node, sv_error *error)
{
    switch (json_object_get_type(node)) {
    case json_type_null:
        return SV_OK;
    case json_type_object:
        return follow_into_object(walk, node, error);
    case json_type_array:
        return follow_into_list(walk, node, error);
    default:
        return add_scalar(walk, node, error);
    }
}

sv_status sv_json_add_fields(sv_parse *parse, json_object *record, bool has_objects,
                             sv_error *error)
{
    const sv_fields *fields = &parse->records->fields;
    for (parse->field = 0; parse->field < fields->count; parse->field++) {
        sv_field field = fields->at[parse->field];
        if (!has_objects && !fields->chosen_by && !field.is_tag)
            field.name.length = 0;
        SV_TRY(follow((walk){.parse = parse, .field = field, .path = field.name}, record, error));
    }
    return SV_OK;
}
