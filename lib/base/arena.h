/* Allocations that are released together, and whose failure is checked once, after the last. */
#ifndef SV_BASE_ARENA_H
#define SV_BASE_ARENA_H

#include "base/memory.h"

/* A zeroed struct is valid and empty. */
typedef struct sv_arena {
    void **blocks;
    size_t count;
    size_t capacity;
    bool failed;
} sv_arena;

/* Returns zeroed memory that shares no cache line with other memory, or NULL and sets `failed`. */
void *sv_arena_take(sv_arena *arena, size_t count, size_t size);

/* The same, but not zeroed, so that its pages are first touched by the thread that uses them. */
void *sv_arena_take_unset(sv_arena *arena, size_t count, size_t size);

void sv_arena_release(sv_arena *arena);

#endif
