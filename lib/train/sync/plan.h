/* How a run is cut into chunks and steps, and dealt out to threads and ranks. */
#ifndef SV_TRAIN_SYNC_PLAN_H
#define SV_TRAIN_SYNC_PLAN_H

#include "corpus/corpus.h"

typedef struct sv_plan {
    uint64_t seed;
    uint64_t epochs;
    float rate; /* at the start */

    size_t chunk_length; /* what a thread takes at a time, in codes: words and line ends */
    bool mixes_passages;
    size_t passage_length; /* A chunk is passages from places evenly spread over the corpus. */
    size_t chunk_count;    /* in an epoch, on this rank */
    uint64_t chunk_stride; /* from one that is trained to the next; it reaches them all */
    float chunk_share;     /* of all ranks' text */
    uint32_t threads;

    /* Copies of the parameters, for local SGD: one for each thread, or for each rank, or none. */
    uint32_t copies;
    uint64_t all_copies;   /* over all ranks */
    float copy_saturation; /* a factor on the saturation of merge.h */

    /* A step is a chunk, or under local SGD a round. All ranks take the same number. */
    uint64_t steps_per_epoch;
} sv_plan;

/* `word_cost` is the multiplications for a word of the text, roughly. `comm` may be NULL. */
sv_status sv_plan_make(sv_plan *plan, const sv_options *options, const sv_corpus *corpus,
                       double word_cost, sv_comm *comm, sv_error *error);

static inline uint64_t sv_plan_steps(const sv_plan *plan)
{
    return plan->steps_per_epoch * plan->epochs;
}

/* At least 1. */
static inline double sv_plan_other_copies(const sv_plan *plan)
{
    return plan->all_copies > 1 ? (double)plan->all_copies - 1 : 1;
}

/* The learning rate once a fraction of the run is done. */
static inline float sv_plan_rate(const sv_plan *plan, uint64_t done, uint64_t total)
{
    return plan->rate * (float)(1 - (double)done / (double)total);
}

/* Where a chunk's first passage starts. Chunks are numbered on through the epochs. */
uint64_t sv_plan_chunk_start(const sv_plan *plan, uint64_t chunk);

#endif
