/* Options as a model records them: inheriting, comparing, writing and reading them. */
#include "base/error.h"
#include "options/options.h"

#include <stdio.h>
#include <string.h>

static bool has(const sv_options *options, size_t index, uint32_t role)
{
    return (options->given >> index & 1) && (sv_option_table[index].scopes & role);
}

/* Every option that has a role is a double or an int64_t. */
static void copy_option(sv_options *options, const sv_options *from, size_t index)
{
    const size_t offset = sv_option_table[index].offset;
    memmove((char *)options + offset, (const char *)from + offset, sizeof(int64_t));
    options->given |= 1ULL << index;
}

typedef struct spelling {
    char text[SV_VALUE_ROOM];
} spelling;

static spelling spell(const sv_options *options, size_t index)
{
    spelling value = {""};
    (void)sv_options_get(options, sv_option_table[index].name, value.text, sizeof value, NULL);
    return value;
}

void sv_options_adopt(sv_options *options, const sv_options *from, uint32_t role)
{
    for (size_t i = 0; i < sv_option_count(); i++)
        if (sv_option_table[i].scopes & role)
            copy_option(options, from, i);
}

sv_status sv_options_inherit(sv_options *options, const sv_options *parent, sv_error *error)
{
    SV_REQUIRE(options, error);
    SV_REQUIRE(parent, error);
    SV_TRY(sv_options_compare(options, parent, SV_ROLE_SHAPE, "the model to go on from", error));
    /* A classifier's way of training means nothing for word vectors. */
    const uint32_t roles =
        parent->model == SV_CLASSIFIER ? SV_ROLE_SHAPE | SV_ROLE_TEXT : SV_ROLE_INHERITED;
    for (size_t i = 0; i < sv_option_count(); i++)
        if (has(parent, i, roles) && !has(options, i, roles))
            copy_option(options, parent, i);
    return SV_OK;
}

sv_status sv_options_compare(const sv_options *ours, const sv_options *theirs, uint32_t role,
                             const char *whose, sv_error *error)
{
    for (size_t i = 0; i < sv_option_count(); i++) {
        if (!has(ours, i, role) || !has(theirs, i, role))
            continue;
        const spelling our_value = spell(ours, i);
        const spelling their_value = spell(theirs, i);
        if (strcmp(our_value.text, their_value.text) != 0)
            return sv_fail(error, SV_ERROR_OPTION, "option %s is %s, but %s has %s",
                           sv_option_table[i].name, our_value.text, whose, their_value.text);
    }
    return SV_OK;
}

sv_status sv_options_write(const sv_options *options, sv_buffer *text, sv_error *error)
{
    for (size_t i = 0; i < sv_option_count(); i++) {
        if (!has(options, i, SV_ROLE_STORED))
            continue;
        char line[2 * SV_VALUE_ROOM];
        const int length =
            snprintf(line, sizeof line, "%s=%s\n", sv_option_table[i].name, spell(options, i).text);
        SV_TRY(sv_check_memory(sv_buffer_append(text, line, (size_t)length), "options", error));
    }
    return SV_OK;
}

sv_status sv_options_read(sv_options *options, const char *text, size_t length, sv_error *error)
{
    for (size_t at = 0; at < length;) {
        char line[2 * SV_VALUE_ROOM] = "";
        memcpy(line, text + at, sv_min(length - at, sizeof line - 1));
        char *end = strchr(line, '\n');
        char *equals = strchr(line, '=');
        if (!end || !equals || equals > end)
            return sv_fail(error, SV_ERROR_DATA, "the options are not lines of name=value");
        *end = *equals = '\0';
        if (sv_options_record(options, line, equals + 1, error) != SV_OK)
            return sv_error_recast(error, SV_ERROR_DATA);
        at += (size_t)(end + 1 - line);
    }
    return SV_OK;
}

sv_status sv_options_agree(const sv_options *options, sv_comm *comm, sv_error *error)
{
    sv_options ours = *options;
    sv_options_adopt(&ours, &ours, SV_ROLE_STORED);
    sv_buffer text = {0};
    sv_status status = sv_options_write(&ours, &text, error);
    if (status == SV_OK)
        status = sv_comm_all_gather(comm, text.bytes, text.length, error);
    free(text.bytes);
    SV_TRY(status);

    for (uint32_t rank = 0; rank < comm->cluster.ranks; rank++) {
        sv_options theirs = {0};
        char whose[32];
        (void)snprintf(whose, sizeof whose, "rank %u", rank);
        SV_TRY(sv_options_read(&theirs, comm->incoming[rank].bytes, comm->incoming[rank].length,
                               error));
        SV_TRY(sv_options_compare(&ours, &theirs, SV_ROLE_STORED, whose, error));
    }
    return SV_OK;
}
