/* How many vectors the kernels hold in registers at once. */
#ifndef SV_KERNELS_BLOCKS_H
#define SV_KERNELS_BLOCKS_H

#include "base/memory.h"
#include "kernels/simd.h"

enum {
    BLOCK = REGISTERS == 32 ? 4 : 3,
    ROW_BLOCK = 8, /* vectors of a single row held at once */
};

/*
 * The size of the next block. It avoids leaving a last block of one, whose additions would each
 * have to wait for the one before.
 */
INLINE size_t next_block(size_t left, size_t longest)
{
    return left == longest + 1 && longest > 2 ? longest - 1 : sv_min(left, longest);
}

/*
 * Calls `kernel` with `size` as a compile-time constant, so that its loops unroll and its arrays
 * stay in registers. `longest` must be a constant of at most ROW_BLOCK.
 */
#define WITH_BLOCK(size, longest, kernel, ...)                                                     \
    ((longest) >= 8 && (size) == 8   ? kernel(8, __VA_ARGS__)                                      \
     : (longest) >= 7 && (size) == 7 ? kernel(7, __VA_ARGS__)                                      \
     : (longest) >= 6 && (size) == 6 ? kernel(6, __VA_ARGS__)                                      \
     : (longest) >= 5 && (size) == 5 ? kernel(5, __VA_ARGS__)                                      \
     : (longest) >= 4 && (size) == 4 ? kernel(4, __VA_ARGS__)                                      \
     : (longest) >= 3 && (size) == 3 ? kernel(3, __VA_ARGS__)                                      \
     : (size) == 2                   ? kernel(2, __VA_ARGS__)                                      \
                                     : kernel(1, __VA_ARGS__))

#endif
