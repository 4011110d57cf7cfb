#include "train/sync/plan.h"

#include "base/error.h"
#include "base/random.h"
#include "train/parameters.h"
#include "train/tuning.h"

#include <math.h>

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

static void cut_chunks(sv_plan *plan, uint64_t corpus_length, size_t longest)
{
    plan->chunk_count = sv_max(1, sv_divide_up(corpus_length, longest));
    const size_t length = sv_max(1, sv_divide_up(corpus_length, plan->chunk_count));
    const size_t shortest = sv_clamp(SV_PASSAGE_LENGTH / sqrt(sv_plan_other_copies(plan)),
                                     SV_SHORTEST_LOCAL_CHUNK, SV_PASSAGE_LENGTH);
    const size_t passages = plan->mixes_passages ? sv_max(1, length / shortest) : 1;
    plan->passage_length = sv_divide_up(length, passages);
    plan->chunk_length = passages * plan->passage_length;
    plan->chunk_stride = (uint64_t)(SV_CHUNK_ORDER_STRIDE * (double)plan->chunk_count) + 1;
    while (greatest_common_divisor(plan->chunk_stride, plan->chunk_count) != 1)
        plan->chunk_stride++;
}

static void plan_threads(sv_plan *plan, const sv_options *options, uint64_t corpus_length,
                         double word_cost)
{
    const uint32_t asked = sv_options_threads(options);
    const double wanted_chunks = fmax(SV_WANTED_CHUNKS, (double)SV_CHUNKS_FOR_A_THREAD * asked);
    const double plentiful = (double)corpus_length * (double)plan->epochs / wanted_chunks;
    cut_chunks(plan, corpus_length,
               sv_clamp(fmin(SV_MOST_CHUNK_MULTIPLICATIONS / word_cost, plentiful),
                        SV_SHORTEST_CHUNK, SV_LONGEST_CHUNK));
    const size_t useful = plan->chunk_count * plan->epochs / SV_CHUNKS_FOR_A_THREAD;
    plan->threads = (uint32_t)sv_min(asked, sv_max(1, sv_min(useful, plan->chunk_count)));
}

/*
 * Sets the length of a round of local SGD. The more copies train without seeing each other, the
 * shorter it must be.
 */
static void plan_rounds(sv_plan *plan, uint64_t corpus_length, double all_codes)
{
    const double round =
        fmin(all_codes * (double)plan->epochs / SV_WANTED_ROUNDS, SV_LONGEST_ROUND) /
        sqrt(sv_plan_other_copies(plan));
    const double each = round / (double)plan->all_copies * plan->copies / plan->threads;
    const size_t longest = sv_max(plan->chunk_length, SV_SHORTEST_LOCAL_CHUNK);
    cut_chunks(plan, corpus_length, sv_clamp(each, SV_SHORTEST_LOCAL_CHUNK, longest));
    const size_t chunks_each = sv_clamp(each / (double)longest + 0.5, 1, SV_MOST_CHUNKS_IN_A_ROUND);
    plan->steps_per_epoch = sv_divide_up(plan->chunk_count, plan->threads * chunks_each);
}

sv_status sv_plan_make(sv_plan *plan, const sv_options *options, const sv_corpus *corpus,
                       double word_cost, sv_comm *comm, sv_error *error)
{
    const uint64_t length = sv_corpus_length(corpus);
    const uint64_t all_codes = sv_corpus_total_tokens(corpus) + sv_corpus_total_sentences(corpus);
    *plan = (sv_plan){.seed = (uint64_t)options->seed,
                      .epochs = (uint64_t)options->epochs,
                      .rate = (float)options->learning_rate,
                      .mixes_passages =
                          sv_options_have_subwords(options) && options->model != SV_CLASSIFIER};
    plan_threads(plan, options, length, word_cost);
    if (options->deterministic && plan->threads > 1)
        plan->copies = plan->threads;
    else if (comm)
        plan->copies = 1;
    plan->steps_per_epoch = plan->chunk_count;

    double all_copies = plan->copies;
    if (comm)
        SV_TRY(sv_comm_sum(comm, &all_copies, 1, error));
    plan->all_copies = (uint64_t)all_copies;
    plan->copy_saturation = (float)(sv_mode_value(&SV_COPY_SATURATIONS, options) *
                                    pow(sv_plan_other_copies(plan), SV_SATURATION_GROWTH));
    if (plan->copies > 0)
        plan_rounds(plan, length, (double)all_codes);
    plan->chunk_share = (float)plan->chunk_length / (float)all_codes;
    if (!comm)
        return SV_OK;
    double all_steps = (double)plan->steps_per_epoch;
    SV_TRY(sv_comm_sum(comm, &all_steps, 1, error));
    plan->steps_per_epoch = sv_divide_up((size_t)all_steps, comm->cluster.ranks);
    return SV_OK;
}

/*
 * An epoch visits its chunks in long strides from a random start. The stride is coprime to their
 * number, so each is visited once.
 */
uint64_t sv_plan_chunk_start(const sv_plan *plan, uint64_t chunk)
{
    const uint64_t count = plan->chunk_count;
    const uint64_t start = sv_scramble(plan->seed + chunk / count);
    const uint64_t place =
        (uint64_t)(((unsigned __int128)(chunk % count) * plan->chunk_stride + start) % count);
    return place * plan->passage_length;
}
