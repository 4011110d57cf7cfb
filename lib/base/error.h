/* Reporting failures to the caller. */
#ifndef SV_BASE_ERROR_H
#define SV_BASE_ERROR_H

#include "subvec.h"

/* Passes a failure up. Only for functions that have nothing of their own to release. */
#define SV_TRY(call)                                                                               \
    do {                                                                                           \
        const sv_status tried = (call);                                                            \
        if (tried != SV_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

/* Fills `error` and yields `status`. A macro, so that analysers see that the result is not SV_OK. */
#define sv_fail(error, status, ...) (sv_error_set((error), (status), __VA_ARGS__), (status))

/* Refuses a null argument by name. */
#define SV_REQUIRE(pointer, error)                                                                 \
    SV_TRY((pointer) ? SV_OK                                                                       \
                     : sv_fail(error, SV_ERROR_ARGUMENT, "%s: %s is null", __func__, #pointer))

__attribute__((format(printf, 3, 4))) void sv_error_set(sv_error *error, sv_status status,
                                                        const char *format, ...);

/* Puts "place: " before the message that a callee left. */
__attribute__((format(printf, 2, 3))) void sv_error_locate(sv_error *error, const char *format,
                                                           ...);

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

static inline sv_status sv_check_capacity(size_t capacity, size_t needed, sv_error *error)
{
    if (capacity >= needed)
        return SV_OK;
    return sv_fail(error, SV_ERROR_ARGUMENT, "the buffer holds %zu elements but needs %zu",
                   capacity, needed);
}

/* Fills a caller's struct that starts with its size, as far as both sides know its fields. */
sv_status sv_copy_sized(void *destination, size_t its_size, const void *source, size_t our_size,
                        sv_error *error);

/* Users' bytes made fit for a message: quoted, cut short, with control characters escaped. */
typedef struct sv_quoted {
    char text[96];
} sv_quoted;

sv_quoted sv_quote(const char *bytes, size_t length);

#endif
