/* Reading UTF-8 a character at a time. */
#ifndef SV_TEXT_CHARACTERS_H
#define SV_TEXT_CHARACTERS_H

#include "text/word.h"

#include <utf8proc.h>

/* Takes a character off the front of `text`, and returns it. Bad UTF-8 stays, and gives -1. */
static inline int32_t sv_take_character(sv_word *text)
{
    const uint8_t *bytes = (const uint8_t *)text->bytes;
    int32_t point = bytes[0];
    utf8proc_ssize_t length = 1;
    if (point >= 0x80)
        length = utf8proc_iterate(bytes, (utf8proc_ssize_t)text->length, &point);
    if (length < 1)
        return -1;
    *text = (sv_word){text->bytes + length, text->length - (size_t)length};
    return point;
}

#endif
