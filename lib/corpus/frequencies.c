#include "corpus/frequencies.h"

#include "base/error.h"

/*
 * Zipf's law, with the two regimes that large corpora show: counts fall as 1 / rank among the words
 * of everyday use, and as 1 / rank^2 past them.
 */
static double relative_frequency(size_t rank)
{
    const double mandelbrot_shift = 1.7;
    const double everyday_words = 20000;
    return 1 / (((double)rank + mandelbrot_shift) * (1 + (double)rank / everyday_words));
}

sv_status sv_vocab_estimate_counts(const sv_vocab *vocab, float **counts, bool *are_estimates,
                                   sv_error *error)
{
    const uint32_t size = sv_vocab_size(vocab);
    *counts = sv_allocate(size, sizeof **counts);
    SV_TRY(sv_check_memory(*counts, "the words' frequencies", error));
    bool has_counts = false;
    for (uint32_t id = 0; id < size; id++) {
        uint64_t count = 0;
        SV_TRY(sv_vocab_count(vocab, id, &count, error));
        (*counts)[id] = (float)count;
        has_counts |= count > 1; /* A .bin made from a .vec file gives every word a count of 1. */
    }
    if (are_estimates)
        *are_estimates = !has_counts;
    if (has_counts)
        return SV_OK;
    /* Most tools end their vocabulary at a count of 5, and published vectors at far more. */
    const double last_count = 10;
    for (uint32_t id = 0; id < size; id++)
        (*counts)[id] = (float)(last_count * relative_frequency(id) / relative_frequency(size - 1));
    return SV_OK;
}
