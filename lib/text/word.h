/*
 * sv_word, a view of bytes that someone else owns: a word, a line or a whole text. Nothing here
 * knows of Unicode or depends on the locale.
 */
#ifndef SV_TEXT_WORD_H
#define SV_TEXT_WORD_H

#include "base/memory.h"
#include "subvec.h"

#include <string.h>

typedef struct sv_word {
    const char *bytes;
    size_t length;
} sv_word;

static inline bool sv_word_equals(sv_word a, sv_word b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static inline sv_word sv_word_of(const char *string)
{
    return (sv_word){string, strlen(string)};
}

/* Views an array of numbers as bytes, so that it can be a key in an sv_word_table. */
static inline sv_word sv_key_of_numbers(const uint32_t *numbers, size_t count)
{
    return (sv_word){(const char *)numbers, count * sizeof *numbers};
}

static inline sv_word sv_word_after(sv_word word, size_t skipped)
{
    return (sv_word){word.bytes + skipped, word.length - skipped};
}

static inline bool sv_word_starts_with(sv_word word, const char *start)
{
    return word.length >= strlen(start) && memcmp(word.bytes, start, strlen(start)) == 0;
}

static inline bool sv_word_ends_with(sv_word word, const char *end)
{
    return word.length >= strlen(end) &&
           sv_word_starts_with(sv_word_after(word, word.length - strlen(end)), end);
}

static inline sv_word sv_buffer_word(const sv_buffer *buffer)
{
    return (sv_word){buffer->bytes ? buffer->bytes : "", buffer->length};
}

/*
 * fastText's separators: NUL, tab, line feed, vertical tab, form feed, carriage return and
 * space.
 */
static inline bool sv_is_separator(char byte)
{
    return byte == ' ' || byte == '\0' || (byte >= '\t' && byte <= '\r');
}

/* Takes the next run of other bytes off the front of `text`. It is empty at the end. */
static inline sv_word sv_take_token(sv_word *text)
{
    size_t start = 0;
    while (start < text->length && sv_is_separator(text->bytes[start]))
        start++;
    size_t end = start;
    while (end < text->length && !sv_is_separator(text->bytes[end]))
        end++;
    const sv_word token = {text->bytes + start, end - start};
    *text = (sv_word){text->bytes + end, text->length - end};
    return token;
}

/* For ASCII letters only. strncasecmp would depend on the locale. */
static inline bool sv_equals_in_any_case(sv_word a, sv_word b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++) {
        const int lower = a.bytes[i] | ' ';
        if (a.bytes[i] != b.bytes[i] &&
            !(lower >= 'a' && lower <= 'z' && lower == (b.bytes[i] | ' ')))
            return false;
    }
    return true;
}

static inline bool sv_ends_in_any_case(sv_word word, const char *ending)
{
    const sv_word end = sv_word_of(ending);
    return end.length <= word.length &&
           sv_equals_in_any_case(sv_word_after(word, word.length - end.length), end);
}

static inline bool sv_is_one_token(sv_word word)
{
    sv_word rest = word;
    return word.length > 0 && sv_take_token(&rest).length == word.length;
}

static inline sv_word sv_trim(sv_word text)
{
    while (text.length > 0 && sv_is_separator(text.bytes[0]))
        text = (sv_word){text.bytes + 1, text.length - 1};
    while (text.length > 0 && sv_is_separator(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

/* An empty or NULL prefix means that the text has no labels. */
static inline bool sv_is_label(sv_word word, const char *prefix)
{
    return prefix && prefix[0] != '\0' && sv_word_starts_with(word, prefix);
}

/* A packed list is strings laid end to end in `text`, with count + 1 offsets. This gives one. */
static inline sv_word sv_packed_at(const char *text, const size_t *offsets, size_t index)
{
    return (sv_word){text + offsets[index], offsets[index + 1] - offsets[index]};
}

/* Checks a caller's packed list: that it is there, and that its offsets never fall. */
sv_status sv_packed_check(const char *text, const size_t *offsets, size_t count, sv_error *error);
sv_status sv_packed_check_groups(const char *text, const size_t *offsets, size_t count, size_t each,
                                 sv_error *error);

#endif
