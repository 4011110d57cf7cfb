#include "train/loss/sampler.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>

/*
 * Builds the alias table from `shares`, whose mean is 1. `queue` holds the words below 1 and then
 * the rest. Each word below 1 has its slot filled up by the first of the rest, the donor.
 */
static void pair_slots(sv_sampler *sampler, double *shares, uint32_t *queue)
{
    uint32_t under_end = 0;
    uint32_t over_start = sampler->count;
    for (uint32_t word = 0; word < sampler->count; word++) {
        sampler->slots[word] = (sv_alias){.threshold = UINT32_MAX, .other = word};
        queue[shares[word] < 1 ? under_end++ : --over_start] = word;
    }
    /* A donor that falls below 1 joins the first group when `over_start` moves past it. */
    for (uint32_t next = 0; next < over_start && over_start < sampler->count; next++) {
        const uint32_t word = queue[next];
        const uint32_t donor = queue[over_start];
        sampler->slots[word] =
            (sv_alias){.threshold = (uint32_t)(fmax(shares[word], 0) * UINT32_MAX), .other = donor};
        shares[donor] -= 1 - shares[word];
        over_start += shares[donor] < 1;
    }
}

sv_status sv_sampler_init(sv_sampler *sampler, const uint64_t *counts, uint32_t count, double power,
                          sv_error *error)
{
    *sampler =
        (sv_sampler){.slots = sv_allocate_aligned(count, sizeof *sampler->slots), .count = count};
    double *shares = sv_allocate(count, sizeof *shares);
    uint32_t *queue = sv_allocate(count, sizeof *queue);
    const bool allocated = sampler->slots && shares && queue;
    if (allocated) {
        double total = 0;
        for (uint32_t word = 0; word < count; word++)
            total += shares[word] = counts[word] ? pow((double)counts[word], power) : 0;
        double squares = 0;
        for (uint32_t word = 0; word < count; word++) {
            squares += shares[word] * shares[word];
            shares[word] *= count / total;
        }
        sampler->variety = total * total / squares;
        pair_slots(sampler, shares, queue);
    }
    free(shares);
    free(queue);
    return allocated ? SV_OK : sv_fail_memory(error, "the table of negatives");
}

void sv_sampler_release(sv_sampler *sampler)
{
    free(sampler->slots);
    *sampler = (sv_sampler){};
}
