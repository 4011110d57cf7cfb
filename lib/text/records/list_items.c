/*
 * Whether a field's lists hold tokens or texts. A token may be a name of two or three words, and a
 * text may be a short reply. So one item cannot tell, and the choice is made once for a file.
 */
#include "base/error.h"
#include "text/normalise.h"
#include "text/records/format.h"

constexpr size_t SAMPLED_RECORDS = 100;

/* Limits on the average words in an item. Between the two, the user is asked to choose. */
constexpr size_t MOST_WORDS_IN_TOKENS = 2;
constexpr size_t FEWEST_WORDS_IN_TEXTS = 6;

typedef struct sample {
    size_t records;
    size_t items[SV_MOST_FIELDS];
    size_t words[SV_MOST_FIELDS];
} sample;

static size_t count_words(sv_word item)
{
    size_t words = 0;
    for (sv_word token; (token = sv_take_token(&item)).length > 0;)
        words += sv_max(1, sv_text_count_unspaced_words(token));
    return words;
}

static sv_status fail_unsure(sv_field field, sv_error *error)
{
    return sv_fail(error, SV_ERROR_DATA,
                   "the items of field %s could be tokens or texts: set option listItems",
                   sv_quote(field.name.bytes, field.name.length).text);
}

/* Stops the parsing once it has enough. */
static sv_status add_to_sample(void *context, const sv_record *record, sv_error *)
{
    sample *self = context;
    for (size_t i = 0; i < record->count; i++) {
        const sv_value *value = &record->values[i];
        if (!value->is_token)
            continue;
        self->items[value->field]++;
        self->words[value->field] += count_words(sv_record_value(record, i));
    }
    return ++self->records < SAMPLED_RECORDS ? SV_OK : SV_ERROR_CANCELLED;
}

sv_status sv_records_judge_lists(sv_records *records, const sv_record_block *block, sv_error *error)
{
    sample seen = {};
    for (size_t i = 0; i < records->fields.count; i++)
        records->list_items[i] = SV_ITEMS_TOKENS;
    const sv_status status = sv_records_parse(records, block, add_to_sample, &seen, error);
    if (status != SV_ERROR_CANCELLED)
        SV_TRY(status);
    for (size_t i = 0; i < records->fields.count; i++) {
        if (records->fields.at[i].is_tag)
            continue;
        if (seen.items[i] == 0)
            records->list_items[i] = SV_AUTO;
        else if (seen.words[i] >= FEWEST_WORDS_IN_TEXTS * seen.items[i])
            records->list_items[i] = SV_ITEMS_TEXTS;
        else if (seen.words[i] > MOST_WORDS_IN_TOKENS * seen.items[i])
            return fail_unsure(records->fields.at[i], error);
    }
    return SV_OK;
}

sv_status sv_parse_add_item(sv_parse *parse, sv_word item, sv_error *error)
{
    const int64_t kind = parse->records->list_items[parse->field];
    if (kind == SV_AUTO && count_words(item) > MOST_WORDS_IN_TOKENS)
        return fail_unsure(parse->records->fields.at[parse->field], error);
    return (kind == SV_ITEMS_TEXTS ? sv_parse_add_text : sv_parse_add_token)(parse, item, error);
}
