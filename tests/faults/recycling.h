/* The allocator beneath the faults, which uses large blocks again under AddressSanitizer. */
#ifndef TESTS_RECYCLING_H
#define TESTS_RECYCLING_H

#include <stddef.h>

/* Returns a block of exactly this size that an earlier attempt freed, or null if there is none. */
void *reuse_block(size_t size, size_t alignment);

/* Takes the place of free. */
void retire_block(void *memory);

/* Lets the blocks that have been retired so far be used again. */
void recycle_blocks(void);

#endif
