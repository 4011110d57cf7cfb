/* Options as a model records them: inheriting, comparing, writing and reading them. */
#include "base/error.h"
#include "options/options.h"

#include <stdio.h>
#include <string.h>

static bool has(const sv_options *options, size_t index, uint32_t role)
{
    return options->given[index] && (sv_option_table[index].scopes & role);
}

static void copy_option(sv_options *options, const sv_options *from, size_t index)
{
    const size_t offset = sv_option_table[index].offset;
    memmove((char *)options + offset, (const char *)from + offset, sv_option_table[index].size);
    options->given[index] = true;
}

typedef struct spelling {
    char text[SV_VALUE_ROOM];
} spelling;

static spelling spell(const sv_options *options, size_t index)
{
    spelling value = {""};
    (void)sv_options_get(options, sv_option_table[index].name, value.text, sizeof value, nullptr);
    return value;
}

void sv_options_adopt(sv_options *options, const sv_options *from, uint32_t role)
{
    for (size_t i = 0; i < sv_option_count(); i++)
        if (sv_option_table[i].scopes & role)
            copy_option(options, from, i);
}

void sv_options_override(sv_options *options, const sv_options *from, uint32_t role)
{
    for (size_t i = 0; i < sv_option_count(); i++)
        if (has(from, i, role) && strcmp(spell(from, i).text, "auto") != 0)
            copy_option(options, from, i);
}

/* A classifier takes only the vectors of a word model, and so only what those depend on. */
static bool classifier_inherits(const sv_options *parent, size_t index)
{
    const bool is_of_phrases = index == SV_OPTION_AT_phrase_passes;
    if (parent->model != SV_CLASSIFIER)
        return index == SV_OPTION_AT_dim || (has(parent, index, SV_ROLE_TEXT) && !is_of_phrases);
    /* A classifier with no n-grams records 0 buckets, whatever was set. */
    if (index == SV_OPTION_AT_buckets)
        return parent->buckets > 0;
    return index == SV_OPTION_AT_loss || index == SV_OPTION_AT_word_ngrams ||
           index == SV_OPTION_AT_label_prefix || has(parent, index, SV_ROLE_SHAPE | SV_ROLE_TEXT);
}

static sv_status inherit_for_classifier(sv_options *options, const sv_options *parent,
                                        sv_error *error)
{
    sv_options taken = *parent;
    for (size_t i = 0; i < sv_option_count(); i++)
        taken.given[i] &= classifier_inherits(parent, i);
    SV_TRY(sv_options_compare(options, &taken, SV_ROLE_SHAPE, "the model to go on from", error));
    for (size_t i = 0; i < sv_option_count(); i++)
        if (taken.given[i] && !options->given[i])
            copy_option(options, parent, i);
    return SV_OK;
}

sv_status sv_options_inherit(sv_options *options, const sv_options *parent, sv_error *error)
{
    SV_REQUIRE(options, error);
    SV_REQUIRE(parent, error);
    if (options->model == SV_CLASSIFIER)
        return inherit_for_classifier(options, parent, error);
    SV_TRY(sv_options_compare(options, parent, SV_ROLE_SHAPE, "the model to go on from", error));
    /* A classifier's way of training means nothing for word vectors. */
    const uint32_t roles =
        parent->model == SV_CLASSIFIER ? SV_ROLE_SHAPE | SV_ROLE_TEXT : SV_ROLE_INHERITED;
    /*
     * Choosing another language brings in that language's defaults instead of the parent's values,
     * except for the options that fix the meaning of the rows.
     */
    const int64_t new_language =
        options->language != parent->language ? options->language : SV_LANGUAGE_NONE;
    for (size_t i = 0; i < sv_option_count(); i++) {
        const bool is_set_by_language = sv_language_default(new_language, &sv_option_table[i]) &&
                                        !has(parent, i, SV_ROLE_SHAPE);
        if (has(parent, i, roles) && !has(options, i, roles) && !is_set_by_language)
            copy_option(options, parent, i);
    }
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
        const char *mark = has(options, i, SV_ROLE_ANSWERING) ? "!" : "";
        const int length = snprintf(line, sizeof line, "%s%s=%s\n", mark, sv_option_table[i].name,
                                    spell(options, i).text);
        SV_TRY(sv_check_memory(sv_buffer_append(text, line, (size_t)length), "options", error));
    }
    return SV_OK;
}

/* Whether the model would answer, or be trained on, wrongly without this option. */
static bool is_essential(const char *name, size_t length)
{
    for (size_t i = 0; i < sv_option_count(); i++)
        if (strlen(sv_option_table[i].name) == length &&
            memcmp(sv_option_table[i].name, name, length) == 0)
            return sv_option_table[i].scopes & SV_ROLE_INHERITED;
    return false;
}

static sv_status read_line(sv_options *options, const char *text, size_t length, sv_error *error)
{
    const bool is_marked = length > 0 && text[0] == '!';
    const char *name = text + is_marked;
    const char *equals = memchr(text, '=', length);
    if (!equals || memchr(text, '\0', length))
        return sv_fail(error, SV_ERROR_DATA, "the options are not lines of name=value");
    const size_t name_length = (size_t)(equals - name);
    char line[2 * SV_VALUE_ROOM] = "";
    if (length < sizeof line) {
        memcpy(line, name, length - is_marked);
        line[name_length] = '\0';
        if (sv_options_record(options, line, line + name_length + 1, nullptr) == SV_OK)
            return SV_OK;
    }
    if (!is_marked && !is_essential(name, name_length))
        return SV_OK;
    return sv_fail(error, SV_ERROR_UNSUPPORTED,
                   "the model needs the option %s, which this release does not understand",
                   sv_quote(name, length - is_marked).text);
}

sv_status sv_options_read(sv_options *options, const char *text, size_t length, sv_error *error)
{
    for (size_t at = 0, line_length = 0; at < length; at += line_length + 1) {
        const char *end = memchr(text + at, '\n', length - at);
        if (!end)
            return sv_fail(error, SV_ERROR_DATA, "the options are not lines of name=value");
        line_length = (size_t)(end - (text + at));
        SV_TRY(read_line(options, text + at, line_length, error));
    }
    return SV_OK;
}

sv_status sv_options_agree(const sv_options *options, sv_comm *comm, sv_error *error)
{
    sv_options ours = *options;
    sv_options_adopt(&ours, &ours, SV_ROLE_STORED);
    sv_buffer text = {};
    sv_status status = sv_options_write(&ours, &text, error);
    if (status == SV_OK)
        status = sv_comm_all_gather(comm, text.bytes, text.length, error);
    free(text.bytes);
    SV_TRY(status);

    for (uint32_t rank = 0; rank < comm->cluster.ranks; rank++) {
        sv_options theirs = {};
        char whose[32];
        (void)snprintf(whose, sizeof whose, "rank %u", rank);
        SV_TRY(sv_options_read(&theirs, comm->incoming[rank].bytes, comm->incoming[rank].length,
                               error));
        SV_TRY(sv_options_compare(&ours, &theirs, SV_ROLE_STORED, whose, error));
    }
    return SV_OK;
}
