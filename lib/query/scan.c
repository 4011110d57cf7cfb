#include "query/scan.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/parallel.h"
#include "model/best.h"

/*
 * 3CosMul rises with the cosines of b and c, and falls with that of a. Its bound therefore needs
 * the lowest cosine that a can have, which is minus the highest that -a can.
 */
static void encode_question(const sv_searcher *searcher, const sv_question *question,
                            sv_sketch_query *queries, int8_t *weights)
{
    const size_t dim = searcher->words->dim;
    for (size_t term = 0; term < question->terms; term++) {
        const float sign = question->terms > 1 && term == 0 ? -1 : 1;
        queries[term] = sv_sketch_encode_query(searcher->sketch, &searcher->model->kernels,
                                               question->units + term * dim, dim, sign,
                                               weights + term * searcher->sketch->width);
    }
}

/*
 * Writes an upper bound on the 3CosMul of each word in a block. Marks every row if any bound
 * reaches the threshold, and otherwise none; the shortlist then checks each row.
 */
static uint64_t bound_products(const sv_shortlist *list, const sv_code_block *block,
                               const sv_sketch_query *queries, float *bounds)
{
    float cosines[SV_MOST_TERMS][SV_BLOCK_ROWS];
    for (size_t term = 0; term < SV_MOST_TERMS; term++) {
        list->searcher->model->kernels.score_bytes(cosines[term], block, &queries[term].codes,
                                                   INFINITY);
        for (size_t row = 0; row < SV_BLOCK_ROWS; row++) {
            const float highest = cosines[term][row] + queries[term].constant;
            cosines[term][row] = highest < 1 ? highest : 1;
        }
    }
    int any_reaches = 0;
    for (size_t row = 0; row < SV_BLOCK_ROWS; row++) {
        bounds[row] = sv_three_cos_mul(-cosines[0][row], cosines[1][row], cosines[2][row]);
        any_reaches |= bounds[row] >= list->threshold;
    }
    return any_reaches ? UINT64_MAX : 0;
}

static sv_status scan_block(sv_shortlist *list, const sv_sketch_query *queries, size_t number,
                            bool prefetches_next, sv_error *error)
{
    const sv_code_block *block = sv_sketch_block(list->searcher->sketch, number);
    const bool is_cosine = list->question->terms == 1;
    const float constant = is_cosine ? queries->constant : 0;
    sv_code_query codes = queries->codes;
    if (prefetches_next)
        codes.upcoming = sv_sketch_block(list->searcher->sketch, number + 1);
    float bounds[SV_BLOCK_ROWS];
    uint64_t marks = is_cosine ? list->searcher->model->kernels.score_bytes(
                                     bounds, block, &codes, list->threshold - constant)
                               : bound_products(list, block, queries, bounds);
    for (; marks; marks &= marks - 1) {
        const size_t row = (size_t)__builtin_ctzll(marks);
        const sv_match candidate = {.id = (uint32_t)(number * SV_BLOCK_ROWS + row),
                                    .score = bounds[row] + constant};
        SV_TRY(sv_shortlist_add(list, candidate, error));
    }
    return SV_OK;
}

sv_status sv_scan_one(sv_shortlist *list, sv_error *error)
{
    sv_sketch_query queries[SV_MOST_TERMS];
    int8_t weights[SV_MOST_DIM];
    encode_question(list->searcher, list->question, queries, weights);
    const size_t blocks = sv_divide_up(list->searcher->limit, SV_BLOCK_ROWS);
    for (size_t block = list->question->first_id / SV_BLOCK_ROWS; block < blocks; block++)
        SV_TRY(scan_block(list, queries, block, block + 1 < blocks, error));
    return sv_shortlist_flush(list, error);
}

typedef struct batch {
    const sv_searcher *searcher;
    const sv_question *questions;
    size_t count;
    size_t k;
    uint32_t threads;
    sv_sketch_query *queries; /* [count][terms] */
    sv_shortlist **lists;     /* [threads][count] */
    sv_arena memory;
} batch;

/* Each block is scored against all the questions while it is in L1 cache. */
static sv_status scan_blocks(void *context, size_t first, size_t end, uint32_t worker,
                             sv_error *error)
{
    const batch *self = context;
    sv_shortlist *lists = self->lists[worker];
    const size_t terms = self->questions->terms;
    for (size_t block = first; block < end; block++)
        for (size_t i = 0; i < self->count; i++)
            if (self->questions[i].answerable)
                SV_TRY(scan_block(&lists[i], self->queries + i * terms, block,
                                  i == 0 && block + 1 < end, error));
    for (size_t i = 0; i < self->count; i++)
        SV_TRY(sv_shortlist_flush(&lists[i], error));
    return SV_OK;
}

static sv_status prepare(batch *self, sv_error *error)
{
    const size_t terms = self->questions->terms;
    const size_t weights_each = terms * self->searcher->sketch->width;
    int8_t *weights = sv_arena_take_unset(&self->memory, self->count, weights_each);
    self->queries = sv_arena_take_unset(&self->memory, self->count * terms, sizeof *self->queries);
    self->lists = sv_arena_take_unset(&self->memory, self->threads, sizeof *self->lists);
    SV_TRY(sv_check_memory(!self->memory.failed, "searching", error));
    for (size_t i = 0; i < self->count; i++)
        encode_question(self->searcher, &self->questions[i], self->queries + i * terms,
                        weights + i * weights_each);
    for (size_t worker = 0; worker < self->threads; worker++) {
        sv_match *best = sv_arena_take_unset(&self->memory, self->count * self->k, sizeof *best);
        self->lists[worker] = sv_arena_take_unset(&self->memory, self->count, sizeof(sv_shortlist));
        SV_TRY(sv_check_memory(!self->memory.failed, "searching", error));
        for (size_t i = 0; i < self->count; i++)
            self->lists[worker][i] = sv_shortlist_of_best(self->searcher, &self->questions[i],
                                                          best + i * self->k, self->k);
    }
    return SV_OK;
}

/* Merges the threads' lists of best matches. */
static void gather_matches(const batch *self, sv_match *matches)
{
    const size_t wanted = self->searcher->search.k;
    for (size_t question = 0; question < self->count; question++, matches += wanted) {
        sv_best_clear(matches, wanted);
        for (size_t worker = 0; worker < self->threads; worker++)
            for (size_t i = 0; i < self->k; i++)
                sv_best_offer(matches, wanted, self->lists[worker][question].best[i]);
        sv_best_sort(matches, wanted);
    }
}

sv_status sv_scan_batch(const sv_searcher *searcher, const sv_question *questions, size_t count,
                        sv_match *matches, sv_error *error)
{
    constexpr size_t blocks_per_task = 64;
    /* Scanning this much takes a few times as long as starting a thread. */
    constexpr size_t least_bytes_per_thread = 2 << 20;
    const size_t blocks = sv_divide_up(searcher->limit, SV_BLOCK_ROWS);
    const size_t bytes = count * blocks * sv_byte_block_size(searcher->sketch->width);
    const size_t useful_threads =
        sv_min(sv_divide_up(bytes, least_bytes_per_thread), sv_divide_up(blocks, blocks_per_task));
    batch self = {.searcher = searcher,
                  .questions = questions,
                  .count = count,
                  .k = sv_min(searcher->search.k, searcher->limit),
                  .threads = (uint32_t)sv_min(searcher->search.threads, useful_threads)};
    sv_status status = prepare(&self, error);
    if (status == SV_OK)
        status = sv_parallel_for(self.threads, blocks, blocks_per_task, scan_blocks, &self, error);
    if (status == SV_OK)
        gather_matches(&self, matches);
    sv_arena_release(&self.memory);
    return status;
}
