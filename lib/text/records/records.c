/* Recognising a file's format, and cutting it into blocks. */
#include "base/error.h"
#include "io/packing.h"
#include "text/records/format.h"

#include <inttypes.h>

constexpr size_t HEAD_BYTES = 64 << 10;

/* The format that a name's extension claims. One of compression may follow it. */
static int64_t format_of_name(const char *name)
{
    static const sv_choice EXTENSIONS[] = {
        {".txt", SV_INPUT_TEXT},          {".json", SV_INPUT_JSON}, {".jsonl", SV_INPUT_JSON_LINES},
        {".ndjson", SV_INPUT_JSON_LINES}, {".csv", SV_INPUT_CSV},   {".tsv", SV_INPUT_TSV},
    };
    sv_word stem = sv_word_of(name);
    /* An archive's member is named as "archive (path)". */
    if (sv_word_ends_with(stem, ")"))
        stem.length--;
    for (const sv_extension *known = sv_compression_extensions; known->name; known++)
        if (sv_ends_in_any_case(stem, known->name))
            stem.length -= strlen(known->name);
    for (size_t i = 0; i < SV_COUNT_OF(EXTENSIONS); i++)
        if (sv_ends_in_any_case(stem, EXTENSIONS[i].spelling))
            return EXTENSIONS[i].value;
    return SV_AUTO;
}

static sv_status try_format(sv_records *records, const sv_record_format *format,
                            const sv_clues *clues, sv_error *error)
{
    free(records->layout);
    records->layout = sv_allocate(1, format->layout_size);
    SV_TRY(sv_check_memory(records->layout, "records", error));
    bool recognised = false;
    size_t preamble = 0;
    SV_TRY(format->open(clues, records->layout, &recognised, &preamble, error));
    if (!recognised)
        return SV_OK;
    records->format = format;
    records->input.next = records->preamble = preamble;
    records->next_line = 1 + sv_count_line_ends((sv_word){clues->head.bytes, preamble});
    records->cutter = (sv_cutter){.source = &records->input.source,
                                  .find_cut = format->find_cut,
                                  .context = records->layout,
                                  .longest_unit = SV_MOST_RECORD_BYTES};
    return SV_OK;
}

/* Refuses what would be read as plain text only by mistake. */
static sv_status check_plain_text(const sv_clues *clues, sv_error *error)
{
    const sv_word head = sv_trim(clues->head);
    if (sv_word_starts_with(head, "<mediawiki "))
        return sv_fail(error, SV_ERROR_DATA,
                       "this is a raw MediaWiki dump: take its text out with WikiExtractor, or "
                       "set option inputFormat to text to keep the markup");
    if (sv_word_starts_with(head, "<?xml "))
        return sv_fail(error, SV_ERROR_DATA,
                       "this is XML: export its text or save it as CSV, or set option inputFormat "
                       "to text to keep the markup");
    if (clues->fields->chosen_by && clues->named != SV_INPUT_TEXT && head.length > 0)
        return sv_fail(error, SV_ERROR_DATA,
                       "option %s is set, but this looks like plain text: if it has records, "
                       "set option inputFormat",
                       clues->fields->chosen_by);
    return SV_OK;
}

static sv_status recognise(sv_records *records, const sv_clues *clues, sv_error *error)
{
    /* Tables come last, because lines of the other formats can look like their rows. */
    static const sv_record_format *const IN_TURN[] = {&sv_json_records, &sv_wiki_records,
                                                      &sv_conllu_records, &sv_delimited_records};
    static const sv_record_format *const BY_NAME[] = {
        [SV_INPUT_JSON_LINES] = &sv_json_records, [SV_INPUT_JSON] = &sv_json_records,
        [SV_INPUT_CSV] = &sv_delimited_records,   [SV_INPUT_TSV] = &sv_delimited_records,
        [SV_INPUT_WIKI] = &sv_wiki_records,       [SV_INPUT_CONLLU] = &sv_conllu_records};
    if (clues->is_forced)
        return try_format(records, BY_NAME[clues->named], clues, error);
    for (size_t i = 0; i < SV_COUNT_OF(IN_TURN) && !records->format; i++)
        SV_TRY(try_format(records, IN_TURN[i], clues, error));
    return records->format ? SV_OK : check_plain_text(clues, error);
}

sv_status sv_records_open(sv_records *records, sv_source *text, const char *name,
                          const sv_options *options, sv_tags tags, sv_error *error)
{
    *records = (sv_records){.needs_sample = options->list_items == SV_AUTO};
    for (size_t i = 0; i < SV_MOST_FIELDS; i++)
        records->list_items[i] = options->list_items;
    SV_TRY(sv_fields_parse(&records->fields, options, tags, error));
    SV_TRY(sv_peek_source_open(&records->input, text, HEAD_BYTES, error));
    const bool is_forced = options->input_format != SV_AUTO;
    const sv_clues clues = {.head = {records->input.head, records->input.length},
                            .is_whole = records->input.is_whole,
                            .named = is_forced ? options->input_format : format_of_name(name),
                            .is_forced = is_forced,
                            .fields = &records->fields};
    if (options->input_format != SV_INPUT_TEXT && !(clues.is_whole && !sv_trim(clues.head).length))
        SV_TRY(recognise(records, &clues, error));
    if (!records->format && tags != SV_NO_TAGS)
        return try_format(records, &sv_line_records, &clues, error);
    return SV_OK;
}

bool sv_records_are_lines(const sv_records *records)
{
    return records->format == &sv_line_records;
}

sv_word sv_records_header(const sv_records *records)
{
    return (sv_word){records->input.head,
                     records->format == &sv_delimited_records ? records->preamble : 0};
}

void sv_records_close(sv_records *records)
{
    sv_cutter_release(&records->cutter);
    free(records->input.head);
    free(records->layout);
}

sv_status sv_records_next_block(sv_records *records, sv_record_block *block, sv_error *error)
{
    SV_TRY(sv_cutter_next(&records->cutter, &block->text, error));
    block->first_line = records->next_line;
    block->is_last = records->cutter.exhausted;
    if (records->cutter.overran)
        return sv_fail(error, SV_ERROR_LIMIT,
                       "line %" PRIu64 ": a record is longer than %d MiB, or is never closed",
                       block->first_line, SV_MOST_RECORD_BYTES >> 20);
    records->next_line += sv_count_line_ends(sv_buffer_word(&block->text));
    if (records->format->has_lists && records->needs_sample) {
        records->needs_sample = false;
        return sv_records_judge_lists(records, block, error);
    }
    return SV_OK;
}
