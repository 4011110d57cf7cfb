#include "text/records/splitting.h"

/* Adds the prefix if the value lacks it. Spaces become underscores, as fastText's formats need. */
static bool add_label(sv_tokens *tokens, sv_word value)
{
    const char *prefix = sv_is_label(value, tokens->label_prefix) ? "" : tokens->label_prefix;
    sv_buffer *label = &tokens->scratch;
    label->length = 0;
    if (!sv_buffer_append(label, prefix, strlen(prefix)) ||
        !sv_buffer_append(label, value.bytes, value.length))
        return false;
    for (size_t i = 0; i < label->length; i++)
        if (sv_is_separator(label->bytes[i]))
            label->bytes[i] = '_';
    return value.length == 0 || sv_tokens_add_whole(tokens, sv_buffer_word(label));
}

static void drop_labels_from(sv_tokens *tokens, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < tokens->count; i++) {
        const uint32_t code = tokens->codes[i];
        if (!sv_tokens_is_label(tokens, code))
            tokens->codes[kept++] = code;
    }
    tokens->count = kept;
}

/* If a record has a field of labels, words in its text that look like labels are dropped. */
bool sv_tokens_add_record(sv_tokens *tokens, const sv_record *record, const sv_fields *fields)
{
    bool has_label_field = false;
    for (size_t i = 0; i < record->count; i++)
        has_label_field |= fields->at[record->values[i].field].is_tag;
    for (size_t i = 0; i < record->count; i++) {
        const sv_value *value = &record->values[i];
        const sv_word text = sv_record_value(record, i);
        const bool is_label = fields->at[value->field].is_tag;
        const size_t first = tokens->count;
        const bool added = is_label          ? add_label(tokens, sv_trim(text))
                           : value->is_token ? sv_tokens_add_whole(tokens, sv_trim(text))
                                             : sv_tokens_split(tokens, text.bytes, text.length);
        if (has_label_field && !is_label)
            drop_labels_from(tokens, first);
        if (!added || (value->ends_sentence && !sv_tokens_end_line(tokens)))
            return false;
    }
    return true;
}
