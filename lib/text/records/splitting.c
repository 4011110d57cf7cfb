#include "text/records/splitting.h"

/* fastText's formats cannot hold a label with a space. */
static bool add_label(sv_tokens *tokens, sv_word value)
{
    const char *prefix =
        sv_word_starts_with(value, tokens->label_prefix) ? "" : tokens->label_prefix;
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

bool sv_tokens_add_record(sv_tokens *tokens, const sv_record *record, const sv_fields *fields)
{
    for (size_t i = 0; i < record->count; i++) {
        const sv_value *value = &record->values[i];
        const sv_word text = sv_record_value(record, i);
        const bool added = fields->at[value->field].holds_labels ? add_label(tokens, sv_trim(text))
                           : value->is_token ? sv_tokens_add_whole(tokens, sv_trim(text))
                                             : sv_tokens_split(tokens, text.bytes, text.length);
        if (!added || (value->ends_sentence && !sv_tokens_end_line(tokens)))
            return false;
    }
    return true;
}
