/*
 * JSON records, parsed by json-c: values one after another, as in JSON Lines, or the elements of
 * one array. json_fields.c takes the fields out of each.
 */
#include "base/error.h"
#include "text/records/json_fields.h"

#include <errno.h>

constexpr int MOST_DEPTH = 256;
static const char WHITE_SPACE[] = " \t\r\n";

typedef struct layout {
    enum {
        ONE_ON_EACH_LINE,
        SEQUENCE, /* of values that take several lines, or share one */
        ARRAY
    } kind;
    bool has_objects; /* Otherwise each record is a string or a list. */
} layout;

/* ---- Finding where values end, which takes only their brackets and quotation marks ---- */

/* Returns the place of the mark that closes the string at `at`, or else the end of the text. */
static size_t skip_string(sv_word text, size_t at)
{
    for (const char *mark; (mark = memchr(text.bytes + at + 1, '"', text.length - at - 1));) {
        at = (size_t)(mark - text.bytes);
        size_t backslashes = 0;
        while (text.bytes[at - 1 - backslashes] == '\\')
            backslashes++;
        if (backslashes % 2 == 0)
            return at;
    }
    return text.length;
}

/* Moves past a whole string or one other byte, and keeps count of the open brackets. */
static size_t step(sv_word text, size_t at, ptrdiff_t *depth)
{
    const char byte = text.bytes[at];
    *depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
    return 1 + (byte == '"' ? skip_string(text, at) : at);
}

/* An array is cut before a comma, so that a block shows by its first byte that it is inside one. */
static size_t find_cut(const void *context, const sv_buffer *block, size_t)
{
    const layout *layout = context;
    const sv_word text = sv_buffer_word(block);
    if (layout->kind == ONE_ON_EACH_LINE)
        return sv_last_line_start(text);
    size_t cut = 0;
    ptrdiff_t depth = sv_word_starts_with(text, ",");
    for (size_t at = 0; at < text.length; at = step(text, at, &depth)) {
        const char byte = text.bytes[at];
        if (layout->kind == ARRAY ? depth == 1 && byte == ','
                                  : depth <= 0 && (byte == '{' || byte == '['))
            cut = at;
    }
    return cut;
}

/* ---- Recognising ---- */

/* What follows the brackets that open any lists. */
static sv_word first_leaf(sv_word head)
{
    return sv_word_after(head, strspn(head.bytes, "[ \t\r\n"));
}

static sv_word skip_white_space(sv_word text)
{
    return sv_word_after(text, sv_min(text.length, strspn(text.bytes, WHITE_SPACE)));
}

/*
 * Looks only as far as the first key and its colon. A first record that goes wrong after that is
 * then reported as bad JSON, and is not read as prose.
 */
static bool starts_object(sv_word text)
{
    if (!sv_word_starts_with(text, "{"))
        return false;
    const sv_word key = skip_white_space(sv_word_after(text, 1));
    if (sv_word_starts_with(key, "}"))
        return sv_word_starts_with(skip_white_space(sv_word_after(key, 1)), "{");
    if (!sv_word_starts_with(key, "\"") && !sv_word_starts_with(key, "'"))
        return false;
    const char *end = strchr(key.bytes + 1, key.bytes[0]);
    return end && end[1 + strspn(end + 1, WHITE_SPACE)] == ':';
}

/*
 * Whether each line is a JSON string. Lines of dialogue are quoted too, so an escape is required.
 */
static bool starts_strings(sv_word text)
{
    bool has_escape = false;
    for (sv_word line; (line = sv_take_line(&text)).length > 0 && text.length > 0;) {
        if (line.bytes[0] != '"' || skip_string(line, 0) != line.length - 1)
            return false;
        has_escape |= memchr(line.bytes, '\\', line.length) != nullptr;
    }
    return has_escape;
}

/* Prose starts with brackets too, as in "[1] See below", so a list must parse and end its line. */
static sv_status starts_list(sv_word text, bool is_whole, bool *is_list, sv_error *error)
{
    if (!sv_word_starts_with(text, "["))
        return SV_OK;
    json_tokener *tokener = json_tokener_new_ex(MOST_DEPTH);
    SV_TRY(sv_check_memory(tokener, "records", error));
    json_object *list = json_tokener_parse_ex(tokener, text.bytes, (int)text.length);
    const bool is_cut_off = json_tokener_get_error(tokener) == json_tokener_continue;
    const sv_word parsed = {text.bytes, json_tokener_get_parse_end(tokener)};
    const sv_word gap = sv_word_after(parsed, sv_trim(parsed).length);
    const bool ends_line = parsed.length == text.length || sv_count_line_ends(gap) > 0;
    const bool is_more_than_a_footnote =
        list && (json_object_array_length(list) > 1 || first_leaf(text).bytes[0] == '"' ||
                 json_object_is_type(json_object_array_get_idx(list, 0), json_type_array));
    *is_list = is_cut_off ? !is_whole : ends_line && is_more_than_a_footnote;
    json_object_put(list);
    json_tokener_free(tokener);
    return SV_OK;
}

static layout find_layout(sv_word text, const sv_clues *clues)
{
    size_t end = 0;
    for (ptrdiff_t depth = 0; end < text.length && (end == 0 || depth > 0);)
        end = sv_min(step(text, end, &depth), text.length);
    sv_word rest = text;
    const bool fills_its_line = sv_trim(sv_take_line(&rest)).length == end;
    /* A first line that is cut short must not hide where the other lines' records start. */
    const bool next_line_starts_alike =
        rest.length > 0 && rest.bytes[0] == text.bytes[0] && text.bytes[0] == '{';

    layout found = {.kind = fills_its_line || text.bytes[0] == '"' || next_line_starts_alike
                                ? ONE_ON_EACH_LINE
                                : SEQUENCE,
                    .has_objects = first_leaf(text).bytes[0] == '{'};
    const bool is_list_among_others = fills_its_line && sv_trim(rest).length > 0;
    /*
     * Extensions are often wrong, so .jsonl decides only if the first line is longer than the head.
     */
    const bool is_long_list = rest.length == 0 && !clues->is_whole && !found.has_objects;
    if (clues->named == SV_INPUT_JSON_LINES && (clues->is_forced || is_long_list))
        found.kind = ONE_ON_EACH_LINE;
    else if (sv_word_starts_with(text, "[") && !is_list_among_others)
        found.kind = ARRAY;
    return found;
}

/* JSON has no comments, but exports are given them at the top all the same. */
static sv_word skip_comments(sv_word head)
{
    for (;;) {
        head = skip_white_space(head);
        if (!sv_word_starts_with(head, "#") && !sv_word_starts_with(head, "//"))
            return head;
        (void)sv_take_line(&head);
    }
}

static sv_status open_json(const sv_clues *clues, void *context, bool *recognised, size_t *preamble,
                           sv_error *error)
{
    const sv_word text = skip_comments(clues->head);
    *recognised = clues->named == SV_INPUT_JSON || clues->named == SV_INPUT_JSON_LINES ||
                  starts_object(first_leaf(text)) || starts_strings(text);
    if (!*recognised)
        SV_TRY(starts_list(text, clues->is_whole, recognised, error));
    if (*recognised)
        *(layout *)context = find_layout(text, clues);
    *preamble = clues->head.length - text.length;
    return SV_OK;
}

/* ---- Parsing ---- */

typedef struct reader {
    sv_parse *parse;
    const layout *layout;
    json_tokener *tokener;
    sv_word rest; /* of the block */
} reader;

/* Skips white space and byte-order marks, and returns whether anything is left. */
static bool find_more(reader *self)
{
    self->rest = skip_white_space(sv_without_byte_order_mark(skip_white_space(self->rest)));
    if (self->rest.length > 0)
        self->parse->record.start = self->rest.bytes;
    return self->rest.length > 0;
}

static bool take_mark(reader *self, char mark)
{
    const bool found = find_more(self) && self->rest.bytes[0] == mark;
    self->rest = sv_word_after(self->rest, found);
    return found;
}

static sv_status check_parsed(const reader *self, sv_word text, sv_error *error)
{
    SV_TRY(sv_check_memory(errno != ENOMEM, "a record", error));
    const enum json_tokener_error outcome = json_tokener_get_error(self->tokener);
    if (outcome == json_tokener_success)
        return SV_OK;
    if (outcome == json_tokener_continue || outcome == json_tokener_error_parse_eof)
        return sv_fail(error, SV_ERROR_DATA, "the JSON record is cut off");
    const size_t stop = sv_min(json_tokener_get_parse_end(self->tokener), text.length);
    const sv_word near = sv_word_after(text, stop);
    return sv_fail(error, SV_ERROR_DATA, "bad JSON at byte %zu of the record, %s: %s", stop + 1,
                   sv_quote(near.bytes, sv_min(near.length, 24)).text,
                   json_tokener_error_desc(outcome));
}

/* Takes one record off the front of `text`. */
static sv_status take_record(reader *self, sv_word *text, sv_error *error)
{
    self->parse->record.start = text->bytes;
    errno = 0;
    json_object *record = json_tokener_parse_ex(self->tokener, text->bytes, (int)text->length);
    sv_status status = check_parsed(self, *text, error);
    if (status == SV_OK)
        status = sv_json_add_fields(self->parse, record, self->layout->has_objects, error);
    json_object_put(record);
    SV_TRY(status);
    *text = sv_word_after(*text, json_tokener_get_parse_end(self->tokener));
    const char *start = self->parse->record.start;
    const bool ends_line = self->layout->kind == ONE_ON_EACH_LINE && text->length == 0;
    const size_t length = sv_trim((sv_word){start, (size_t)(text->bytes - start)}).length;
    return sv_parse_end_record(self->parse, ends_line ? self->rest.bytes : start + length, error);
}

static sv_status read_sequence(reader *self, sv_error *error)
{
    while (find_more(self))
        SV_TRY(take_record(self, &self->rest, error));
    return SV_OK;
}

static sv_status read_lines(reader *self, sv_error *error)
{
    while (find_more(self))
        for (sv_word line = sv_trim(sv_take_line(&self->rest)); line.length > 0;)
            SV_TRY(take_record(self, &line, error));
    return SV_OK;
}

/* Several arrays may follow each other, as they do when files are piped together. */
static sv_status read_array(reader *self, sv_error *error)
{
    bool is_inside = sv_word_starts_with(self->rest, ",");
    while (find_more(self)) {
        if (take_mark(self, is_inside ? ',' : '[')) {
            is_inside = !take_mark(self, ']');
            if (is_inside)
                SV_TRY(take_record(self, &self->rest, error));
        } else if (is_inside && take_mark(self, ']')) {
            is_inside = false;
        } else {
            return sv_fail(error, SV_ERROR_DATA, "bad JSON: %s",
                           is_inside ? "a comma is missing" : "something follows the array");
        }
    }
    if (is_inside && self->parse->record.block->is_last)
        return sv_fail(error, SV_ERROR_DATA, "the JSON array is cut off after this record");
    return SV_OK;
}

/*
 * Before its release 0.17, json-c does not check every allocation, and when one fails it may drop
 * part of a string. So it is given a block only if there is ample memory for that.
 */
static sv_status check_room(sv_word block, sv_error *error)
{
    const size_t bytes_for_a_byte = 8;
    void *room = sv_allocate_aligned(block.length, bytes_for_a_byte);
    const bool has_room = room != nullptr;
    free(room);
    return sv_check_memory(has_room, "a record", error);
}

static sv_status parse_json(sv_parse *parse, sv_word block, sv_error *error)
{
    SV_TRY(check_room(block, error));
    reader self = {.parse = parse,
                   .layout = parse->records->layout,
                   .tokener = json_tokener_new_ex(MOST_DEPTH),
                   .rest = block};
    SV_TRY(sv_check_memory(self.tokener, "records", error));
    const sv_status status = self.layout->kind == ARRAY      ? read_array(&self, error)
                             : self.layout->kind == SEQUENCE ? read_sequence(&self, error)
                                                             : read_lines(&self, error);
    json_tokener_free(self.tokener);
    return status;
}

const sv_record_format sv_json_records = {.layout_size = sizeof(layout),
                                          .open = open_json,
                                          .find_cut = find_cut,
                                          .parse = parse_json,
                                          .has_lists = true};
