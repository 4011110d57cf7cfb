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

static double knob(const char *name, double value)
{
    const char *text = getenv(name);
    return text ? atof(text) : value;
} // KNOB

static int level_of(double uses_in_a_round, double uses_between_merges)
{
    return (int)fmin(fmax(log2(uses_between_merges / uses_in_a_round), 0), SV_LEVELS - 1);
}

static void sort_rows(const sv_trainer *trainer, sv_merger *merger, const float *uses, size_t count)
{
    const double rounds = (double)trainer->steps_per_epoch;
    const double copies = (double)trainer->all_copies;
    const double between = knob("U", 256);
    size_t places[SV_LEVELS] = {0};
    for (size_t row = 0; row < count; row++)
        merger->level_ends[level_of(uses[row] / rounds, between)]++;
    for (int level = 1; level < SV_LEVELS; level++) {
        places[level] = merger->level_ends[level - 1];
        merger->level_ends[level] += places[level];
    }
    for (size_t row = 0; row < count; row++) {
        const int level = level_of(uses[row] / rounds, between);
        const double period = (double)sv_min(1ULL << level, merger->cycle_rounds);
        merger->rows[places[level]++] =
            (sv_due_row){(uint32_t)row, (float)(uses[row] / rounds * period / copies)};
    }
}

/* Merging a row costs as much as training on a few words, so a cycle has many words for each row.
 */
static uint64_t plan_cycle(const sv_trainer *trainer, size_t row_count)
{
    const double WORDS_FOR_A_ROW = knob("C", 16);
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
    merger->touched = sv_allocate(OWNED_IN_A_BATCH, sizeof *merger->touched);
    merger->cycle_rounds = plan_cycle(trainer, count);
    float *uses = sv_allocate(count, sizeof *uses);
    const bool allocated = merger->rows && merger->sums && merger->touched && uses;
    if (allocated) {
        count_uses(trainer, uses);
        sort_rows(trainer, merger, uses, count);
    }
    free(uses);
    return sv_check_memory(allocated, "merging", error);
}

void sv_merger_destroy(sv_merger *merger)
{
    if (!merger)
        return;
    free(merger->rows);
    free(merger->sums);
    free(merger->touched);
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

/* Adds a change to the sum of those before it, holding back what they have done already. */
static void fold(const sv_trainer *trainer, float *sum, bool *touched, const float *change,
                 float settling)
{
    static const float ZEROS[SV_MOST_DIM];
    const sv_kernels *kernels = &trainer->model->kernels;
    const size_t width = trainer->plan.width;
    if (*touched) {
        const float share = sv_merge_share(kernels, change, ZEROS, sum, settling, width);
        kernels->add_to_rows(&sum, &share, 1, change, width);
    } else {
        memcpy(sum, change, width * sizeof *sum);
    }
    *touched = true;
}

/* Returns whether any copy here has touched the row. */
static bool fold_copies(const sv_trainer *trainer, sv_due_row due, sv_merging merging, float *sum)
{
    const size_t width = trainer->plan.width;
    const float *agreed = agreed_row(trainer, due.row);
    bool touched = false;
    for (uint32_t copy = 0; copy < trainer->plan.copies; copy++) {
        const float *now = copied_row(trainer, copy, due.row);
        if (memcmp((const char *)now, (const char *)agreed, width * sizeof *now) == 0)
            continue;
        float change[SV_MOST_DIM];
        sv_find_change(&trainer->model->kernels, change, agreed, now, width);
        fold(trainer, sum, &touched, change, merging.settling_per_use * due.uses);
    }
    return touched;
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
    const size_t slot = place / trainer->mail->cluster.ranks;
    const float uses = batch->rows[place].uses * (float)trainer->plan.copies;
    fold(trainer, trainer->merger->sums + slot * trainer->plan.stride,
         &trainer->merger->touched[slot], change, batch->merging.settling_per_use * uses);
}

static void take_sum(const batch *batch, uint32_t place, const float *sum)
{
    apply(batch->trainer, batch->rows[place].row, sum);
}

static sv_status unpack(const batch *batch,
                        void (*take)(const struct batch *, uint32_t, const float *),
                        sv_error *error)
{
    const sv_mail *mail = batch->trainer->mail;
    const size_t size = record_size(batch->trainer);
    float change[SV_MOST_DIM];
    memset(change, 0, batch->trainer->plan.width * sizeof *change);
    for (uint32_t rank = 0; rank < mail->cluster.ranks; rank++) {
        const sv_buffer *box = &mail->incoming[rank];
        for (size_t at = 0; at < box->length; at += size) {
            uint32_t place = batch->count;
            if (at + size <= box->length)
                memcpy(&place, box->bytes + at, sizeof place);
            if (place >= batch->count)
                return sv_mail_fail_garbled(rank, error);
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
    sv_mail *mail = trainer->mail;
    const uint32_t ranks = mail->cluster.ranks;
    for (uint32_t place = 0; place < batch->count; place++) {
        float sum[SV_MOST_DIM];
        fetch(trainer, batch->rows[sv_min(place + LOOK_AHEAD, batch->count - 1)].row);
        if (fold_copies(trainer, batch->rows[place], batch->merging, sum))
            SV_TRY(pack(batch, &mail->outgoing[place % ranks], place, sum, error));
    }
    SV_TRY(sv_mail_swap(mail, error));
    memset(merger->touched, 0, OWNED_IN_A_BATCH * sizeof *merger->touched);
    SV_TRY(unpack(batch, take_change, error));

    merger->merged.length = 0;
    for (uint32_t slot = 0; slot < OWNED_IN_A_BATCH; slot++)
        if (merger->touched[slot])
            SV_TRY(pack(batch, &merger->merged, slot * ranks + mail->cluster.rank,
                        merger->sums + slot * trainer->plan.stride, error));
    SV_TRY(sv_mail_share(mail, merger->merged.bytes, merger->merged.length, error));
    return unpack(batch, take_sum, error);
}

sv_status sv_merge_across_ranks(const sv_trainer *trainer, sv_merging merging, sv_error *error)
{
    const size_t due = count_due(trainer->merger, merging);
    const size_t most = (size_t)OWNED_IN_A_BATCH * trainer->mail->cluster.ranks;
    for (size_t first = 0; first < due; first += most)
        SV_TRY(merge_batch(&(batch){trainer, merging, trainer->merger->rows + first,
                                    (uint32_t)sv_min(most, due - first)},
                           error));
    return SV_OK;
}
