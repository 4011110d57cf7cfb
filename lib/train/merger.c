#include "train/merger.h"

#include "base/error.h"
#include "train/merge.h"

#include <math.h>

enum {
    OWNED_IN_A_BATCH = 512,
    LOOK_AHEAD = 6
};

/* ---- Which rows are due when ---- */

static void count_uses(const sv_trainer *trainer, float *uses)
{
    const sv_model *model = trainer->model;
    for (uint32_t word = 0; word < model->output.count; word++) {
        uses[model->input.count + word] = trainer->output_uses[word];
        if (!trainer->plan.subwords) {
            uses[word] = trainer->replay.uses[word];
            continue;
        }
        const sv_bag bag = trainer->bags.of_word[word];
        for (uint32_t i = 0; i < bag.count; i++)
            uses[trainer->bags.members[bag.first + i].row] += trainer->replay.uses[word];
    }
}

/*
 * The uses that a row may have between two merges, over all copies, as fitted by measurement. The
 * n-grams' rows are most of the traffic between ranks, and can wait longer.
 */
static double uses_between_merges(const sv_trainer *trainer, size_t row)
{
    const double usual = 96 / sqrt((double)trainer->all_copies);
    if (!trainer->comm || !trainer->plan.subwords || row >= trainer->model->input.count)
        return usual;
    return usual * (sv_trainer_is_a_pair(trainer) ? 16 : 1.5);
}

static void sort_rows(const sv_trainer *trainer, sv_merger *merger, const float *uses,
                      uint8_t *levels, size_t count)
{
    const double rounds = (double)trainer->steps_per_epoch;
    size_t places[SV_LEVELS] = {0};
    for (size_t row = 0; row < count; row++) {
        const double period = uses_between_merges(trainer, row) * rounds / uses[row];
        levels[row] = (uint8_t)ilogb(fmin(fmax(period, 1), 1U << (SV_LEVELS - 1)));
        merger->level_ends[levels[row]]++;
    }
    for (int level = 1; level < SV_LEVELS; level++) {
        places[level] = merger->level_ends[level - 1];
        merger->level_ends[level] += places[level];
    }
    for (size_t row = 0; row < count; row++) {
        const double period = (double)sv_min(1ULL << levels[row], merger->cycle_rounds);
        const double own_uses = uses[row] / rounds * period / (double)trainer->all_copies;
        merger->rows[places[levels[row]]++] = (sv_due_row){(uint32_t)row, (float)own_uses};
    }
}

/*
 * Merging a row costs as much as training on a few words, so a cycle has many words for each
 * row.
 */
static uint64_t plan_cycle(const sv_trainer *trainer, size_t row_count)
{
    enum {
        WORDS_FOR_A_ROW = 16
    };
    const double words = (double)sv_corpus_total_tokens(trainer->replay.corpus);
    const double copies = (double)trainer->all_copies;
    const double cycles = ceil(words / copies / ((double)row_count * WORDS_FOR_A_ROW));
    return sv_divide_up(trainer->steps_per_epoch, (size_t)cycles);
}

sv_status sv_merger_create(sv_trainer *trainer, sv_error *error)
{
    const size_t count = trainer->model->input.count + trainer->model->output.count;
    sv_merger *merger = trainer->merger = sv_allocate(1, sizeof *merger);
    SV_TRY(sv_check_memory(merger, "merging", error));
    merger->rows = sv_allocate(count, sizeof *merger->rows);
    merger->sums = sv_allocate_private(OWNED_IN_A_BATCH, trainer->plan.stride * sizeof(float));
    merger->votes = sv_allocate(OWNED_IN_A_BATCH, sizeof *merger->votes);
    merger->cycle_rounds = plan_cycle(trainer, count);
    float *uses = sv_allocate(count, sizeof *uses);
    uint8_t *levels = sv_allocate(count, sizeof *levels);
    const bool allocated = merger->rows && merger->sums && merger->votes && uses && levels;
    if (allocated) {
        count_uses(trainer, uses);
        sort_rows(trainer, merger, uses, levels, count);
    }
    free(uses);
    free(levels);
    return sv_check_memory(allocated, "merging", error);
}

void sv_merger_destroy(sv_merger *merger)
{
    if (!merger)
        return;
    free(merger->rows);
    free(merger->sums);
    free(merger->votes);
    free(merger->merged.bytes);
    free(merger);
}

static size_t count_due(const sv_merger *merger, sv_merging merging)
{
    return merger->level_ends[__builtin_ctzll(merging.rounds | 1ULL << (SV_LEVELS - 1))];
}

/* ---- Merging one row ---- */

static float *row_in(const sv_trainer *trainer, float *input, float *output, size_t row)
{
    const size_t inputs = trainer->model->input.count;
    return row < inputs ? input + row * trainer->plan.stride
                        : output + (row - inputs) * trainer->plan.stride;
}

static float *agreed_row(const sv_trainer *trainer, size_t row)
{
    return row_in(trainer, trainer->model->input.owned, trainer->model->output.owned, row);
}

static float *copied_row(const sv_trainer *trainer, uint32_t copy, size_t row)
{
    return row_in(trainer, trainer->weights[copy].input, trainer->weights[copy].output, row);
}

static void fetch(const sv_trainer *trainer, size_t row)
{
    for (size_t d = 0; d < trainer->plan.width; d += SV_LINE_FLOATS) {
        __builtin_prefetch(agreed_row(trainer, row) + d);
        for (uint32_t copy = 0; copy < sv_min(trainer->plan.copies, 2); copy++)
            __builtin_prefetch(copied_row(trainer, copy, row) + d);
    }
}

static void fold(const sv_trainer *trainer, float *sum, sv_votes *votes, const float *change)
{
    const sv_kernels *kernels = &trainer->model->kernels;
    const size_t width = trainer->plan.width;
    float square = 0;
    kernels->dot_rows(&square, &change, 1, change, width);
    if (votes->count == 0)
        memcpy(sum, change, width * sizeof *sum);
    else
        kernels->add_to_rows(&sum, &(float){1}, 1, change, width);
    *votes = (sv_votes){votes->count + 1, votes->squares + square};
}

/*
 * Changes that agree correct the same error, and must be averaged, or frequent rows blow up. Those
 * at right angles have learnt different things, and must be summed, or rare rows starve. `settling`
 * is how much of its error a copy can have shed: while that is small, even like changes add up.
 */
static void weigh(const sv_trainer *trainer, float *sum, sv_votes votes, float settling)
{
    if (votes.count < 2)
        return;
    const float length = sv_norm(&trainer->model->kernels, sum, trainer->plan.width);
    const float agreeing_others = length * length / (votes.squares + FLT_MIN) - 1;
    const float caution = 0.25F * sqrtf((float)trainer->all_copies); /* fitted on 2 to 32 copies */
    const float divisor = 1 + fminf(settling, caution) * agreeing_others;
    if (divisor > 1)
        sv_scale(sum, 1 / fminf(divisor, (float)votes.count), trainer->plan.width);
}

/* Returns whether any copy here has touched the row. */
static bool fold_copies(const sv_trainer *trainer, sv_due_row due, sv_merging merging, float *sum)
{
    const size_t width = trainer->plan.width;
    const float *agreed = agreed_row(trainer, due.row);
    sv_votes votes = {0};
    for (uint32_t copy = 0; copy < trainer->plan.copies; copy++) {
        const float *now = copied_row(trainer, copy, due.row);
        if (memcmp((const char *)now, (const char *)agreed, width * sizeof *now) == 0)
            continue;
        float change[SV_MOST_DIM];
        sv_find_change(&trainer->model->kernels, change, agreed, now, width);
        fold(trainer, sum, &votes, change);
    }
    weigh(trainer, sum, votes, merging.settling_per_use * due.uses);
    return votes.count > 0;
}

static void apply(const sv_trainer *trainer, size_t row, const float *sum)
{
    float *agreed = agreed_row(trainer, row);
    trainer->model->kernels.add_to_rows(&agreed, &(float){1}, 1, sum, trainer->plan.width);
    for (uint32_t copy = 0; copy < trainer->plan.copies; copy++)
        memcpy(copied_row(trainer, copy, row), agreed, trainer->plan.width * sizeof *agreed);
}

void sv_merge_here(const sv_trainer *trainer, sv_merging merging, uint32_t thread)
{
    enum {
        RUN = 64
    };
    const sv_due_row *rows = trainer->merger->rows;
    const size_t due = count_due(trainer->merger, merging);
    for (size_t first = (size_t)thread * RUN; first < due;
         first += (size_t)trainer->plan.threads * RUN) {
        for (size_t i = first, end = sv_min(first + RUN, due); i < end; i++) {
            float sum[SV_MOST_DIM];
            fetch(trainer, rows[sv_min(i + LOOK_AHEAD, end - 1)].row);
            if (fold_copies(trainer, rows[i], merging, sum))
                apply(trainer, rows[i].row, sum);
        }
    }
}

/* ---- Across ranks: each row of a batch goes to one rank, which sends the sum to all ---- */

typedef struct batch {
    const sv_trainer *trainer;
    sv_merging merging;
    const sv_due_row *rows;
    uint32_t count;
} batch;

/* A row's place in the batch, and then its change, unpadded. */
static size_t record_size(const sv_trainer *trainer)
{
    return sizeof(uint32_t) + sv_model_dim(trainer->model) * sizeof(float);
}

static sv_status pack(const batch *batch, sv_buffer *box, uint32_t place, const float *change,
                      sv_error *error)
{
    return sv_check_memory(
        sv_buffer_append(box, &place, sizeof place) &&
            sv_buffer_append(box, change, record_size(batch->trainer) - sizeof place),
        "merging", error);
}

static void take_change(const batch *batch, uint32_t place, const float *change)
{
    const sv_trainer *trainer = batch->trainer;
    const size_t slot = place / trainer->comm->cluster.ranks;
    fold(trainer, trainer->merger->sums + slot * trainer->plan.stride,
         &trainer->merger->votes[slot], change);
}

static void take_sum(const batch *batch, uint32_t place, const float *sum)
{
    apply(batch->trainer, batch->rows[place].row, sum);
}

static sv_status unpack(const batch *batch,
                        void (*take)(const struct batch *, uint32_t, const float *),
                        sv_error *error)
{
    const sv_comm *comm = batch->trainer->comm;
    const size_t size = record_size(batch->trainer);
    float change[SV_MOST_DIM];
    memset(change, 0, batch->trainer->plan.width * sizeof *change);
    for (uint32_t rank = 0; rank < comm->cluster.ranks; rank++) {
        const sv_buffer *box = &comm->incoming[rank];
        for (size_t at = 0; at < box->length; at += size) {
            uint32_t place = batch->count;
            if (at + size <= box->length)
                memcpy(&place, box->bytes + at, sizeof place);
            if (place >= batch->count)
                return sv_comm_fail_out_of_step(rank, error);
            memcpy(change, box->bytes + at + sizeof place, size - sizeof place);
            take(batch, place, change);
        }
    }
    return SV_OK;
}

static sv_status merge_batch(const batch *batch, sv_error *error)
{
    const sv_trainer *trainer = batch->trainer;
    sv_merger *merger = trainer->merger;
    sv_comm *comm = trainer->comm;
    const uint32_t ranks = comm->cluster.ranks;
    for (uint32_t place = 0; place < batch->count; place++) {
        float sum[SV_MOST_DIM];
        fetch(trainer, batch->rows[sv_min(place + LOOK_AHEAD, batch->count - 1)].row);
        if (fold_copies(trainer, batch->rows[place], batch->merging, sum))
            SV_TRY(pack(batch, &comm->outgoing[place % ranks], place, sum, error));
    }
    SV_TRY(sv_comm_all_to_all(comm, error));
    memset(merger->votes, 0, OWNED_IN_A_BATCH * sizeof *merger->votes);
    SV_TRY(unpack(batch, take_change, error));

    merger->merged.length = 0;
    const float settling_per_use =
        batch->merging.settling_per_use * (float)trainer->all_copies / (float)ranks;
    for (uint32_t slot = 0, place = comm->cluster.rank; place < batch->count;
         slot++, place += ranks) {
        float *sum = merger->sums + slot * trainer->plan.stride;
        weigh(trainer, sum, merger->votes[slot], settling_per_use * batch->rows[place].uses);
        if (merger->votes[slot].count > 0)
            SV_TRY(pack(batch, &merger->merged, place, sum, error));
    }
    SV_TRY(sv_comm_all_gather(comm, merger->merged.bytes, merger->merged.length, error));
    return unpack(batch, take_sum, error);
}

sv_status sv_merge_across_ranks(const sv_trainer *trainer, sv_merging merging, sv_error *error)
{
    const size_t due = count_due(trainer->merger, merging);
    const size_t most = (size_t)OWNED_IN_A_BATCH * trainer->comm->cluster.ranks;
    for (size_t first = 0; first < due; first += most)
        SV_TRY(merge_batch(&(batch){trainer, merging, trainer->merger->rows + first,
                                    (uint32_t)sv_min(most, due - first)},
                           error));
    return SV_OK;
}
