/* Reporting failures to the caller. */
#ifndef SV_BASE_ERROR_H
#define SV_BASE_ERROR_H

#include "subvec.h"

#include <stdckdint.h>

/* Passes a failure up. Only for functions that have nothing of their own to release. */
#define SV_TRY(call)                                                                               \
    do {                                                                                           \
        const sv_status tried = (call);                                                            \
        if (tried != SV_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/*
 * Fills `error` and yields `status`. A macro, so that analysers see that the result is not
 * SV_OK.
 */
#define sv_fail(error, status, ...) (sv_error_set((error), (status), __VA_ARGS__), (status))

/* Refuses a null argument by name. */
#define SV_REQUIRE(pointer, error)                                                                 \
    SV_TRY((pointer) ? SV_OK                                                                       \
                     : sv_fail(error, SV_ERROR_ARGUMENT, "%s: %s is null", __func__, #pointer))

/* The same for an array, which may be null if it is empty, as it is in many languages. */
#define SV_REQUIRE_ARRAY(pointer, count, error)                                                    \
    SV_TRY((pointer) || (count) == 0                                                               \
               ? SV_OK                                                                             \
               : sv_fail(error, SV_ERROR_ARGUMENT, "%s: %s is null", __func__, #pointer))

[[gnu::format(printf, 3, 4)]] void sv_error_set(sv_error *error, sv_status status,
                                                const char *format, ...);

/* Puts "place: " before the message that a callee left. */
[[gnu::format(printf, 2, 3)]] void sv_error_locate(sv_error *error, const char *format, ...);

/* Keeps the message that a callee left, under another status, and returns that. */
static inline sv_status sv_error_recast(sv_error *error, sv_status status)
{
    if (error && error->size >= sizeof *error)
        error->status = status;
    return status;
}

/* "cannot <action> '<path>': <the system's words for errno>" */
void sv_error_set_system(sv_error *error, const char *action, const char *path);

static inline sv_status sv_fail_system(sv_error *error, const char *action, const char *path)
{
    sv_error_set_system(error, action, path);
    return SV_ERROR_IO;
}

static inline sv_status sv_fail_memory(sv_error *error, const char *purpose)
{
    return sv_fail(error, SV_ERROR_MEMORY, "out of memory for %s", purpose);
}

static inline sv_status sv_check_memory(bool allocated, const char *purpose, sv_error *error)
{
    return allocated ? SV_OK : sv_fail_memory(error, purpose);
}

static inline sv_status sv_check_capacity(size_t capacity, size_t needed, sv_error *error)
{
    if (capacity >= needed)
        return SV_OK;
    return sv_fail(error, SV_ERROR_ARGUMENT, "the buffer holds %zu elements but needs %zu",
                   capacity, needed);
}

/* For `count` results of `each` elements, a product that may not fit in a size_t. */
static inline sv_status sv_check_batch(size_t capacity, size_t count, size_t each, sv_error *error)
{
    size_t needed = 0;
    return sv_check_capacity(capacity, ckd_mul(&needed, count, each) ? SIZE_MAX : needed, error);
}

/* Fills a caller's struct that starts with its size, as far as both sides know its fields. */
sv_status sv_give_sized(void *destination, const void *source, size_t our_size, sv_error *error);

/* The reverse: takes a caller's struct, with zeros for the fields that it is too old to have. */
sv_status sv_take_sized(void *destination, size_t our_size, const void *source, sv_error *error);

/* Users' bytes made fit for a message: quoted, cut short, with control characters escaped. */
typedef struct sv_quoted {
    char text[96];
} sv_quoted;

sv_quoted sv_quote(const char *bytes, size_t length);

#endif
