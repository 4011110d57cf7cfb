#include "model/spelling_index.h"

#include "base/error.h"
#include "base/random.h"
#include "corpus/frequencies.h"

enum {
    ID_BITS = 20, /* Words past the first million are mostly misspellings themselves. */
    MOST_WORDS = 1 << ID_BITS,
    SLOTS_FOR_A_WORD = 4,
};

static uint32_t slot_of(const sv_spelling_index *index, uint64_t hash)
{
    return sv_scale_bits((uint32_t)(hash >> 32), index->slot_count);
}

/* An entry keeps more bits of the hash above the word's id, to filter out most collisions. */
static uint32_t tag_of(uint64_t hash)
{
    return (uint32_t)hash << ID_BITS;
}

/*
 * A counting sort. The first pass counts each slot's entries. The second, with the end of each slot
 * in `starts`, fills them backwards, and so leaves their starts there and their ids in order.
 */
static sv_status file_words(sv_spelling_index *index, const sv_vocab *vocab, uint32_t count,
                            sv_error *error)
{
    for (uint32_t id = count; id-- > 0;) {
        sv_word word;
        sv_letters letters;
        uint64_t hashes[SV_MOST_LETTERS + 1];
        SV_TRY(sv_vocab_at(vocab, id, &word, error));
        const size_t keys =
            sv_letters_of(word, &letters) ? sv_letters_hash_deletions(&letters, hashes) : 0;
        for (size_t i = 0; i < keys; i++) {
            uint32_t *start = &index->starts[slot_of(index, hashes[i])];
            if (!index->entries)
                ++*start;
            else if (*start > 0) /* A mapped file could have been overwritten between the passes. */
                index->entries[--*start] = tag_of(hashes[i]) | id;
        }
    }
    return SV_OK;
}

sv_status sv_spelling_index_make(sv_spelling_index *index, const sv_vocab *vocab, sv_error *error)
{
    const uint32_t count = (uint32_t)sv_min(sv_vocab_size(vocab), MOST_WORDS);
    SV_TRY(sv_vocab_estimate_counts(vocab, &index->counts, nullptr, error));
    index->slot_count = SLOTS_FOR_A_WORD * count;
    index->starts = sv_allocate_private((size_t)index->slot_count + 1, sizeof *index->starts);
    SV_TRY(sv_check_memory(index->starts, "the index of spellings", error));
    SV_TRY(file_words(index, vocab, count, error));
    for (uint32_t slot = 0; slot < index->slot_count; slot++)
        index->starts[slot + 1] += index->starts[slot];
    index->entries = sv_allocate_private(index->starts[index->slot_count], sizeof *index->entries);
    SV_TRY(sv_check_memory(index->entries, "the index of spellings", error));
    return file_words(index, vocab, count, error);
}

void sv_spelling_index_release(sv_spelling_index *index)
{
    free(index->starts);
    free(index->entries);
    free(index->counts);
    *index = (sv_spelling_index){};
}

/* Keeps the ids in order. Returns false if this one is past all that there is room for. */
static bool add_candidate(sv_candidates *candidates, uint32_t id)
{
    size_t place = candidates->count;
    while (place > 0 && candidates->ids[place - 1] > id)
        place--;
    if (place == SV_MOST_CANDIDATES)
        return false;
    if (place > 0 && candidates->ids[place - 1] == id)
        return true;
    candidates->count = sv_min(candidates->count + 1, SV_MOST_CANDIDATES);
    memmove(candidates->ids + place + 1, candidates->ids + place,
            (candidates->count - 1 - place) * sizeof id);
    candidates->ids[place] = id;
    return true;
}

void sv_spelling_index_find(const sv_spelling_index *index, const sv_letters *typed,
                            sv_candidates *candidates)
{
    uint64_t hashes[SV_MOST_LETTERS + 1];
    const size_t keys = sv_letters_hash_deletions(typed, hashes);
    for (size_t i = 0; i < keys; i++)
        __builtin_prefetch(&index->entries[index->starts[slot_of(index, hashes[i])]]);
    for (size_t i = 0; i < keys; i++) {
        const uint32_t *slot = &index->starts[slot_of(index, hashes[i])];
        for (uint32_t at = slot[0]; at < slot[1]; at++) {
            const uint32_t id = index->entries[at] ^ tag_of(hashes[i]);
            if (id < MOST_WORDS && !add_candidate(candidates, id))
                break;
        }
    }
}
