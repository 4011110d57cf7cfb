/* Allocation. Everything here is released with free(), and sizes cannot overflow. */
#ifndef SV_BASE_MEMORY_H
#define SV_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define SV_COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    SV_CACHE_LINE = 64,
    SV_LINE_FLOATS = SV_CACHE_LINE / sizeof(float),
};

/* Zeroed. Returns NULL only on failure, even for a count of 0. */
void *sv_allocate(size_t count, size_t size);

/* Not zeroed. Starts on a cache line, and lies on huge pages if it is large. */
void *sv_allocate_aligned(size_t count, size_t size);

/* Zeroed, and with no cache line in common with anything else: for a thread's own scratch. */
void *sv_allocate_private(size_t count, size_t size);

/* A copy, or NULL on failure. */
void *sv_duplicate(const void *array, size_t count, size_t size);

/* The slow path of sv_reserve: grows the array by at least half. */
bool sv_grow(void *array_address, size_t *capacity, size_t needed, size_t size);

/*
 * Makes room for `needed` elements in the array whose address is given. If memory runs out, returns
 * false and leaves the array as it was.
 */
static inline bool sv_reserve(void *array_address, size_t *capacity, size_t needed, size_t size)
{
    return (needed <= *capacity && *capacity > 0) || sv_grow(array_address, capacity, needed, size);
}

/* A growing string of bytes. Zero is empty. */
typedef struct sv_buffer {
    char *bytes;
    size_t length;
    size_t capacity;
} sv_buffer;

/* Makes room for `more` bytes after the present ones. */
static inline bool sv_buffer_reserve(sv_buffer *buffer, size_t more)
{
    return more <= SIZE_MAX - buffer->length &&
           sv_reserve(&buffer->bytes, &buffer->capacity, buffer->length + more, 1);
}

bool sv_buffer_append(sv_buffer *buffer, const void *bytes, size_t length);

static inline size_t sv_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t sv_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t sv_divide_up(size_t value, size_t unit)
{
    return (value + unit - 1) / unit;
}

static inline size_t sv_round_up(size_t value, size_t unit)
{
    return sv_divide_up(value, unit) * unit;
}

#endif
