/*
 * The set of n-grams that training saw. The buckets cannot tell us this, because nearly any n-gram
 * collides with one that is in use. The set is a hash table: half of an n-gram's 64-bit hash
 * chooses a slot, and the other half is stored there as its fingerprint. An unseen n-gram is
 * mistaken for a seen one about once in 500 million lookups.
 */
#ifndef SV_MODEL_FINGERPRINTS_H
#define SV_MODEL_FINGERPRINTS_H

#include "io/image.h"
#include "text/ngrams.h"

/* With no slots at all, the set has not been made. */
typedef struct sv_fingerprints {
    uint32_t *slots; /* probed linearly; 0 is empty */
    size_t count;
    const sv_image *image; /* where the slots lie, if they are not ours */
} sv_fingerprints;

/* The number of slots for a set of this many distinct n-grams. */
static inline size_t sv_fingerprint_slots(size_t ngrams)
{
    return ngrams + ngrams / 3 + 1;
}

/* Takes the n-grams of `vocab` that have a row in `model`. */
sv_status sv_fingerprints_make(sv_fingerprints *set, const sv_model *model, const sv_vocab *vocab,
                               sv_error *error);
sv_status sv_fingerprints_copy(const sv_fingerprints *set, sv_fingerprints *copy, sv_error *error);
void sv_fingerprints_release(sv_fingerprints *set);

sv_status sv_fingerprints_contain_any(const sv_fingerprints *set, sv_ngrams ngrams, bool *found,
                                      sv_error *error);

#endif
