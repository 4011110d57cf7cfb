/* word2vec's binary format: a heading, and then each word, a space and its floats. */
#include "base/error.h"
#include "formats/formats.h"

#include <inttypes.h>

/* ---- Reading ---- */

/*
 * The text format has the same heading, so the rows must decide. The file is binary if its first
 * row does not parse as text, and there are bytes that text would not have: a control character
 * anywhere after the first word, or a byte above ASCII in the first vector.
 */
bool sv_binary_recognise(sv_word head, sv_heading heading)
{
    if (heading.length == 0)
        return false;
    const size_t start = heading.length + strspn(head.bytes + heading.length, "\r\n");
    const sv_word rows = {head.bytes + start, head.length - start};
    const char *space = memchr(rows.bytes, ' ', rows.length);
    if (!space || sv_text_is_row(rows, heading.dim))
        return false;
    const size_t first_float = (size_t)(space + 1 - rows.bytes);
    bool in_first_line = true;
    for (size_t i = first_float; i < rows.length; i++) {
        const unsigned char byte = (unsigned char)rows.bytes[i];
        in_first_line &= byte != '\n' && i < first_float + heading.dim * sizeof(float);
        if ((byte < ' ' && (byte < '\t' || byte > '\r')) || (byte > '~' && in_first_line))
            return true;
    }
    return false;
}

typedef struct reader {
    sv_source *source;
    sv_buffer window;
    size_t next;
    uint64_t offset; /* of the window in the file */
} reader;

/* Makes sure that a whole row is in the window, if the file has one more. */
static sv_status refill_window(reader *reader, sv_word *rest, sv_error *error)
{
    enum {
        LONGEST_ROW = SV_MOST_WORD_BYTES + 3 + SV_MOST_DIM * sizeof(float),
        WINDOW = 8 * LONGEST_ROW
    };
    sv_buffer *window = &reader->window;
    const bool is_first_read = !window->bytes;
    if (is_first_read) {
        window->bytes = sv_allocate(WINDOW, 1);
        SV_TRY(sv_check_memory(window->bytes, "the vectors", error));
    }
    const bool file_may_go_on = window->length == WINDOW;
    if (is_first_read || (file_may_go_on && window->length - reader->next < LONGEST_ROW)) {
        const size_t kept = window->length - reader->next;
        memmove(window->bytes, window->bytes + reader->next, kept);
        reader->offset += reader->next;
        reader->next = 0;
        SV_TRY(sv_source_fill(reader->source, window->bytes + kept, WINDOW - kept, &window->length,
                              error));
        window->length += kept;
    }
    *rest = (sv_word){window->bytes + reader->next, window->length - reader->next};
    return SV_OK;
}

static sv_status read_row(reader *reader, sv_bare *bare, sv_word rest, sv_error *error)
{
    const size_t size = bare->heading.dim * sizeof(float);
    const char *space = memchr(rest.bytes, ' ', rest.length);
    const sv_word word = {rest.bytes, space ? (size_t)(space - rest.bytes) : rest.length};
    if (word.length > SV_MOST_WORD_BYTES)
        return sv_fail(error, SV_ERROR_DATA, "damaged: no word starts here");
    if (word.length + 1 + size > rest.length)
        return sv_fail(error, SV_ERROR_DATA, "cut off in row %" PRIu64 " of %" PRIu64,
                       bare->rows + 1, bare->heading.rows);
    float vector[SV_MOST_DIM];
    memcpy(vector, word.bytes + word.length + 1, size);
    SV_TRY(sv_bare_check_finite(word, vector, bare->heading.dim, error));
    SV_TRY(sv_bare_add(bare, word, vector, error));
    reader->next += word.length + 1 + size;
    return SV_OK;
}

static sv_status read_rows(reader *reader, sv_bare *bare, sv_error *error)
{
    while (!sv_bare_is_full(bare)) {
        sv_word rest;
        SV_TRY(refill_window(reader, &rest, error));
        if (rest.length == 0)
            break;
        if (rest.bytes[0] == '\n' || rest.bytes[0] == '\r')
            reader->next++;
        else
            SV_TRY(read_row(reader, bare, rest, error));
    }
    return SV_OK;
}

sv_status sv_binary_read(sv_bare *bare, sv_peek_source *source, sv_error *error)
{
    bare->model->format = "w2v";
    source->next = bare->heading.length;
    reader reader = {.source = &source->source, .offset = source->next};
    const sv_status status = read_rows(&reader, bare, error);
    if (status != SV_OK)
        sv_error_locate(error, "byte %" PRIu64, reader.offset + reader.next);
    free(reader.window.bytes);
    return status;
}

/* ---- Writing ---- */

static bool append_row(sv_buffer *text, sv_word word, const float *vector, size_t dim, int)
{
    return sv_buffer_append(text, word.bytes, word.length) && sv_buffer_append(text, " ", 1) &&
           sv_buffer_append(text, vector, dim * sizeof *vector) && sv_buffer_append(text, "\n", 1);
}

sv_status sv_binary_write(const sv_model *model, const sv_options *options, sv_output *output,
                          sv_error *error)
{
    return sv_bare_write(model, options, append_row, output, error);
}
