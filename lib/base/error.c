#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *sv_version(void)
{
    return SV_VERSION;
}

const char *sv_status_text(sv_status status)
{
    static const char *const texts[] = {
        [SV_OK] = "success",
        [SV_ERROR_ARGUMENT] = "invalid argument",
        [SV_ERROR_OPTION] = "invalid option",
        [SV_ERROR_STATE] = "calls in the wrong order",
        [SV_ERROR_MEMORY] = "out of memory",
        [SV_ERROR_THREAD] = "cannot start a thread",
        [SV_ERROR_IO] = "input or output failed",
        [SV_ERROR_CALLBACK] = "a callback failed",
        [SV_ERROR_CANCELLED] = "cancelled",
        [SV_ERROR_DATA] = "unusable data",
        [SV_ERROR_LIMIT] = "past a limit",
        [SV_ERROR_DIVERGED] = "training diverged",
        [SV_ERROR_NOT_FOUND] = "word not found",
        [SV_ERROR_UNSUPPORTED] = "not supported",
    };
    const bool known = status >= 0 && (size_t)status < sizeof texts / sizeof *texts;
    return known ? texts[status] : "unknown status";
}

static bool is_usable(const sv_error *error)
{
    return error && error->size >= sizeof *error;
}

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ' || byte == 0x7F;
}

void sv_error_set(sv_error *error, sv_status status, const char *format, ...)
{
    if (!is_usable(error))
        return;
    error->status = status;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);

    /* A path may contain control characters, and the message is promised to be one line. */
    for (char *byte = error->message; *byte; byte++)
        if (is_control(*byte))
            *byte = '?';
}

void sv_error_locate(sv_error *error, const char *format, ...)
{
    if (!is_usable(error))
        return;
    const sv_error cause = *error;
    char place[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    sv_error_set(error, cause.status, "%s: %s", place, cause.message);
}

void sv_error_set_system(sv_error *error, const char *action, const char *path)
{
    char reason[128] = "unknown error";
    (void)strerror_r(errno, reason, sizeof reason);
    sv_error_set(error, SV_ERROR_IO, "cannot %s '%.300s': %s", action, path, reason);
}

/* A public struct starts with its size. An implausible one means that the caller did not set it. */
static sv_status read_size(const void *sized, uint64_t *size, sv_error *error)
{
    enum {
        LARGEST = 4096
    };
    memcpy(size, sized, sizeof *size);
    if (*size < sizeof *size || *size > LARGEST)
        return sv_fail(error, SV_ERROR_ARGUMENT, "the struct's size field is not set");
    return SV_OK;
}

sv_status sv_give_sized(void *destination, const void *source, size_t our_size, sv_error *error)
{
    uint64_t size = 0;
    SV_TRY(read_size(destination, &size, error));
    size = size < our_size ? size : our_size;
    memcpy(destination, source, size);
    memcpy(destination, &size, sizeof size);
    return SV_OK;
}

sv_status sv_take_sized(void *destination, size_t our_size, const void *source, sv_error *error)
{
    uint64_t size = 0;
    SV_TRY(read_size(source, &size, error));
    for (size_t at = our_size; at < size; at++)
        if (((const char *)source)[at] != 0)
            return sv_fail(error, SV_ERROR_UNSUPPORTED,
                           "the struct sets a field that this release does not have");
    memset(destination, 0, our_size);
    memcpy(destination, source, size < our_size ? size : our_size);
    return SV_OK;
}

/*
 * Long text is cut at the first character boundary after SHORT_ENOUGH bytes. LONGEST is the limit
 * for invalid UTF-8, which may have no boundary.
 */
sv_quoted sv_quote(const char *bytes, size_t length)
{
    enum {
        SHORT_ENOUGH = 64,
        LONGEST = 80
    };
    sv_quoted quoted = {"'"};
    size_t used = 1;
    size_t i = 0;
    for (; i < length && used < LONGEST; i++) {
        const bool starts_character = (bytes[i] & 0xC0) != 0x80;
        if (used >= SHORT_ENOUGH && starts_character)
            break;
        if (is_control(bytes[i]))
            used += (size_t)snprintf(quoted.text + used, 5, "\\x%02x", (unsigned char)bytes[i]);
        else
            quoted.text[used++] = bytes[i];
    }
    (void)snprintf(quoted.text + used, sizeof quoted.text - used, "%s", i < length ? "...'" : "'");
    return quoted;
}
