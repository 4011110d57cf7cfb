/*
 * Plain text as a classifier or an embedding takes it: each line is a record. As in fastText, a
 * stray CR does not end one, so that answers stay in step with a caller's lines. But some files
 * have no other line ends.
 */
#include "base/error.h"
#include "text/lines.h"
#include "text/records/format.h"

typedef struct layout {
    bool ends_at_return;
} layout;

static sv_status open_lines(const sv_clues *clues, void *context, bool *recognised, size_t *,
                            sv_error *)
{
    layout *layout = context;
    layout->ends_at_return =
        sv_last_line_start(clues->head) > 0 && !memchr(clues->head.bytes, '\n', clues->head.length);
    *recognised = true;
    return SV_OK;
}

static size_t find_cut(const void *context, const sv_buffer *block, size_t from)
{
    const layout *layout = context;
    if (layout->ends_at_return)
        return sv_last_line_start(sv_buffer_word(block));
    size_t cut = block->length;
    while (cut > from && block->bytes[cut - 1] != '\n')
        cut--;
    return cut > from ? cut : 0;
}

/* The line includes its end. */
static sv_word first_line(const layout *layout, sv_word text)
{
    if (layout->ends_at_return) {
        sv_word rest = text;
        sv_take_line(&rest);
        return (sv_word){text.bytes, text.length - rest.length};
    }
    const char *feed = memchr(text.bytes, '\n', text.length);
    return (sv_word){text.bytes, feed ? (size_t)(feed + 1 - text.bytes) : text.length};
}

static sv_status parse_lines(sv_parse *parse, sv_word rest, sv_error *error)
{
    parse->field = parse->records->fields.count - 1; /* which is of text, and not of tags */
    while (rest.length > 0) {
        const sv_word line = first_line(parse->records->layout, rest);
        rest = sv_word_after(rest, line.length);
        parse->record.start = line.bytes;
        SV_TRY(sv_parse_add_text(parse, line, error));
        SV_TRY(sv_parse_end_record(parse, rest.bytes, error));
    }
    return SV_OK;
}

const sv_record_format sv_line_records = {
    .layout_size = sizeof(layout), .open = open_lines, .find_cut = find_cut, .parse = parse_lines};
