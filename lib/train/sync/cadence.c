#include "train/sync/cadence.h"

#include "train/tuning.h"

#include <math.h>

static size_t merged_rows(const sv_parameters *table)
{
    return table->is_cache ? 0 : table->count;
}

static int level_of(const sv_plan *plan, const sv_parameters *table, size_t row)
{
    const double uses_between = SV_USES_BETWEEN_MERGES / sv_plan_other_copies(plan);
    const double rounds_between = uses_between * (double)plan->steps_per_epoch / table->uses[row];
    return ilogb(fmin(fmax(rounds_between, 1), 1U << (SV_LEVELS - 1)));
}

/*
 * The rounds in a cycle. Merging a row costs as much as training on a few words, so a cycle is long
 * enough to train many words for each row.
 */
static uint64_t count_cycle_rounds(const sv_sync_setup *setup, size_t row_count)
{
    const double words_each = (double)setup->tokens / (double)setup->plan.all_copies;
    const double cycles = ceil(words_each / ((double)row_count * SV_WORDS_FOR_A_MERGED_ROW));
    return sv_divide_up(setup->plan.steps_per_epoch, (size_t)cycles);
}

void sv_cadence_init(sv_cadence *cadence, const sv_sync_setup *setup, sv_arena *memory)
{
    const sv_plan *plan = &setup->plan;
    const sv_parameters *tables = setup->tables;
    size_t count = 0;
    size_t level_sizes[SV_LEVELS] = {};
    for (uint32_t id = 0; id < SV_PARAMETERS_COUNT; id++)
        for (size_t row = 0; row < merged_rows(&tables[id]); row++, count++)
            level_sizes[level_of(plan, &tables[id], row)]++;
    *cadence = (sv_cadence){.rows = sv_arena_take_unset(memory, count, sizeof *cadence->rows),
                            .cycle_rounds = count_cycle_rounds(setup, count)};
    if (!cadence->rows)
        return;

    /* A counting sort. Each level's end starts at its beginning, and moves on as it is filled. */
    for (int level = 1; level < SV_LEVELS; level++)
        cadence->level_ends[level] = cadence->level_ends[level - 1] + level_sizes[level - 1];
    const double share_of_a_round = 1 / (double)(plan->steps_per_epoch * plan->all_copies);
    for (uint32_t id = 0; id < SV_PARAMETERS_COUNT; id++) {
        for (uint32_t row = 0; row < merged_rows(&tables[id]); row++) {
            const int level = level_of(plan, &tables[id], row);
            const double rounds = (double)sv_min(1ULL << level, cadence->cycle_rounds);
            cadence->rows[cadence->level_ends[level]++] =
                (sv_due_row){.table = id,
                             .row = row,
                             .uses = (float)(tables[id].uses[row] * share_of_a_round * rounds)};
        }
    }
}
