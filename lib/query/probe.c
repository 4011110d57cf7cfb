#include "query/probe.h"

#include "base/error.h"
#include "base/parallel.h"
#include "model/best.h"

/*
 * A neighbour is missed either because its cell is not probed, or because its sign code
 * underestimates its cosine. Of the misses that the recall allows, this share goes to the first.
 */
constexpr float SHARE_MISSED_BY_CELLS = 0.75F;

constexpr size_t NO_NEXT_CELL = SIZE_MAX;

/* The distance between two unit vectors with this cosine. It is never 0, so it can be a divisor. */
static float distance_at(float cosine)
{
    if (cosine < -1)
        return 2;
    return sqrtf(2 - 2 * (cosine < SV_SAME_DIRECTION ? cosine : SV_SAME_DIRECTION));
}

/*
 * The unit that margins are measured in. A close match can be in another cell only if the border
 * between the cells is just as close, so the margin it needs grows with its distance. A far match
 * may be several cells away, and there the margin grows with the square of the distance.
 */
static float margin_unit(float cosine)
{
    constexpr float close = 0.4F; /* about the distance of a tenth neighbour among documents */
    const float distance = distance_at(cosine);
    return distance * (distance > close ? distance : close);
}

/* A centroid's score is (|q|^2 - its squared distance) / 2, and |q|^2 cancels here. */
float sv_probe_margin_needed(const sv_index_query *query, uint32_t cell, float worst_cosine)
{
    return 2 * (query->nearest_score - query->scores[cell]) / margin_unit(worst_cosine);
}

typedef struct prober {
    sv_shortlist *list;
    const sv_index *index;
    sv_index_query *query;
    float squared_length; /* of the query's point */
    sv_code_query signs;
    size_t candidate_count; /* in query->candidates */
    float margin;
    /* An estimate is raised by this many standard errors, so that it is seldom too low. */
    float deviations;
} prober;

static float squared_distance(const prober *self, size_t cell)
{
    const float square = self->squared_length - 2 * self->query->scores[cell];
    return square > 0 ? square : 0;
}

/* Nothing can beat k matches that have the query's own direction. */
static bool is_finished(const prober *self)
{
    return !self->list->all && self->list->threshold >= SV_SAME_DIRECTION;
}

/*
 * The standard error of an estimate, before the row's scale is applied. The sign code contributes
 * 0.6 |q - c|. Each lookup table adds a uniform rounding error of variance step^2 / 12, which
 * matters only where the query is very near its matches.
 */
static float estimate_error(const prober *self, float squared_distance)
{
    const float tables = (float)self->index->width / 4;
    return sqrtf(0.36F * squared_distance + tables * self->signs.step * self->signs.step / 12);
}

/* A cell's blocks, or NULL if the cell does not exist or its blocks are out of bounds. */
static const char *blocks_of(const sv_index *index, size_t number)
{
    if (number >= index->parts[SV_INDEX_CELLS].count)
        return nullptr;
    const sv_cell *cell = sv_index_item(index, SV_INDEX_CELLS, number);
    const size_t end = (size_t)cell->first_block + cell->block_count;
    return end <= index->parts[SV_INDEX_BLOCKS].count
               ? sv_index_item(index, SV_INDEX_BLOCKS, cell->first_block)
               : nullptr;
}

/*
 * Scores a cell's words by their sign codes, and shortlists those that may reach the threshold.
 * `next` is the cell to prefetch, or NO_NEXT_CELL.
 */
static sv_status probe_cell(prober *self, size_t number, size_t next, sv_error *error)
{
    /*
     * Rounding to bytes moves the query and the centroid by about 1.3% of their length. The error
     * in their product is that times |q| |c| / sqrt(width), and this is three times as much.
     */
    const float rounding = 0.04F * self->squared_length / sqrtf((float)self->index->width);
    const sv_index *index = self->index;
    const sv_cell *cell = sv_index_item(index, SV_INDEX_CELLS, number);
    const size_t block_size = sv_index_item_size(index, SV_INDEX_BLOCKS);
    const char *blocks = blocks_of(index, number);
    if (!blocks)
        return sv_fail(error, SV_ERROR_DATA, "the model is damaged: cell %zu is out of bounds",
                       number);
    SV_TRY(sv_image_check(index->image, blocks, cell->block_count * block_size, error));

    const float square = squared_distance(self, number);
    const float base = 1 - square / 2 + rounding;
    sv_code_query signs = self->signs;
    signs.bias += self->deviations * estimate_error(self, square);
    self->query->scores[number] = -INFINITY; /* so that the cell is not probed again */
    for (size_t i = 0; i < cell->block_count && !is_finished(self); i++) {
        const sv_code_block *block = (const sv_code_block *)(blocks + i * block_size);
        const uint32_t *ids = sv_index_block_ids(index, block);
        signs.upcoming =
            i + 1 < cell->block_count ? blocks + (i + 1) * block_size : blocks_of(index, next);
        float scores[SV_BLOCK_ROWS];
        uint64_t marks = self->list->searcher->model->kernels.score_signs(
            scores, block, &signs, self->list->threshold - base);
        for (; marks; marks &= marks - 1) {
            const size_t row = (size_t)__builtin_ctzll(marks);
            SV_TRY(sv_shortlist_add(
                self->list, (sv_match){.id = ids[row], .score = base + scores[row]}, error));
        }
    }
    return SV_OK;
}

/* The lowest score that a centroid can have and still be within this share of the margin. */
static float lowest_within_margin(const prober *self, float share)
{
    return self->query->nearest_score -
           share * self->margin * margin_unit(self->list->threshold) / 2;
}

/*
 * The margin was calibrated on the index's own words. It says little about a query that is far from
 * all of them, or from all those that it may match. So a cell is also probed if it could plausibly
 * hold a match, supposing that its residuals point in random directions. The squared distance of
 * such a point has the mean |q - c|^2 + radius^2, and the standard deviation 2 |q - c| radius /
 * sqrt(dim). The spread is the number of deviations allowed, over sqrt(dim).
 */
static float plausible_spread(const prober *self)
{
    /* A cell has a few hundred points, so its best is about three deviations above its mean. */
    return (self->deviations + 3) / sqrtf((float)self->index->dim);
}

static bool is_plausible(const prober *self, size_t cell)
{
    const sv_cell *cells = self->index->parts[SV_INDEX_CELLS].items;
    const float radius = cells[cell].radius;
    const float distance = distance_at(self->list->threshold);
    const float least_square =
        squared_distance(self, cell) + radius * (radius - 2 * plausible_spread(self) * distance);
    return least_square <= distance * distance;
}

/*
 * Lists the cells that may need probing. The threshold only rises, so a cell that is ruled out now
 * stays ruled out. Whatever its radius, a cell is not plausible if |q - c|^2 is above distance^2 (1
 * + spread^2).
 */
static void list_candidates(prober *self)
{
    const float spread = plausible_spread(self);
    const float distance = distance_at(self->list->threshold);
    const float lowest_plausible =
        (self->squared_length - distance * distance * (1 + spread * spread)) / 2;
    const float lowest = self->list->threshold == -INFINITY
                             ? -FLT_MAX
                             : fminf(lowest_within_margin(self, 1), lowest_plausible);
    const size_t cells = self->index->parts[SV_INDEX_CELLS].count;
    const float *scores = self->query->scores;
    uint32_t *candidates = self->query->candidates;
    size_t count = 0;
    for (uint32_t cell = 0; cell < cells; cell++) {
        candidates[count] = cell;
        count += scores[cell] >= lowest;
    }
    self->candidate_count = count;
}

/* The first place in the list, from `place` on, whose cell's score is not below `lowest`. */
static size_t find_candidate(const prober *self, size_t place, float lowest)
{
    const sv_index_query *query = self->query;
    while (place < self->candidate_count && query->scores[query->candidates[place]] < lowest)
        place++;
    return place;
}

/*
 * Near cells should be probed first, to raise the threshold early. Sorting the cells would cost
 * more than it saved, so this is called a few times with a growing share of the margin.
 */
static sv_status probe_within_margin(prober *self, float share, sv_error *error)
{
    const uint32_t *cells = self->query->candidates;
    size_t next = find_candidate(self, 0, lowest_within_margin(self, share));
    for (size_t place = next; place < self->candidate_count; place = next) {
        const float lowest = lowest_within_margin(self, share);
        next = find_candidate(self, place + 1, lowest);
        if (self->query->scores[cells[place]] >= lowest)
            SV_TRY(probe_cell(self, cells[place],
                              next < self->candidate_count ? cells[next] : NO_NEXT_CELL, error));
    }
    return sv_shortlist_flush(self->list, error);
}

static sv_status probe_plausible(prober *self, sv_error *error)
{
    for (size_t place = 0; place < self->candidate_count; place++) {
        const uint32_t cell = self->query->candidates[place];
        const bool lacks_matches = self->list->threshold == -INFINITY;
        if (self->query->scores[cell] > -INFINITY && (lacks_matches || is_plausible(self, cell)))
            SV_TRY(probe_cell(self, cell, NO_NEXT_CELL, error));
    }
    return sv_shortlist_flush(self->list, error);
}

static void set_recall(prober *self, float recall)
{
    const float *margins = self->index->parts[SV_INDEX_MARGINS].items;
    const size_t count = self->index->parts[SV_INDEX_MARGINS].count;
    const float missed = 1 - recall;
    const size_t given_up = (size_t)(SHARE_MISSED_BY_CELLS * missed * (float)(count - 1));
    self->margin = margins[count - 1 - given_up];
    /*
     * This was fitted to measurements. It is small because most neighbours are well above the
     * threshold, and are found even if they are underestimated.
     */
    self->deviations = -0.42F * logf(missed);
}

sv_status sv_probe_one(sv_shortlist *list, sv_index_query *query, sv_error *error)
{
    static const float MARGIN_SHARES[] = {0.25F, 0.5F, 1};
    const sv_index *index = list->searcher->index;
    const sv_kernels *kernels = &list->searcher->model->kernels;
    int8_t tables[4 * SV_MOST_DIM];
    SV_TRY(sv_index_query_set(query, kernels, list->question->units, error));
    prober self = {.list = list,
                   .index = index,
                   .query = query,
                   .squared_length = sv_dot(kernels, query->point, query->point, index->width),
                   .signs = sv_signs_encode_query(query->point, index->width, tables)};
    set_recall(&self, list->searcher->search.recall);
    SV_TRY(probe_cell(&self, query->nearest_cell, NO_NEXT_CELL, error));
    SV_TRY(sv_shortlist_flush(list, error));
    list_candidates(&self);
    for (size_t pass = 0; pass < SV_COUNT_OF(MARGIN_SHARES); pass++)
        SV_TRY(probe_within_margin(&self, MARGIN_SHARES[pass], error));
    return probe_plausible(&self, error);
}

typedef struct batch {
    const sv_searcher *searcher;
    const sv_question *questions;
    sv_match *matches;
} batch;

static sv_status probe_some(void *context, size_t first, size_t end, uint32_t, sv_error *error)
{
    const batch *self = context;
    const size_t k = self->searcher->search.k;
    sv_index_query query;
    SV_TRY(sv_index_query_init(&query, self->searcher->index, error));
    sv_status status = SV_OK;
    for (size_t i = first; status == SV_OK && i < end; i++) {
        sv_match *best = self->matches + i * k;
        sv_shortlist list = sv_shortlist_of_best(self->searcher, &self->questions[i], best, k);
        if (self->questions[i].answerable)
            status = sv_probe_one(&list, &query, error);
        sv_best_sort(best, k);
    }
    sv_index_query_release(&query);
    return status;
}

sv_status sv_probe_batch(const sv_searcher *searcher, const sv_question *questions, size_t count,
                         sv_match *matches, sv_error *error)
{
    constexpr size_t questions_per_task = 8;
    batch self = {.searcher = searcher, .questions = questions, .matches = matches};
    return sv_parallel_for(searcher->search.threads, count, questions_per_task, probe_some, &self,
                           error);
}
