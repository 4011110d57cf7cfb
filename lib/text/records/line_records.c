/* Plain text as a classifier takes it: each line is a record, and only LF ends one, as in fastText.
 */
#include "base/error.h"
#include "text/records/format.h"

static sv_status open_lines(const sv_clues *, void *, bool *recognised, size_t *, sv_error *)
{
    *recognised = true;
    return SV_OK;
}

static size_t find_cut(const void *, const sv_buffer *block, size_t from)
{
    size_t cut = block->length;
    while (cut > from && block->bytes[cut - 1] != '\n')
        cut--;
    return cut > from ? cut : 0;
}

static sv_status parse_lines(sv_parse *parse, sv_word rest, sv_error *error)
{
    parse->field = parse->records->fields.count - 1; /* which is of text, and not of labels */
    while (rest.length > 0) {
        const char *feed = memchr(rest.bytes, '\n', rest.length);
        const sv_word line = {rest.bytes, feed ? (size_t)(feed + 1 - rest.bytes) : rest.length};
        rest = sv_word_after(rest, line.length);
        parse->record.start = line.bytes;
        SV_TRY(sv_parse_add_text(parse, line, error));
        SV_TRY(sv_parse_end_record(parse, rest.bytes, error));
    }
    return SV_OK;
}

const sv_record_format sv_line_records = {
    .open = open_lines, .find_cut = find_cut, .parse = parse_lines};
