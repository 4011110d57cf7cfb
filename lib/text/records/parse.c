/* Putting a block's records together from the values that a format finds. */
#include "base/error.h"
#include "text/records/format.h"

#include <inttypes.h>

uint64_t sv_record_line(const sv_record *record)
{
    const char *first = record->block->text.bytes;
    return record->block->first_line +
           sv_count_line_ends((sv_word){first, (size_t)(record->start - first)});
}

sv_status sv_parse_add_token(sv_parse *parse, sv_word token, sv_error *error)
{
    sv_record *record = &parse->record;
    sv_buffer *text = &record->text;
    if (!sv_reserve(&record->values, &record->capacity, record->count + 1, sizeof(sv_value)) ||
        !sv_buffer_reserve(text, token.length + SV_BLOCK_SLACK))
        return sv_fail_memory(error, "a record");
    record->values[record->count++] = (sv_value){
        .field = parse->field, .start = text->length, .length = token.length, .is_token = true};
    memcpy(text->bytes + text->length, token.bytes, token.length);
    memset(text->bytes + text->length + token.length, 0, SV_BLOCK_SLACK);
    text->length += token.length + 1;
    return SV_OK;
}

sv_status sv_parse_add_text(sv_parse *parse, sv_word text, sv_error *error)
{
    SV_TRY(sv_parse_add_token(parse, text, error));
    parse->record.values[parse->record.count - 1].is_token = false;
    sv_parse_end_sentence(parse);
    return SV_OK;
}

void sv_parse_end_sentence(sv_parse *parse)
{
    if (parse->record.count > 0)
        parse->record.values[parse->record.count - 1].ends_sentence = true;
}

sv_status sv_parse_end_record(sv_parse *parse, const char *end, sv_error *error)
{
    parse->record.end = end;
    SV_TRY(parse->visit(parse->context, &parse->record, error));
    parse->record.count = parse->record.text.length = 0;
    return SV_OK;
}

sv_status sv_records_parse(const sv_records *records, const sv_record_block *block,
                           sv_record_fn visit, void *context, sv_error *error)
{
    sv_parse parse = {.records = records,
                      .record = {.block = block, .start = block->text.bytes},
                      .visit = visit,
                      .context = context};
    const sv_status status = records->format->parse(&parse, sv_buffer_word(&block->text), error);
    if (status != SV_OK)
        sv_error_locate(error, "line %" PRIu64, sv_record_line(&parse.record));
    free(parse.record.values);
    free(parse.record.text.bytes);
    return status;
}
