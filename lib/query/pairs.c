/* Near-duplicates: each word searches for the later words whose cosine with it is high enough. */
#include "base/error.h"
#include "base/pipeline.h"
#include "query/indexing.h"
#include "query/probe.h"
#include "query/scan.h"

#include <math.h>

constexpr float DEFAULT_RECALL = 0.998F;

/* Comparing every pair of this many words takes no longer than making an index would. */
constexpr size_t MOST_WORDS_TO_SCAN = 4096;

constexpr uint32_t WORDS_PER_JOB = 64;

typedef struct finder {
    sv_searcher searcher;
    sv_index own_index; /* built here if the model has none */
    float threshold;
    uint32_t next_id;
    sv_pairs_fn report;
    void *user;
    sv_reporter reporter;
    double indexing_share; /* the fraction of the reported progress that building it takes */
} finder;

typedef struct job {
    uint32_t first;
    uint32_t end;
    sv_buffer pairs;
    sv_buffer matches;
    sv_index_query query;
} job;

static void release_job(void *argument)
{
    job *job = argument;
    free(job->pairs.bytes);
    free(job->matches.bytes);
    sv_index_query_release(&job->query);
}

static sv_status choose_words(void *context, void *argument, bool *ended, sv_error *error)
{
    finder *self = context;
    job *job = argument;
    job->first = self->next_id;
    job->end = (uint32_t)sv_min(job->first + WORDS_PER_JOB, self->searcher.limit);
    self->next_id = job->end;
    *ended = job->first == job->end;
    /* Jobs are reused, so each allocates its scratch only once. */
    if (self->searcher.index && !job->query.point)
        return sv_index_query_init(&job->query, self->searcher.index, error);
    return SV_OK;
}

static sv_status find_partners(const finder *self, job *job, uint32_t id, sv_error *error)
{
    const sv_searcher *searcher = &self->searcher;
    float unit[SV_MOST_DIM];
    bool is_nonzero = false;
    SV_TRY(sv_rows_read_unit(searcher->words, &searcher->model->kernels, id, unit, &is_nonzero,
                             error));
    if (!is_nonzero)
        return SV_OK;
    const sv_question question = {.units = unit, .terms = 1, .first_id = id + 1};
    sv_shortlist list = {.searcher = searcher,
                         .question = &question,
                         .threshold = self->threshold,
                         .all = &job->matches};
    job->matches.length = 0;
    SV_TRY(searcher->index ? sv_probe_one(&list, &job->query, error) : sv_scan_one(&list, error));

    sv_match *matches = (sv_match *)job->matches.bytes;
    const size_t count = job->matches.length / sizeof *matches;
    static_assert(offsetof(sv_match, id) == 0, "sv_compare_ids must see a match's id");
    if (count > 1)
        qsort(matches, count, sizeof *matches, sv_compare_ids);
    for (size_t i = 0; i < count; i++) {
        const sv_pair pair = {.first = id, .second = matches[i].id, .cosine = matches[i].score};
        SV_TRY(sv_check_memory(sv_buffer_append(&job->pairs, &pair, sizeof pair), "pairs", error));
    }
    return SV_OK;
}

static sv_status find_pairs(const void *context, void *argument, sv_error *error)
{
    job *job = argument;
    job->pairs.length = 0;
    for (uint32_t id = job->first; id < job->end; id++)
        SV_TRY(find_partners(context, job, id, error));
    return SV_OK;
}

static sv_status report_pairs(void *context, void *argument, sv_error *error)
{
    const finder *self = context;
    const job *job = argument;
    const size_t count = job->pairs.length / sizeof(sv_pair);
    const int32_t result =
        count > 0 ? self->report(self->user, (const sv_pair *)job->pairs.bytes, count) : 0;
    if (result != 0)
        return sv_fail(error, SV_ERROR_CALLBACK, "the callback for pairs returned %d", result);
    const double done = (double)job->end / (double)self->searcher.limit;
    return sv_report(&self->reporter, self->indexing_share + (1 - self->indexing_share) * done, 0,
                     error);
}

static sv_status run(finder *self, sv_error *error)
{
    static const sv_pipeline pipeline = {.job_size = sizeof(job),
                                         .begin = choose_words,
                                         .work = find_pairs,
                                         .end = report_pairs,
                                         .release = release_job};
    sv_searcher *searcher = &self->searcher;
    const sv_index *index = &searcher->model->index;
    if (searcher->search.recall == 1 || searcher->limit <= MOST_WORDS_TO_SCAN) {
        index = nullptr;
    } else if (!sv_index_exists(index)) {
        index = &self->own_index;
        self->indexing_share = 0.3;
        SV_TRY(sv_index_make(&self->own_index, searcher->model, searcher->search.threads,
                             &self->reporter, self->indexing_share, error));
    }
    SV_TRY(sv_searcher_prepare(searcher, index, error));
    return sv_pipeline_run(&pipeline, searcher->search.threads, self, error);
}

sv_status sv_model_find_pairs(const sv_model *model, const sv_pairing *pairing, sv_pairs_fn report,
                              sv_progress_fn progress, void *user, sv_error *error)
{
    SV_REQUIRE(pairing, error);
    SV_REQUIRE(report, error);
    sv_pairing asked;
    SV_TRY(sv_take_sized(&asked, sizeof asked, pairing, error));
    if (!(asked.above > 0 && asked.above <= 1))
        return sv_fail(error, SV_ERROR_ARGUMENT,
                       "the cosine of pairs must be above 0, and at most 1");
    const sv_search search = {.size = sizeof search,
                              .k = 1,
                              .limit = asked.limit,
                              .threads = asked.threads,
                              .recall = asked.recall == 0 ? DEFAULT_RECALL : asked.recall};
    /* Rounding must not hide exact duplicates from a search for a cosine of 1. */
    finder self = {.threshold = fminf(asked.above, SV_SAME_DIRECTION),
                   .report = report,
                   .user = user,
                   .reporter = sv_reporter_start(progress, user, "finding pairs")};
    SV_TRY(sv_searcher_init(&self.searcher, model, &search, 0, nullptr, 0, error));
    const sv_status status = run(&self, error);
    sv_index_release(&self.own_index);
    sv_searcher_release(&self.searcher);
    return status;
}
