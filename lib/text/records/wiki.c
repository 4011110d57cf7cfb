/*
 * WikiExtractor's documents. They are not XML, since the text may hold any markup unescaped:
 *
 *     <doc id="12" url="https://..." title="River">
 *     the lines of the text
 *     </doc>
 */
#include "base/error.h"
#include "text/records/format.h"

static const char OPENING[] = "<doc ";
static const char CLOSING[] = "</doc>";

enum {
    ID,
    URL,
    TITLE,
    TEXT,
    PART_COUNT
};
static const char *const PARTS[PART_COUNT] = {"id", "url", "title", "text"};
static const char *const ATTRIBUTES[] = {[ID] = " id=\"", [URL] = " url=\"", [TITLE] = " title=\""};

typedef struct layout {
    size_t parts[SV_MOST_FIELDS]; /* for each field */
} layout;

/*
 * Returns an attribute's value, which is empty if the tag lacks it. The title comes last, and may
 * hold unescaped quotation marks.
 */
static sv_word attribute(sv_word tag, size_t part)
{
    while (tag.length > 0 && !sv_word_starts_with(tag, ATTRIBUTES[part]))
        tag = sv_word_after(tag, 1);
    sv_word value = sv_word_after(tag, sv_min(strlen(ATTRIBUTES[part]), tag.length));
    const char *end = memchr(value.bytes, '"', value.length);
    if (part == TITLE && sv_word_ends_with(value, "\">"))
        value.length -= strlen("\">");
    else if (end)
        value.length = (size_t)(end - value.bytes);
    return value;
}

static sv_status open_wiki(const sv_clues *clues, void *context, bool *recognised, size_t *,
                           sv_error *error)
{
    layout *layout = context;
    sv_word head = sv_trim(clues->head);
    const sv_word tag = sv_take_line(&head);
    *recognised =
        clues->is_forced || (sv_word_starts_with(tag, "<doc id=\"") &&
                             attribute(tag, URL).length + attribute(tag, TITLE).length > 0);
    return *recognised ? sv_fields_match(clues->fields, PARTS, PART_COUNT, layout->parts, error)
                       : SV_OK;
}

static size_t find_cut(const void *, const sv_buffer *block, size_t)
{
    const sv_word text = sv_buffer_word(block);
    size_t cut = text.length;
    do
        cut = sv_last_line_start((sv_word){text.bytes, cut - (cut > 0)});
    while (cut > 0 && !sv_word_starts_with(sv_word_after(text, cut), OPENING));
    return cut;
}

/* Turns the entities in the value that was last added back into their characters. */
static void unescape(sv_record *record)
{
    static const struct {
        const char *entity;
        char character;
    } ENTITIES[] = {{"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {"&quot;", '"'}};
    sv_value *value = &record->values[record->count - 1];
    sv_word rest = sv_record_value(record, record->count - 1);
    char *start = record->text.bytes + value->start;
    char *end = start;
    for (const char *mark; (mark = memchr(rest.bytes, '&', rest.length));) {
        const size_t length = (size_t)(mark - rest.bytes);
        memmove(end, rest.bytes, length);
        end += length;
        rest = sv_word_after(rest, length);
        size_t i = 0;
        while (i < SV_COUNT_OF(ENTITIES) && !sv_word_starts_with(rest, ENTITIES[i].entity))
            i++;
        const bool is_entity = i < SV_COUNT_OF(ENTITIES);
        *end++ = is_entity ? ENTITIES[i].character : '&';
        rest = sv_word_after(rest, is_entity ? strlen(ENTITIES[i].entity) : 1);
    }
    memmove(end, rest.bytes, rest.length + 1); /* and the zero that follows */
    value->length = (size_t)(end - start) + rest.length;
}

static sv_status take_text(sv_word *rest, sv_word *text, sv_error *error)
{
    const char *start = rest->bytes;
    while (rest->length > 0 && !sv_word_starts_with(*rest, OPENING)) {
        const sv_word line = sv_take_line(rest);
        *text = (sv_word){start, (size_t)(line.bytes - start)};
        if (sv_word_equals(sv_trim(line), sv_word_of(CLOSING)))
            return SV_OK;
    }
    return sv_fail(error, SV_ERROR_DATA, "the document is cut off: it has no %s", CLOSING);
}

static sv_status parse_wiki(sv_parse *parse, sv_word rest, sv_error *error)
{
    const layout *layout = parse->records->layout;
    while (rest.length > 0) {
        parse->record.start = rest.bytes;
        const sv_word tag = sv_trim(sv_without_byte_order_mark(sv_take_line(&rest)));
        if (tag.length == 0)
            continue;
        if (!sv_word_starts_with(tag, OPENING))
            return sv_fail(error, SV_ERROR_DATA, "%s stands outside any <doc>",
                           sv_quote(tag.bytes, tag.length).text);
        sv_word text = {};
        SV_TRY(take_text(&rest, &text, error));
        for (parse->field = 0; parse->field < parse->records->fields.count; parse->field++) {
            const size_t part = layout->parts[parse->field];
            if (part == SV_NOT_A_POSITION)
                continue;
            SV_TRY(sv_parse_add_text(parse, part == TEXT ? text : attribute(tag, part), error));
            unescape(&parse->record);
        }
        SV_TRY(sv_parse_end_record(parse, rest.bytes, error));
    }
    return SV_OK;
}

const sv_record_format sv_wiki_records = {
    .layout_size = sizeof(layout), .open = open_wiki, .find_cut = find_cut, .parse = parse_wiki};
