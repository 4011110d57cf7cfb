#include "base/arena.h"

static void *take(sv_arena *arena, void *(*allocate)(size_t, size_t), size_t count, size_t size)
{
    void *block = nullptr;
    if (sv_reserve(&arena->blocks, &arena->capacity, arena->count + 1, sizeof *arena->blocks))
        block = arena->blocks[arena->count++] = allocate(count, size);
    arena->failed |= block == nullptr;
    return block;
}

void *sv_arena_take(sv_arena *arena, size_t count, size_t size)
{
    return take(arena, sv_allocate_private, count, size);
}

void *sv_arena_take_unset(sv_arena *arena, size_t count, size_t size)
{
    return take(arena, sv_allocate_aligned, count, size);
}

void sv_arena_release(sv_arena *arena)
{
    for (size_t i = 0; i < arena->count; i++)
        free(arena->blocks[i]);
    free(arena->blocks);
    *arena = (sv_arena){};
}
