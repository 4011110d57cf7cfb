/*
 * Drawing words in proportion to a power of their counts, in constant time, by Walker's alias
 * method. The table has an equally likely slot for each word, which it shares with at most one
 * other. A draw picks a slot, and then one of its two words by a threshold.
 */
#ifndef SV_TRAIN_LOSS_SAMPLER_H
#define SV_TRAIN_LOSS_SAMPLER_H

#include "base/random.h"
#include "subvec.h"

typedef struct sv_alias {
    uint32_t threshold; /* Below this a draw is the slot's own word, and otherwise the other. */
    uint32_t other;
} sv_alias;

typedef struct sv_sampler {
    sv_alias *slots;
    uint32_t count;
    double variety; /* the effective number of words: 1 / (sum of squared probabilities) */
} sv_sampler;

/* A word with a count of 0 is never drawn. */
sv_status sv_sampler_init(sv_sampler *sampler, const uint64_t *counts, uint32_t count, double power,
                          sv_error *error);
void sv_sampler_release(sv_sampler *sampler);

static inline uint32_t sv_sampler_slot(const sv_sampler *sampler, uint64_t bits)
{
    return sv_scale_bits((uint32_t)(bits >> 32), sampler->count);
}

/* The word that 64 random bits draw. */
static inline uint32_t sv_sampler_at(const sv_sampler *sampler, uint64_t bits)
{
    const uint32_t own = sv_sampler_slot(sampler, bits);
    const sv_alias slot = sampler->slots[own];
    const uint32_t use_other = -(uint32_t)((uint32_t)bits >= slot.threshold);
    return own ^ ((own ^ slot.other) & use_other);
}

#endif
