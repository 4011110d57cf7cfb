#define _DEFAULT_SOURCE /* madvise */
#include "base/memory.h"

#include <stdckdint.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20
};

void *sv_allocate(size_t count, size_t size)
{
    return calloc(sv_max(count, 1), size);
}

void *sv_allocate_aligned(size_t count, size_t size)
{
    size_t bytes = 0;
    if (ckd_mul(&bytes, sv_max(count, 1), size) || bytes > PTRDIFF_MAX)
        return nullptr;
    const size_t alignment = bytes >= HUGE_PAGE / 4 ? HUGE_PAGE : SV_CACHE_LINE;
    bytes = sv_round_up(bytes, alignment);
    void *memory = aligned_alloc(alignment, bytes);
#ifdef MADV_HUGEPAGE
    /* Rows are visited at random, so with small pages nearly every visit would miss the TLB. */
    if (memory && alignment == HUGE_PAGE)
        (void)madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

void *sv_allocate_private(size_t count, size_t size)
{
    void *memory = sv_allocate_aligned(count, size);
    return memory ? memset(memory, 0, count * size) : nullptr;
}

void *sv_duplicate(const void *array, size_t count, size_t size)
{
    void *memory = sv_allocate_aligned(count, size);
    return memory && count > 0 ? memcpy(memory, array, count * size) : memory;
}

bool sv_grow(void *array_address, size_t *capacity, size_t needed, size_t size)
{
    const size_t grown = sv_max(sv_max(needed, 16), *capacity + *capacity / 2);
    if (grown > PTRDIFF_MAX / size)
        return false;
    void *array = nullptr;
    memcpy(&array, array_address, sizeof array);
    void *moved = realloc(array, grown * size);
    if (!moved)
        return false;
    memcpy(array_address, &moved, sizeof moved);
    *capacity = grown;
    return true;
}

bool sv_buffer_append(sv_buffer *buffer, const void *bytes, size_t length)
{
    if (!sv_buffer_reserve(buffer, length))
        return false;
    if (length > 0)
        memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    return true;
}
