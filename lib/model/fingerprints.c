#include "model/fingerprints.h"

#include "base/error.h"
#include "base/random.h"
#include "model/model.h"

#include <xxhash.h>

/*
 * The < and > around a word go into the seed, so that the word can be hashed without copying it.
 * The lowest bit is set because zero marks an empty slot.
 */
static uint64_t hash_of(const sv_ngrams *ngrams)
{
    const size_t opens = ngrams->start == 0;
    const size_t closes = ngrams->end == ngrams->wrapped_length;
    const size_t start = ngrams->start + opens - 1;
    const size_t end = ngrams->end - closes - 1;
    return XXH3_64bits_withSeed(ngrams->word + start, end - start, opens + 2 * closes) | 1;
}

static size_t first_slot(uint64_t hash, size_t count)
{
    return sv_scale_bits((uint32_t)(hash >> 32), (uint32_t)count);
}

static size_t next_slot(size_t at, size_t count)
{
    return at + 1 == count ? 0 : at + 1;
}

/* A growing table of full 64-bit hashes, which is used until the final size is known. */
typedef struct draft {
    uint64_t *slots;
    size_t count;
    size_t used;
} draft;

static void insert(draft *draft, uint64_t hash)
{
    size_t at = first_slot(hash, draft->count);
    while (draft->slots[at] != 0 && draft->slots[at] != hash)
        at = next_slot(at, draft->count);
    draft->used += draft->slots[at] == 0;
    draft->slots[at] = hash;
}

static sv_status enlarge(draft *old, size_t least, sv_error *error)
{
    draft larger = {.count = sv_max(2 * old->count, least)};
    if (larger.count > UINT32_MAX)
        return sv_fail(error, SV_ERROR_LIMIT, "the words have more than 2^30 distinct n-grams");
    larger.slots = sv_allocate_private(larger.count, sizeof *larger.slots);
    SV_TRY(sv_check_memory(larger.slots, "the n-grams' fingerprints", error));
    for (size_t at = 0; at < old->count; at++)
        if (old->slots[at] != 0)
            insert(&larger, old->slots[at]);
    free(old->slots);
    *old = larger;
    return SV_OK;
}

/* Each insertion misses the cache, so hashes wait in a queue while their slots are prefetched. */
static sv_status collect(draft *draft, const sv_model *model, const sv_vocab *vocab,
                         sv_error *error)
{
    enum {
        QUEUE = 16,
        SLOTS_FOR_A_WORD = 16 /* A word of prose brings about seven new n-grams. */
    };
    uint64_t waiting[QUEUE];
    size_t count = 0;
    const size_t first_size = sv_min((size_t)SLOTS_FOR_A_WORD * sv_vocab_size(vocab), 1 << 24);
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++) {
        sv_word word;
        SV_TRY(sv_vocab_at(vocab, id, &word, error));
        for (sv_ngrams ngrams = sv_ngrams_of(word.bytes, word.length, &model->options);
             sv_ngrams_next(&ngrams);) {
            uint32_t row = 0;
            SV_TRY(sv_buckets_find(&model->buckets, sv_ngrams_bucket(&ngrams), &row, error));
            if (draft->used + QUEUE >= draft->count / 2)
                SV_TRY(enlarge(draft, sv_max(first_size, 1024), error));
            if (row == SV_NO_ROW)
                continue;
            uint64_t *queued = &waiting[count % QUEUE];
            if (count++ >= QUEUE)
                insert(draft, *queued);
            *queued = hash_of(&ngrams);
            __builtin_prefetch(&draft->slots[first_slot(*queued, draft->count)]);
        }
    }
    for (size_t i = 0; i < sv_min(count, QUEUE); i++)
        insert(draft, waiting[i]);
    return SV_OK;
}

static sv_status compact(sv_fingerprints *set, const draft *draft, sv_error *error)
{
    const size_t count = sv_fingerprint_slots(draft->used);
    uint32_t *slots = sv_allocate(count, sizeof *slots);
    SV_TRY(sv_check_memory(slots, "the n-grams' fingerprints", error));
    for (size_t i = 0; i < draft->count; i++) {
        if (draft->slots[i] == 0)
            continue;
        size_t at = first_slot(draft->slots[i], count);
        while (slots[at] != 0)
            at = next_slot(at, count);
        slots[at] = (uint32_t)draft->slots[i];
    }
    *set = (sv_fingerprints){.slots = slots, .count = count};
    return SV_OK;
}

sv_status sv_fingerprints_make(sv_fingerprints *set, const sv_model *model, const sv_vocab *vocab,
                               sv_error *error)
{
    draft draft = {};
    sv_status status = collect(&draft, model, vocab, error);
    if (status == SV_OK)
        status = compact(set, &draft, error);
    free(draft.slots);
    return status;
}

sv_status sv_fingerprints_copy(const sv_fingerprints *set, sv_fingerprints *copy, sv_error *error)
{
    if (set->count == 0)
        return SV_OK;
    SV_TRY(sv_image_check(set->image, set->slots, set->count * sizeof *set->slots, error));
    *copy = (sv_fingerprints){.slots = sv_duplicate(set->slots, set->count, sizeof *set->slots),
                              .count = set->count};
    return sv_check_memory(copy->slots, "the n-grams' fingerprints", error);
}

void sv_fingerprints_release(sv_fingerprints *set)
{
    if (!set->image)
        free(set->slots);
    *set = (sv_fingerprints){};
}

sv_status sv_fingerprints_contain_any(const sv_fingerprints *set, sv_ngrams ngrams, bool *found,
                                      sv_error *error)
{
    for (*found = false; !*found && sv_ngrams_next(&ngrams);) {
        const uint64_t hash = hash_of(&ngrams);
        size_t at = first_slot(hash, set->count);
        for (size_t step = 0; step < set->count && !*found; step++) {
            SV_TRY(sv_image_check(set->image, set->slots + at, sizeof *set->slots, error));
            if (set->slots[at] == 0)
                break;
            *found = set->slots[at] == (uint32_t)hash;
            at = next_slot(at, set->count);
        }
    }
    return SV_OK;
}
