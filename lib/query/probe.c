#include "query/probe.h"

#include "base/error.h"
#include "base/parallel.h"
#include "model/best.h"

/* Of the neighbours that may be missed, this share may lie in cells that are not visited. The rest
 * may be misjudged by their signs. */
constexpr float SHARE_MISSED_BY_CELLS = 0.75F;

static float distance_at(float cosine)
{
    const float within_range = cosine < -1                  ? -1
                               : cosine < SV_SAME_DIRECTION ? cosine
                                                            : SV_SAME_DIRECTION;
    return sqrtf(2 - 2 * within_range);
}

/*
 * A close match can lie in another cell only if the border is as close, so its gap grows with its
 * distance. A far match may be several cells away, and there gaps grow with the square.
 */
static float unit_of_reach(float cosine)
{
    constexpr float close = 0.4F; /* about the distance of a tenth neighbour among documents */
    const float distance = distance_at(cosine);
    return distance * (distance > close ? distance : close);
}

/* A centroid's score is half its squared distance, negated, plus what all have in common. */
float sv_probe_margin_needed(const sv_index_query *query, uint32_t cell, float worst_cosine)
{
    return 2 * (query->nearest_score - query->scores[cell]) / unit_of_reach(worst_cosine);
}

typedef struct probe {
    sv_shortlist *list;
    const sv_index *index;
    sv_index_query *query;
    float square; /* of the point's length */
    sv_code_query signs;
    size_t candidates; /* in the position's list */
    float margin;
    float deviations; /* by which an estimate is raised, so that it is seldom too low */
} probe;

static float squared_distance(const probe *self, size_t cell)
{
    const float square = self->square - 2 * self->query->scores[cell];
    return square > 0 ? square : 0;
}

/* Nothing can beat k matches that have the query's own direction. */
static bool is_finished(const probe *self)
{
    return !self->list->all && self->list->threshold >= SV_SAME_DIRECTION;
}

/*
 * The standard deviation of (q - c) . signs, as an estimate, is 0.6 |q - c|. Rounding each entry of
 * the tables adds to it, which matters only where the query is very near its matches.
 */
static float estimate_error(const probe *self, float squared_distance)
{
    const float tables = (float)self->index->width / 4;
    return sqrtf(0.36F * squared_distance + tables * self->signs.step * self->signs.step / 12);
}

/* NULL if there is no such cell, or it has no blocks where it says. */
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

/* `next` is the cell that is likely to follow. */
static sv_status visit(probe *self, size_t number, size_t next, sv_error *error)
{
    /*
     * Rounding to bytes moves the query and the centroid by about 1.3% of their length. The error
     * in their product is that times |q| |c| / sqrt(width), and this is three times as much.
     */
    const float rounding = 0.04F * self->square / sqrtf((float)self->index->width);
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
    self->query->scores[number] = -INFINITY; /* so that it is not visited again */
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

/* The lowest score of a centroid that is within this share of the reach. */
static float lowest_in_reach(const probe *self, float share)
{
    return self->query->nearest_score -
           share * self->margin * unit_of_reach(self->list->threshold) / 2;
}

/*
 * The reach was measured on the index's own words, and says little about a query that is far from
 * all of them, or from all that it may match. So a cell is also visited if a match there would be
 * no surprise, were its residuals to point in random directions. Such a point's squared distance
 * has the mean |q - c|^2 + radius^2, and the standard deviation 2 |q - c| radius / sqrt(dim).
 */
static float plausible_spread(const probe *self)
{
    /* A cell has a few hundred points, so its best is about three deviations above its mean. */
    return (self->deviations + 3) / sqrtf((float)self->index->dim);
}

static bool is_plausible(const probe *self, size_t cell)
{
    const float radius = ((const sv_cell *)self->index->parts[SV_INDEX_CELLS].items)[cell].radius;
    const float distance = distance_at(self->list->threshold);
    const float least_square =
        squared_distance(self, cell) + radius * (radius - 2 * plausible_spread(self) * distance);
    return least_square <= distance * distance;
}

/*
 * The threshold only rises, so a cell that is out of the question now will stay so. Whatever its
 * radius, a cell is not plausible if |q - c|^2 is above distance^2 (1 + spread^2).
 */
static void list_candidates(probe *self)
{
    const float spread = plausible_spread(self);
    const float distance = distance_at(self->list->threshold);
    const float lowest_plausible = (self->square - distance * distance * (1 + spread * spread)) / 2;
    const float lowest = self->list->threshold == -INFINITY
                             ? -FLT_MAX
                             : fminf(lowest_in_reach(self, 1), lowest_plausible);
    const size_t cells = self->index->parts[SV_INDEX_CELLS].count;
    const float *scores = self->query->scores;
    uint32_t *candidates = self->query->candidates;
    size_t count = 0;
    for (uint32_t cell = 0; cell < cells; cell++) {
        candidates[count] = cell;
        count += scores[cell] >= lowest;
    }
    self->candidates = count;
}

/* The first place in the list, from `place` on, whose cell's score is not below `lowest`. */
static size_t find_candidate(const probe *self, size_t place, float lowest)
{
    const sv_index_query *query = self->query;
    while (place < self->candidates && query->scores[query->candidates[place]] < lowest)
        place++;
    return place;
}

/*
 * Near cells should come first, to raise the threshold early. Sorting them would cost more than it
 * saved, so this is called a few times with a growing share of the reach.
 */
static sv_status visit_in_reach(probe *self, float share, sv_error *error)
{
    const uint32_t *cells = self->query->candidates;
    size_t next = find_candidate(self, 0, lowest_in_reach(self, share));
    for (size_t place = next; place < self->candidates; place = next) {
        const float lowest = lowest_in_reach(self, share);
        next = find_candidate(self, place + 1, lowest);
        if (self->query->scores[cells[place]] >= lowest)
            SV_TRY(
                visit(self, cells[place], next < self->candidates ? cells[next] : SIZE_MAX, error));
    }
    return sv_shortlist_flush(self->list, error);
}

static sv_status visit_plausible(probe *self, sv_error *error)
{
    for (size_t place = 0; place < self->candidates; place++) {
        const uint32_t cell = self->query->candidates[place];
        const bool lacks_matches = self->list->threshold == -INFINITY;
        if (self->query->scores[cell] > -INFINITY && (lacks_matches || is_plausible(self, cell)))
            SV_TRY(visit(self, cell, SIZE_MAX, error));
    }
    return sv_shortlist_flush(self->list, error);
}

static void aim(probe *self, float recall)
{
    const float *margins = self->index->parts[SV_INDEX_MARGINS].items;
    const size_t count = self->index->parts[SV_INDEX_MARGINS].count;
    const float missed = 1 - recall;
    self->margin =
        margins[count - 1 - (size_t)(SHARE_MISSED_BY_CELLS * missed * (float)(count - 1))];
    /* A fit to measurements: most neighbours are well inside the threshold, and need no margin. */
    self->deviations = -0.42F * logf(missed);
}

sv_status sv_probe_one(sv_shortlist *list, sv_index_query *query, sv_error *error)
{
    static const float SHARES[] = {0.25F, 0.5F, 1};
    const sv_index *index = list->searcher->index;
    const sv_kernels *kernels = &list->searcher->model->kernels;
    int8_t tables[4 * SV_MOST_DIM];
    SV_TRY(sv_index_query_set(query, kernels, list->question->units, error));
    probe self = {.list = list,
                  .index = index,
                  .query = query,
                  .square = sv_dot(kernels, query->point, query->point, index->width),
                  .signs = sv_signs_encode_query(query->point, index->width, tables)};
    aim(&self, list->searcher->search.recall);
    SV_TRY(visit(&self, query->nearest_cell, SIZE_MAX, error));
    SV_TRY(sv_shortlist_flush(list, error));
    list_candidates(&self);
    for (size_t pass = 0; pass < SV_COUNT_OF(SHARES); pass++)
        SV_TRY(visit_in_reach(&self, SHARES[pass], error));
    return visit_plausible(&self, error);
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
