#include "text/word_table.h"

#include <string.h>

#include <xxhash.h>

void sv_word_table_release(sv_word_table *table)
{
    free(table->text.bytes);
    free(table->offsets);
    free(table->slots);
    *table = (sv_word_table){};
}

void sv_word_table_clear(sv_word_table *table)
{
    if (table->slots)
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    table->text.length = 0;
    table->count = 0;
}

uint32_t sv_word_hash(sv_word word)
{
    return (uint32_t)XXH3_64bits(word.bytes, word.length);
}

/* The slot that holds the word, or the empty one where it belongs. */
static sv_slot *probe(const sv_word_table *table, sv_word word, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        sv_slot *slot = &table->slots[at & (table->slot_count - 1)];
        if (slot->number == 0)
            return slot;
        if (slot->hash == hash && sv_word_equals(sv_word_table_at(table, slot->number - 1), word))
            return slot;
    }
}

uint32_t sv_word_table_find(const sv_word_table *table, sv_word word)
{
    return table->count ? probe(table, word, sv_word_hash(word))->number - 1 : SV_NO_WORD;
}

static void place(sv_slot *slots, size_t slot_count, sv_slot slot)
{
    size_t at = slot.hash & (slot_count - 1);
    while (slots[at].number != 0)
        at = (at + 1) & (slot_count - 1);
    slots[at] = slot;
}

static bool double_slots(sv_word_table *table)
{
    const size_t slot_count = sv_max(2 * table->slot_count, 16);
    sv_slot *slots = sv_allocate_private(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t at = 0; at < table->slot_count; at++)
        if (table->slots[at].number != 0)
            place(slots, slot_count, table->slots[at]);
    free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    return true;
}

uint32_t sv_word_table_add(sv_word_table *table, sv_word word, uint32_t hash)
{
    if (table->count >= table->slot_count / 8 * 5 && !double_slots(table))
        return SV_NO_WORD;
    sv_slot *slot = probe(table, word, hash);
    if (slot->number != 0)
        return slot->number - 1;

    if (!sv_reserve(&table->offsets, &table->offset_capacity, (size_t)table->count + 2,
                    sizeof *table->offsets))
        return SV_NO_WORD;
    table->offsets[table->count] = table->text.length;
    if (!sv_buffer_append(&table->text, word.bytes, word.length))
        return SV_NO_WORD;
    table->offsets[++table->count] = table->text.length;
    *slot = (sv_slot){.hash = hash, .number = table->count};
    return table->count - 1;
}

void sv_word_table_filter(sv_word_table *table, bool (*keep)(void *context, uint32_t index),
                          void *context)
{
    const uint32_t old_count = table->count;
    sv_word_table_clear(table);
    for (uint64_t index = 0, start = 0, end; index < old_count; index++, start = end) {
        end = table->offsets[index + 1];
        if (!keep(context, (uint32_t)index))
            continue;
        const sv_word word = {table->text.bytes + start, end - start};
        place(table->slots, table->slot_count,
              (sv_slot){.hash = sv_word_hash(word), .number = ++table->count});
        memmove(table->text.bytes + table->text.length, word.bytes, word.length);
        table->text.length += word.length;
        table->offsets[table->count] = table->text.length;
    }
}
