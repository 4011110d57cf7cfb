#include "text/lines.h"

/*
 * Searches for LF and CR with memchr, in short steps. Otherwise the search for whichever of the two
 * a text lacks would run to its end for every line.
 */
static size_t find_line_end(sv_word text)
{
    const size_t step = 256;
    for (size_t at = 0; at < text.length; at += step) {
        const char *start = text.bytes + at;
        const size_t length = sv_min(step, text.length - at);
        const char *feed = memchr(start, '\n', length);
        const char *carriage_return = memchr(start, '\r', feed ? (size_t)(feed - start) : length);
        if (feed || carriage_return)
            return (size_t)((carriage_return ? carriage_return : feed) - text.bytes);
    }
    return text.length;
}

sv_word sv_take_line(sv_word *text)
{
    const sv_word line = {text->bytes, find_line_end(*text)};
    *text = sv_word_after(*text, line.length);
    *text = sv_word_after(*text, sv_word_starts_with(*text, "\r\n") ? 2 : text->length > 0);
    return line;
}

uint64_t sv_count_line_ends(sv_word text)
{
    if (text.length == 0)
        return 0;
    const size_t last = text.length - 1;
    uint64_t count = sv_is_line_end(text.bytes[last]);
    /* The inner loop has no branches and a one-byte count, so that the compiler vectorises it. */
    for (size_t first = 0; first < last; first += 128) {
        const char *bytes = text.bytes + first;
        uint8_t some = 0;
        for (size_t i = 0; i < sv_min(128, last - first); i++)
            some += (uint8_t)((bytes[i] == '\n') | ((bytes[i] == '\r') & (bytes[i + 1] != '\n')));
        count += some;
    }
    return count;
}

size_t sv_last_line_start(sv_word text)
{
    size_t start = text.length - sv_word_ends_with(text, "\r");
    while (start > 0 && !sv_is_line_end(text.bytes[start - 1]))
        start--;
    return start;
}

size_t sv_cut_after_last_line(const void *, const sv_buffer *block, size_t)
{
    return sv_last_line_start(sv_buffer_word(block));
}
