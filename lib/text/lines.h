/* Lines of text, which end at LF, CR or CR LF. */
#ifndef SV_TEXT_LINES_H
#define SV_TEXT_LINES_H

#include "text/word.h"

static inline bool sv_is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

/* Skips a UTF-8 byte-order mark. One can start any line where files have been concatenated. */
static inline sv_word sv_without_byte_order_mark(sv_word text)
{
    static const char MARK[] = "\xEF\xBB\xBF";
    return sv_word_after(text, sv_word_starts_with(text, MARK) ? strlen(MARK) : 0);
}

/* Takes a line and its end off the front of `text`, and returns the line alone. */
sv_word sv_take_line(sv_word *text);

uint64_t sv_count_line_ends(sv_word text);

/*
 * Where the last line starts that follows a line end in `text`, or 0 if there is none. A CR at the
 * very end does not count, because its LF may be yet to come.
 */
size_t sv_last_line_start(sv_word text);

/* The same, as the `find_cut` of an sv_cutter whose units are lines. */
size_t sv_cut_after_last_line(const void *context, const sv_buffer *block, size_t from);

#endif
