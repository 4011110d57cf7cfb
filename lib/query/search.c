/*
 * Threads take blocks of words, and each keeps its own best matches. A few questions are scored row
 * by row, at the speed of memory. Many are scored as one product, with a column for each.
 */
#include "query/search.h"

#include "base/error.h"
#include "base/parallel.h"
#include "model/best.h"

enum {
    FEW_COLUMNS = 4,
    BLOCK_ROWS = 48,    /* whose scores stay in the nearest cache */
    PANEL_COLUMNS = 64, /* of questions, kept together in memory */
    ROWS_PER_TASK = 64 * BLOCK_ROWS,
};

sv_status sv_searcher_init(sv_searcher *searcher, const sv_model *model, const sv_search *search,
                           size_t count, const sv_match *matches, size_t capacity, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(search, error);
    SV_REQUIRE_ARRAY(matches, count, error);
    const size_t words = sv_vocab_size(model->vocab);
    *searcher = (sv_searcher){.model = model};
    sv_search *given = &searcher->search;
    SV_TRY(sv_take_sized(given, sizeof *given, search, error));
    if (given->k == 0 || given->threads > SV_MOST_THREADS || given->analogy < SV_ANALOGY_ADD ||
        given->analogy > SV_ANALOGY_MUL)
        return sv_fail(error, SV_ERROR_ARGUMENT,
                       "a search needs a k above 0, at most %d threads and a known kind of analogy",
                       SV_MOST_THREADS);
    SV_TRY(sv_check_batch(capacity, count, given->k, error));
    given->threads = (uint32_t)sv_max(given->threads, 1);
    searcher->limit = given->limit > 0 ? sv_min(given->limit, words) : words;
    if (given->excluded_count == 0)
        return SV_OK;

    SV_REQUIRE(given->excluded, error);
    searcher->excluded = sv_allocate(sv_divide_up(words, 64), sizeof(uint64_t));
    SV_TRY(sv_check_memory(searcher->excluded, "searching", error));
    for (size_t i = 0; i < given->excluded_count; i++)
        if (given->excluded[i] < words)
            searcher->excluded[given->excluded[i] / 64] |= 1ULL << given->excluded[i] % 64;
    return SV_OK;
}

void sv_searcher_release(sv_searcher *searcher)
{
    free(searcher->excluded);
}

int sv_compare_ids(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

typedef struct scan {
    const sv_searcher *searcher;
    const sv_search_index *index;
    const sv_question *questions;
    const float *vectors;
    size_t count;
    size_t terms;
    size_t k;
    float *panels; /* [panel][term][dim][PANEL_COLUMNS], or NULL for a few questions */
    /* Each thread's: */
    sv_match *best;    /* [count][k] */
    float *thresholds; /* [count, padded]: the scores to beat */
    float *scratch;    /* [BLOCK_ROWS][dim], then [terms][BLOCK_ROWS][PANEL_COLUMNS] */
} scan;

static size_t padded_count(const scan *scan)
{
    return sv_round_up(scan->count, PANEL_COLUMNS);
}

static size_t scratch_size(const scan *scan)
{
    return scan->panels ? BLOCK_ROWS * (sv_padded_stride(scan->index->words.dim) +
                                        scan->terms * PANEL_COLUMNS)
                        : scan->terms * ROWS_PER_TASK;
}

static void offer(const scan *scan, uint32_t worker, size_t question, size_t id, float score)
{
    const sv_question *asked = &scan->questions[question];
    if (sv_searcher_excludes(scan->searcher, id) ||
        bsearch(&(uint32_t){(uint32_t)id}, asked->own_ids, asked->own_count, sizeof(uint32_t),
                sv_compare_ids))
        return;
    sv_match *best = scan->best + (worker * scan->count + question) * scan->k;
    sv_best_offer(best, scan->k, (sv_match){.id = (uint32_t)id, .score = score});
    scan->thresholds[worker * padded_count(scan) + question] = best[0].score;
}

/* Levy and Goldberg's 3CosMul, on cosines moved to lie between 0 and 1. */
static float multiply_cosines(float a, float b, float c)
{
    return (1 + b) * (1 + c) / (2 * (1 + a) + 4e-6F);
}

static sv_status scan_singly(void *context, size_t first, size_t end, uint32_t worker,
                             sv_error *error)
{
    const scan *scan = context;
    const sv_rows *words = &scan->index->words;
    const float *inverse_norms = scan->index->inverse_norms + first;
    const size_t rows = end - first;
    float *scores = scan->scratch + worker * scratch_size(scan);
    for (size_t question = 0; question < scan->count; question++) {
        for (size_t term = 0; term < scan->terms; term++) {
            float *cosines = scores + term * rows;
            SV_TRY(sv_rows_dot(words, &scan->searcher->model->kernels, first, rows,
                               scan->vectors + (question * scan->terms + term) * words->dim,
                               cosines, error));
            for (size_t i = 0; i < rows; i++)
                cosines[i] *= inverse_norms[i];
        }
        for (size_t i = 0; i < rows && scan->terms > 1; i++)
            scores[i] = multiply_cosines(scores[i], scores[rows + i], scores[2 * rows + i]);
        const float *threshold = &scan->thresholds[worker * padded_count(scan) + question];
        for (size_t i = 0; i < rows; i++)
            if (scores[i] > *threshold)
                offer(scan, worker, question, first + i, scores[i]);
    }
    return SV_OK;
}

static void scan_panel(const scan *scan, uint32_t worker, size_t question, size_t first,
                       size_t rows, float *units)
{
    enum {
        BLOCK_SCORES = BLOCK_ROWS * PANEL_COLUMNS
    };
    const sv_kernels *kernels = &scan->searcher->model->kernels;
    const size_t dim = scan->index->words.dim;
    const size_t columns =
        sv_min(PANEL_COLUMNS, sv_round_up(scan->count - question, SV_MOST_LANES));
    float *scores = units + BLOCK_ROWS * sv_padded_stride(dim);
    for (size_t term = 0; term < scan->terms; term++) {
        const float *panel = scan->panels + (question * scan->terms + term * PANEL_COLUMNS) * dim;
        kernels->multiply_padded(&(sv_product){.rows = rows,
                                               .columns = columns,
                                               .depth = dim,
                                               .left = {units, dim},
                                               .right = {panel, columns},
                                               .result = scores + term * BLOCK_SCORES,
                                               .result_stride = columns});
    }
    for (size_t i = 0; i < rows * columns && scan->terms > 1; i++)
        scores[i] = multiply_cosines(scores[i], scores[BLOCK_SCORES + i],
                                     scores[(size_t)2 * BLOCK_SCORES + i]);

    const float *thresholds = scan->thresholds + worker * padded_count(scan) + question;
    for (size_t row = 0; row < rows; row++, scores += columns)
        for (uint64_t above = kernels->mark_above(scores, thresholds, columns); above;
             above &= above - 1) {
            const size_t column = (size_t)__builtin_ctzll(above);
            offer(scan, worker, question + column, first + row, scores[column]);
        }
}

static sv_status scan_together(void *context, size_t first, size_t end, uint32_t worker,
                               sv_error *error)
{
    const scan *scan = context;
    const sv_rows *words = &scan->index->words;
    float *units = scan->scratch + worker * scratch_size(scan);
    for (size_t rows = 0; first < end; first += rows) {
        rows = sv_min(BLOCK_ROWS, end - first);
        SV_TRY(sv_rows_read(words, &scan->searcher->model->kernels, first, rows, units, error));
        for (size_t row = 0; row < rows; row++)
            sv_scale(units + row * words->dim, scan->index->inverse_norms[first + row], words->dim);
        for (size_t question = 0; question < scan->count; question += PANEL_COLUMNS)
            scan_panel(scan, worker, question, first, rows, units);
    }
    return SV_OK;
}

static void fill_panels(const scan *scan, size_t dim)
{
    for (size_t question = 0; question < scan->count; question++) {
        const size_t first = question - question % PANEL_COLUMNS;
        const size_t columns =
            sv_min(PANEL_COLUMNS, sv_round_up(scan->count - first, SV_MOST_LANES));
        for (size_t term = 0; term < scan->terms; term++) {
            float *panel = scan->panels + (first * scan->terms + term * PANEL_COLUMNS) * dim;
            for (size_t d = 0; d < dim; d++)
                panel[d * columns + question - first] =
                    scan->vectors[(question * scan->terms + term) * dim + d];
        }
    }
}

static void gather_matches(const scan *scan, uint32_t threads, sv_match *matches)
{
    const size_t wanted = scan->searcher->search.k;
    for (size_t question = 0; question < scan->count; question++, matches += wanted) {
        sv_best_clear(matches, wanted);
        for (size_t worker = 0; worker < threads; worker++)
            for (size_t i = 0; i < scan->k; i++)
                sv_best_offer(matches, wanted,
                              scan->best[(worker * scan->count + question) * scan->k + i]);
        sv_best_sort(matches, wanted);
    }
}

static sv_status run(scan *scan, uint32_t threads, sv_match *matches, sv_error *error)
{
    const size_t dim = scan->index->words.dim;
    const size_t padded = padded_count(scan);
    if (scan->count * scan->terms > FEW_COLUMNS) {
        scan->panels = sv_allocate_private(padded * scan->terms * dim, sizeof(float));
        SV_TRY(sv_check_memory(scan->panels, "searching", error));
        fill_panels(scan, dim);
    }
    scan->best = sv_allocate_aligned(threads * scan->count * scan->k, sizeof(sv_match));
    scan->thresholds = sv_allocate_aligned(threads * padded, sizeof(float));
    scan->scratch = sv_allocate_aligned(threads * scratch_size(scan), sizeof(float));
    SV_TRY(sv_check_memory(scan->best && scan->thresholds && scan->scratch, "searching", error));
    sv_best_clear(scan->best, threads * scan->count * scan->k);
    for (size_t i = 0; i < threads * padded; i++)
        scan->thresholds[i] = i % padded < scan->count && scan->questions[i % padded].answerable
                                  ? -INFINITY
                                  : INFINITY;
    SV_TRY(sv_parallel_for(threads, scan->searcher->limit, ROWS_PER_TASK,
                           scan->panels ? scan_together : scan_singly, scan, error));
    gather_matches(scan, threads, matches);
    return SV_OK;
}

sv_status sv_searcher_run(const sv_searcher *searcher, const sv_question *questions,
                          const float *vectors, size_t count, size_t terms, sv_match *matches,
                          sv_error *error)
{
    const uint32_t threads =
        (uint32_t)sv_min(searcher->search.threads, sv_divide_up(searcher->limit, ROWS_PER_TASK));
    scan scan = {.searcher = searcher,
                 .index = nullptr,
                 .questions = questions,
                 .vectors = vectors,
                 .count = count,
                 .terms = terms,
                 .k = sv_min(searcher->search.k, searcher->limit)};
    SV_TRY(sv_model_search_index(searcher->model, searcher->search.threads, &scan.index, error));
    const sv_status status = run(&scan, threads, matches, error);
    free(scan.panels);
    free(scan.best);
    free(scan.thresholds);
    free(scan.scratch);
    return status;
}
