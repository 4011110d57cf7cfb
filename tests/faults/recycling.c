/* AddressSanitizer maps each large block afresh and unmaps it later, and a sweep would spend most
 * of its time on the page faults. So large blocks are kept from one attempt for the next.
 *
 * Nothing is hidden from the sanitizer. A block is used again only at its exact size, so its red
 * zones stay in place, and it is poisoned from when it is freed until a later attempt takes it. */
#include "recycling.h"

#include <stdint.h>
#include <stdlib.h>

void __real_free(void *memory);

#if __has_feature(address_sanitizer)
#include <malloc.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>

enum {
    SMALLEST_BLOCK = 64 << 10,
    LARGEST_BLOCK = 8 << 20,
    MOST_BLOCKS = 64,
};

typedef struct block {
    void *memory;
    size_t size;
    long attempt; /* in which it was freed */
} block;

static block blocks[MOST_BLOCKS];
static long attempt = 1;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_worth_keeping(size_t size)
{
    return size >= SMALLEST_BLOCK && size <= LARGEST_BLOCK;
}

void *reuse_block(size_t size, size_t alignment)
{
    if (!is_worth_keeping(size))
        return nullptr;
    void *memory = nullptr;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MOST_BLOCKS && !memory; i++) {
        const block kept = blocks[i];
        if (kept.size == size && kept.attempt < attempt &&
            (uintptr_t)kept.memory % alignment == 0) {
            memory = kept.memory;
            blocks[i] = (block){};
            ASAN_UNPOISON_MEMORY_REGION(memory, size);
        }
    }
    pthread_mutex_unlock(&lock);
    return memory;
}

void retire_block(void *memory)
{
    const size_t size = malloc_usable_size(memory);
    if (!is_worth_keeping(size)) {
        __real_free(memory);
        return;
    }
    (void)*(volatile char *)memory; /* A second free is reported here, as a use of poison. */
    ASAN_POISON_MEMORY_REGION(memory, size);
    pthread_mutex_lock(&lock);
    block *oldest = blocks;
    for (size_t i = 1; i < MOST_BLOCKS; i++)
        if (blocks[i].attempt < oldest->attempt)
            oldest = &blocks[i];
    __real_free(oldest->memory);
    *oldest = (block){.memory = memory, .size = size, .attempt = attempt};
    pthread_mutex_unlock(&lock);
}

void recycle_blocks(void)
{
    pthread_mutex_lock(&lock);
    attempt++;
    pthread_mutex_unlock(&lock);
}

#else

void *reuse_block(size_t, size_t)
{
    return nullptr;
}

void retire_block(void *memory)
{
    __real_free(memory);
}

void recycle_blocks(void)
{
}

#endif
