/* A hash set of byte strings, numbered in the order of adding. A zeroed table is empty. */
#ifndef SV_TEXT_WORD_TABLE_H
#define SV_TEXT_WORD_TABLE_H

#include "text/word.h"

typedef struct sv_slot {
    uint32_t hash;
    uint32_t number; /* the word's index plus one; 0 in an empty slot */
} sv_slot;

typedef struct sv_word_table {
    sv_buffer text;    /* the words, end to end */
    uint64_t *offsets; /* count + 1 places in the text */
    size_t offset_capacity;
    sv_slot *slots;    /* probed linearly from the hash */
    size_t slot_count; /* a power of two */
    uint32_t count;
} sv_word_table;

void sv_word_table_release(sv_word_table *table);

/* Empties the table and keeps its memory. */
void sv_word_table_clear(sv_word_table *table);

uint32_t sv_word_hash(sv_word word);

/* Returns the word's index, or SV_NO_WORD. */
uint32_t sv_word_table_find(const sv_word_table *table, sv_word word);

/* Finds the word, or adds it at the end. Returns its index, or SV_NO_WORD if memory runs out. */
uint32_t sv_word_table_add(sv_word_table *table, sv_word word, uint32_t hash);

/* Drops the words for which `keep` says no. It is asked in order; the rest are numbered afresh. */
void sv_word_table_filter(sv_word_table *table, bool (*keep)(void *context, uint32_t index),
                          void *context);

static inline sv_word sv_word_table_at(const sv_word_table *table, uint32_t index)
{
    const uint64_t *offsets = table->offsets + index;
    return (sv_word){table->text.bytes + offsets[0], offsets[1] - offsets[0]};
}

static inline void sv_word_table_prefetch(const sv_word_table *table, uint32_t hash)
{
    if (table->slot_count > 0)
        __builtin_prefetch(&table->slots[hash & (table->slot_count - 1)]);
}

/*
 * Guesses a word's index from the first two slots of its probe, without comparing text. The guess
 * is only good for prefetching. The table must not be empty.
 */
static inline uint32_t sv_word_table_guess(const sv_word_table *table, uint32_t hash)
{
    const sv_slot *slots = table->slots;
    const size_t mask = table->slot_count - 1;
    const uint32_t number = slots[(hash + (slots[hash & mask].hash != hash)) & mask].number;
    return number - (number > 0);
}

#endif
