#include "query/indexing.h"

#include "base/error.h"
#include "base/random.h"
#include "query/probe.h"
#include "transform/cells.h"

/*
 * Calibration searches exactly for the neighbours of a sample of words, and records the margin that
 * a probe would have needed to find each neighbour. A sample of this size is enough to hit a recall
 * of 0.98 to within about 0.005.
 */
constexpr size_t MOST_TRIALS = 1000;
constexpr uint32_t NEIGHBOURS = 10;

typedef struct calibration {
    sv_index *index;
    const sv_model *model;
    sv_indexing indexing;
    size_t trials;
    uint32_t *ids;
    sv_match *matches; /* [trials][NEIGHBOURS] */
    sv_index_query query;
    size_t margin_count;
    sv_arena memory;
} calibration;

static int compare_floats(const void *left, const void *right)
{
    const float a = *(const float *)left;
    const float b = *(const float *)right;
    return (a > b) - (a < b);
}

static sv_status record_margins(calibration *self, size_t trial, sv_error *error)
{
    const sv_kernels *kernels = &self->model->kernels;
    const sv_match *matches = self->matches + trial * NEIGHBOURS;
    float *margins = self->index->parts[SV_INDEX_MARGINS].items;
    float unit[SV_MOST_DIM];
    SV_TRY(sv_rows_read_unit(self->indexing.rows, kernels, self->ids[trial], unit, nullptr, error));
    SV_TRY(sv_index_query_set(&self->query, kernels, unit, error));
    for (size_t i = 0; i < NEIGHBOURS && matches[i].id != SV_NO_WORD; i++) {
        const uint32_t cell = self->indexing.cells[matches[i].id];
        if (cell != SV_NO_CELL)
            margins[self->margin_count++] =
                sv_probe_margin_needed(&self->query, cell, matches[NEIGHBOURS - 1].score);
    }
    return SV_OK;
}

static sv_status calibrate(calibration *self, sv_error *error)
{
    const uint32_t words = sv_vocab_size(self->model->vocab);
    const sv_search search = {
        .size = sizeof search, .k = NEIGHBOURS, .threads = self->indexing.threads};
    self->trials = sv_min(MOST_TRIALS, words);
    self->ids = sv_arena_take(&self->memory, self->trials, sizeof *self->ids);
    self->matches = sv_arena_take(&self->memory, self->trials * NEIGHBOURS, sizeof *self->matches);
    SV_TRY(sv_index_query_init(&self->query, self->index, error));
    SV_TRY(sv_check_memory(!self->memory.failed, "an index", error));
    SV_TRY(sv_index_allocate(self->index, SV_INDEX_MARGINS, self->trials * NEIGHBOURS, error));

    sv_random random = sv_random_stream(0, words);
    for (size_t trial = 0; trial < self->trials; trial++)
        self->ids[trial] = sv_random_in_stretch(&random, trial, self->trials, words);
    SV_TRY(sv_search_known(self->model, self->ids, self->trials, 1, &search, self->matches, error));
    for (size_t trial = 0; trial < self->trials; trial++)
        SV_TRY(record_margins(self, trial, error));
    /* A search needs at least one margin, so a model with no neighbours keeps a single zero. */
    self->index->parts[SV_INDEX_MARGINS].count = sv_max(self->margin_count, 1);
    qsort(self->index->parts[SV_INDEX_MARGINS].items, self->margin_count, sizeof(float),
          compare_floats);
    return SV_OK;
}

static sv_status make(calibration *self, double share, sv_error *error)
{
    sv_indexing *indexing = &self->indexing;
    SV_TRY(sv_model_word_rows(self->model, indexing->threads, &indexing->rows, error));
    indexing->cells = sv_arena_take(&self->memory, indexing->rows->count, sizeof *indexing->cells);
    SV_TRY(sv_check_memory(indexing->cells, "an index", error));
    SV_TRY(sv_index_fill(self->index, indexing, error));
    SV_TRY(calibrate(self, error));
    SV_TRY(sv_model_check_mapping(self->model, error));
    return sv_report(indexing->reporter, share, 0, error);
}

sv_status sv_index_make(sv_index *index, const sv_model *model, uint32_t threads,
                        const sv_reporter *reporter, double share, sv_error *error)
{
    constexpr double share_of_cells = 0.7;
    calibration self = {.index = index,
                        .model = model,
                        .indexing = {.kernels = &model->kernels,
                                     .threads = threads,
                                     .reporter = reporter,
                                     .share = share_of_cells * share}};
    const sv_status status = make(&self, share, error);
    sv_index_query_release(&self.query);
    sv_arena_release(&self.memory);
    return status;
}

sv_status sv_model_build_index(sv_model *model, const sv_options *options, sv_progress_fn progress,
                               void *user, sv_error *error)
{
    SV_REQUIRE(model, error);
    const sv_reporter reporter = sv_reporter_start(progress, user, "indexing");
    sv_index index = {};
    const sv_status status =
        sv_index_make(&index, model, sv_options_threads(options), &reporter, 1, error);
    if (status != SV_OK) {
        sv_index_release(&index);
        return status;
    }
    sv_index_release(&model->index);
    model->index = index;
    return SV_OK;
}
