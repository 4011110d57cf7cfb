/* How many vectors the kernels hold in registers at once. */
#ifndef SV_KERNELS_BLOCKS_H
#define SV_KERNELS_BLOCKS_H

#include "base/memory.h"
#include "kernels/simd.h"

enum {
    BLOCK = REGISTERS == 32 ? 4 : 3,
    ROW_BLOCK = 8, /* vectors of a single row held at once */
};

/* Splits what is left so as to avoid a block of one, which would wait on its own additions. */
INLINE size_t next_block(size_t left)
{
    return left == BLOCK + 1 ? BLOCK - 1 : sv_min(left, BLOCK);
}

/* Calls `kernel` with the block size as a constant. */
#define WITH_BLOCK(size, kernel, ...)                                                              \
    ((size) == BLOCK ? kernel(BLOCK, __VA_ARGS__)                                                  \
     : (size) == 3   ? kernel(3, __VA_ARGS__)                                                      \
     : (size) == 2   ? kernel(2, __VA_ARGS__)                                                      \
                     : kernel(1, __VA_ARGS__))

#define WITH_ROW_BLOCK(size, kernel, ...)                                                          \
    ((size) == 8   ? kernel(8, __VA_ARGS__)                                                        \
     : (size) == 7 ? kernel(7, __VA_ARGS__)                                                        \
     : (size) == 6 ? kernel(6, __VA_ARGS__)                                                        \
     : (size) == 5 ? kernel(5, __VA_ARGS__)                                                        \
     : (size) == 4 ? kernel(4, __VA_ARGS__)                                                        \
                   : WITH_BLOCK(size, kernel, __VA_ARGS__))

#endif
