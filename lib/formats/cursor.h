/*
 * Reading the fields of a binary file in order, with bounds checks. In each call, `what` names the
 * field for the error message.
 */
#ifndef SV_FORMATS_CURSOR_H
#define SV_FORMATS_CURSOR_H

#include "base/error.h"
#include "io/image.h"

#include <string.h>

typedef struct sv_cursor {
    const sv_image *image;
    size_t at;
} sv_cursor;

/* Steps over `count` items, and points at them. */
static inline sv_status sv_cursor_skip(sv_cursor *cursor, int64_t count, size_t size,
                                       const char **items, const char *what, sv_error *error)
{
    if (count < 0 || (uint64_t)count > (cursor->image->size - cursor->at) / size)
        return sv_fail(error, SV_ERROR_DATA,
                       "cut off or damaged: %s at byte %zu would run past the end, at byte %zu",
                       what, cursor->at, cursor->image->size);
    *items = cursor->image->bytes + cursor->at;
    cursor->at += (size_t)count * size;
    return SV_OK;
}

static inline sv_status sv_cursor_take(sv_cursor *cursor, void *value, size_t size,
                                       const char *what, sv_error *error)
{
    const char *bytes = nullptr;
    SV_TRY(sv_cursor_skip(cursor, 1, size, &bytes, what, error));
    memcpy(value, bytes, size);
    return SV_OK;
}

static inline sv_status sv_cursor_expect(const sv_cursor *cursor, bool holds, const char *what,
                                         sv_error *error)
{
    if (!holds)
        return sv_fail(error, SV_ERROR_DATA, "damaged before byte %zu: %s does not fit the rest",
                       cursor->at, what);
    return SV_OK;
}

#endif
