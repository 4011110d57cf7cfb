/*
 * The input rows of a batch, as tiles pass along it. A plain row is used where it lies. With
 * subwords, a cached word uses its cached row, and at random uses also syncs it. Any other word is
 * composed into a ring before the first tile that reads it, and pushed back after the last.
 */
#include "train/input/input.h"

/* How many positions ahead the lists of members, and the words' entries, are prefetched. */
enum {
    MEMBERS_AHEAD = 24,
    MEMBER_LINES = 4,
    WORDS_AHEAD = 64
};

bool sv_input_cursor_init(sv_input_cursor *cursor, const sv_input *input,
                          const sv_row_map maps[SV_PARAMETERS_COUNT], size_t capacity,
                          size_t most_held)
{
    size_t ring_size = 1;
    while (ring_size < most_held)
        ring_size *= 2;
    *cursor = (sv_input_cursor){.input = input, .ring_mask = ring_size - 1};
    memcpy(cursor->maps, maps, sizeof cursor->maps);
    sv_arena *memory = &cursor->memory;
    cursor->rows = sv_arena_take_unset(memory, capacity, sizeof *cursor->rows);
    cursor->sizes = sv_arena_take(memory, capacity, sizeof *cursor->sizes);
    cursor->gains = sv_arena_take(memory, capacity, sizeof *cursor->gains);
    cursor->bag_uses = sv_arena_take_unset(memory, capacity + 1, sizeof *cursor->bag_uses);
    cursor->ring = sv_arena_take(memory, 2 * ring_size, input->shape.stride);
    if (memory->failed)
        return false;
    for (size_t position = 0; position < capacity; position++)
        cursor->sizes[position] = cursor->gains[position] = 1;
    return true;
}

void sv_input_cursor_release(sv_input_cursor *cursor)
{
    sv_arena_release(&cursor->memory);
}

static sv_composed ring_row(const sv_input_cursor *cursor, size_t position)
{
    const size_t stride = cursor->input->shape.stride;
    sv_row *now = sv_row_at(cursor->ring, 2 * (position & cursor->ring_mask), stride);
    return (sv_composed){.now = now, .base = sv_row_at(now, 1, stride)};
}

/*
 * Finds the row for each position, and lists in `bag_uses` the positions at which a bag must be
 * read: every use of an uncached word, and a random few of a cached word's. Those cannot be
 * predicted, so there is no branch: each entry is written, and `use` moves past the wanted ones.
 * Returns the end of the list.
 */
static sv_bag_use *plan_bags(sv_input_cursor *cursor, const uint32_t *words, size_t count,
                             sv_random random, float most_gain)
{
    const sv_cache_entry *entries = cursor->input->cache.of_word;
    const sv_bags bags = cursor->input->bags;
    const sv_row_map cached_rows = cursor->maps[SV_CACHED_ROWS];
    const sv_options *options = cursor->input->options;
    sv_bag_use *use = cursor->bag_uses;
    for (uint32_t position = 0; position < count; position++) {
        const uint32_t later = words[sv_min(position + WORDS_AHEAD, count - 1)];
        __builtin_prefetch(&entries[later]);
        __builtin_prefetch(&bags.of_word[later]);

        const sv_cache_entry entry = entries[words[position]];
        const sv_bag bag = bags.of_word[words[position]];
        const bool is_cached = entry.row != SV_NO_ROW;
        sv_row *const places[] = {ring_row(cursor, position).now,
                                  sv_row_map_find(&cached_rows, entry.row * is_cached)};
        cursor->rows[position] = places[is_cached];
        cursor->sizes[position] = sv_context_weight(options, bag.size);
        cursor->gains[position] = bag.gain < most_gain ? bag.gain : most_gain;
        const uint64_t draw = sv_random_next(&random);
        *use = (sv_bag_use){
            .random = (uint32_t)(draw >> 32), .position = position, .entry = entry, .bag = bag};
        use += (uint32_t)draw <= entry.sync_chance;
    }
    return use;
}

static void plan_plain_rows(sv_input_cursor *cursor, const uint32_t *words, size_t count)
{
    const sv_row_map rows = cursor->maps[SV_INPUT_ROWS];
    for (size_t position = 0; position < count; position++)
        cursor->rows[position] = sv_row_map_find(&rows, words[position]);
    const sv_parent *parent = cursor->input->parent;
    if (!parent->evidence)
        return;
    for (size_t position = 0; position < count; position++)
        cursor->gains[position] = sv_parent_input_share(parent, words[position]);
}

void sv_input_begin(sv_input_cursor *cursor, const uint32_t *words, size_t count, sv_random *random,
                    float most_gain, float saturation_per_use)
{
    sv_bag_use *end = cursor->bag_uses;
    cursor->saturation_per_use = saturation_per_use;
    cursor->unlisted = cursor->unfetched = cursor->unacquired = cursor->unreturned = end;
    if (cursor->input->has_bags)
        end = plan_bags(cursor, words, count, (sv_random){sv_random_next(random)}, most_gain);
    else
        plan_plain_rows(cursor, words, count);
    end->position = UINT32_MAX;
}

void sv_input_prefetch(sv_input_cursor *cursor, size_t first, size_t end, sv_tile *tile)
{
    for (size_t position = first; position < end; position++)
        sv_tile_prefetch(tile, cursor->rows[position]);

    const sv_member *members = cursor->input->bags.members;
    /* The list of a bag's rows has to be fetched before the rows can be. */
    for (; cursor->unlisted->position < end + MEMBERS_AHEAD; cursor->unlisted++)
        for (size_t line = 0; line < MEMBER_LINES; line++)
            __builtin_prefetch((const char *)(members + cursor->unlisted->bag.first) +
                               line * SV_CACHE_LINE);
    const sv_row_map rows = cursor->maps[SV_INPUT_ROWS];
    for (; cursor->unfetched->position < end; cursor->unfetched++) {
        const sv_bag_use *use = cursor->unfetched;
        for (size_t i = 0; i < use->bag.count; i++)
            sv_tile_prefetch(tile, sv_row_map_peek(&rows, members[use->bag.first + i].row));
        if (use->entry.row != SV_NO_ROW)
            sv_tile_prefetch(tile, sv_cache_row(cursor->maps, use->entry.row).base);
    }
}

void sv_input_acquire(sv_input_cursor *cursor, size_t end)
{
    const sv_input *input = cursor->input;
    for (; cursor->unacquired->position < end; cursor->unacquired++) {
        const sv_bag_use *use = cursor->unacquired;
        if (use->entry.row == SV_NO_ROW)
            sv_composed_pull(ring_row(cursor, use->position), &input->bags, cursor->maps,
                             &use->bag);
        else
            sv_cache_sync(use->entry, &input->bags, cursor->maps, &use->bag,
                          cursor->saturation_per_use, use->random);
    }
}

void sv_input_return(sv_input_cursor *cursor, size_t end)
{
    for (; cursor->unreturned->position < end; cursor->unreturned++) {
        const sv_bag_use *use = cursor->unreturned;
        if (use->entry.row == SV_NO_ROW)
            sv_composed_push(ring_row(cursor, use->position), &cursor->input->bags, cursor->maps,
                             &use->bag, use->random);
    }
}
