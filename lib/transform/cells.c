/*
 * An index is built in four steps:
 *
 * 1. Choose the mean and the random rotation that turn unit vectors into points.
 * 2. Run k-means on a sample of the points, to find the centroids.
 * 3. Assign every row to its nearest centroid, and lay out the inverted lists.
 * 4. Encode each row's residual from its centroid.
 */
#include "transform/cells.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/random.h"
#include "kernels/rotation.h"
#include "transform/kmeans.h"

#include <math.h>

/* More samples or more rounds would slow the build more than they would speed up queries. */
constexpr size_t SAMPLES_PER_CELL = 32;
constexpr int KMEANS_ROUNDS = 8;

/* Points are scored in batches, so that a block of centroids is reused while it is in L1 cache. */
constexpr size_t POINTS_AT_ONCE = 64;

typedef struct builder {
    sv_indexing job;
    sv_index *index;
    sv_random random;
    sv_kmeans kmeans;
    uint32_t *nearest; /* each sample's centroid, in the current round of k-means */
    size_t assigned;   /* the points assigned in earlier rounds, for reporting progress */
    int8_t *weights;   /* scratch: [threads][POINTS_AT_ONCE][width] */
    float *points;     /* scratch of the same shape */
    sv_arena memory;
} builder;

/*
 * A query scores every centroid and then the rows of a few cells. The two costs balance when the
 * number of cells grows as the square root of the number of rows. Cells smaller than two blocks
 * would be mostly padding.
 */
static size_t count_cells(size_t rows)
{
    const size_t balanced = sv_round_up((size_t)(2.5 * sqrt((double)rows)), SV_BLOCK_ROWS);
    return sv_min(balanced, sv_divide_up(rows, 2 * SV_BLOCK_ROWS));
}

static sv_status report(const builder *self, size_t done, uint32_t worker, sv_error *error)
{
    const size_t total = KMEANS_ROUNDS * self->kmeans.point_count + self->job.rows->count;
    const double fraction = (double)(self->assigned + done) / (double)total;
    return sv_report(self->job.reporter, self->job.share * fraction, worker, error);
}

static sv_status read_point(const builder *self, size_t row, float *point, bool *is_nonzero,
                            sv_error *error)
{
    float unit[SV_MOST_DIM];
    SV_TRY(sv_rows_read_unit(self->job.rows, self->job.kernels, row, unit, is_nonzero, error));
    sv_index_transform(self->index, unit, point);
    return SV_OK;
}

/* ---- Finding the centroids ---- */

static sv_status choose_transform(builder *self, sv_error *error)
{
    sv_index *index = self->index;
    const size_t rounds = sv_rotation_rounds(index->width);
    SV_TRY(sv_index_allocate(index, SV_INDEX_MEAN, index->dim, error));
    SV_TRY(sv_index_allocate(index, SV_INDEX_ROTATION, rounds, error));
    float *signs = index->parts[SV_INDEX_ROTATION].items;
    for (size_t i = 0; i < rounds * index->width / 2; i++)
        signs[i] = sv_random_below(&self->random, 2) ? 1 : -1;
    return sv_rows_estimate_mean_unit(self->job.rows, self->job.kernels,
                                      index->parts[SV_INDEX_MEAN].items, error);
}

static void encode_centroids(void *context)
{
    const builder *self = context;
    const size_t width = self->index->width;
    for (size_t cell = 0; cell < sv_round_up(self->kmeans.centroid_count, SV_BLOCK_ROWS); cell++) {
        sv_code_block *block = sv_index_centroid_block(self->index, cell);
        if (cell >= self->kmeans.centroid_count) {
            sv_block_clear_row(block, cell % SV_BLOCK_ROWS);
            continue;
        }
        const float *centroid = self->kmeans.centroids + cell * width;
        sv_bytes_encode_row(self->job.kernels, block, cell % SV_BLOCK_ROWS, centroid, width,
                            -sv_dot(self->job.kernels, centroid, centroid, width) / 2);
    }
}

/* Finds the nearest centroid of up to POINTS_AT_ONCE points. Ties go to the first centroid. */
static void find_nearest(const builder *self, const float *points, size_t count, uint32_t worker,
                         uint32_t *nearest)
{
    const size_t width = self->index->width;
    sv_code_query queries[POINTS_AT_ONCE];
    float best[POINTS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        int8_t *weights = self->weights + (worker * POINTS_AT_ONCE + i) * width;
        queries[i] = sv_bytes_encode_query(points + i * width, width, weights);
        best[i] = -INFINITY;
    }
    for (size_t first = 0; first < self->kmeans.centroid_count; first += SV_BLOCK_ROWS) {
        const sv_code_block *block = sv_index_centroid_block(self->index, first);
        for (size_t i = 0; i < count; i++) {
            float scores[SV_BLOCK_ROWS];
            const uint64_t better =
                self->job.kernels->score_bytes(scores, block, &queries[i], best[i]);
            if (!better)
                continue;
            const size_t row = sv_best_marked(scores, better);
            nearest[i] = (uint32_t)(first + row);
            best[i] = scores[row];
        }
    }
}

static sv_status assign_some_samples(void *context, size_t first, size_t end, uint32_t worker,
                                     sv_error *error)
{
    const builder *self = context;
    find_nearest(self, self->kmeans.points + first * self->index->width, end - first, worker,
                 self->nearest + first);
    return report(self, end, worker, error);
}

static sv_status assign_samples(void *context, uint32_t *nearest, sv_error *error)
{
    builder *self = context;
    self->nearest = nearest;
    SV_TRY(sv_parallel_for(self->job.threads, self->kmeans.point_count, POINTS_AT_ONCE,
                           assign_some_samples, self, error));
    self->assigned += self->kmeans.point_count;
    return SV_OK;
}

static sv_status take_samples(builder *self, float *samples, size_t wanted, sv_error *error)
{
    for (size_t i = 0; i < wanted; i++) {
        const size_t row = sv_random_in_stretch(&self->random, i, wanted, self->job.rows->count);
        float *sample = samples + self->kmeans.point_count * self->index->width;
        bool is_nonzero = false;
        SV_TRY(read_point(self, row, sample, &is_nonzero, error));
        self->kmeans.point_count += is_nonzero;
    }
    return SV_OK;
}

static sv_status find_centroids(builder *self, sv_error *error)
{
    sv_index *index = self->index;
    const size_t cells = count_cells(self->job.rows->count);
    const size_t wanted = sv_min(self->job.rows->count, cells * SAMPLES_PER_CELL);
    const size_t point_size = index->width * sizeof(float);
    float *samples = sv_arena_take_unset(&self->memory, wanted, point_size);
    self->weights = sv_arena_take(&self->memory, self->job.threads * POINTS_AT_ONCE, index->width);
    self->points = sv_arena_take(&self->memory, self->job.threads * POINTS_AT_ONCE, point_size);
    self->kmeans = (sv_kmeans){.points = samples,
                               .point_stride = index->width,
                               .centroids = sv_arena_take(&self->memory, cells, point_size),
                               .centroid_count = cells,
                               .centroid_stride = index->width,
                               .dim = index->width,
                               .rounds = KMEANS_ROUNDS,
                               .prepare = encode_centroids,
                               .assign = assign_samples,
                               .context = self};
    SV_TRY(sv_check_memory(!self->memory.failed, "an index", error));
    SV_TRY(sv_index_allocate(index, SV_INDEX_CELLS, cells, error));
    SV_TRY(sv_index_allocate(index, SV_INDEX_CENTROIDS, sv_divide_up(cells, SV_BLOCK_ROWS), error));
    SV_TRY(take_samples(self, samples, wanted, error));
    return sv_kmeans_run(&self->kmeans, error);
}

/* ---- Filling the cells ---- */

static sv_status assign_rows(void *context, size_t first, size_t end, uint32_t worker,
                             sv_error *error)
{
    const builder *self = context;
    const size_t width = self->index->width;
    float *points = self->points + worker * POINTS_AT_ONCE * width;
    bool is_nonzero[POINTS_AT_ONCE];
    for (size_t i = 0; i < end - first; i++)
        SV_TRY(read_point(self, first + i, points + i * width, &is_nonzero[i], error));
    find_nearest(self, points, end - first, worker, self->job.cells + first);
    for (size_t i = 0; i < end - first; i++)
        if (!is_nonzero[i])
            self->job.cells[first + i] = SV_NO_CELL;
    return report(self, end, worker, error);
}

/*
 * Gives each cell its blocks and writes its members' ids into them, by a counting sort. `places`
 * first holds the size of each cell, and then the position of its next member.
 */
static sv_status lay_out_lists(builder *self, sv_error *error)
{
    sv_index *index = self->index;
    sv_cell *cells = index->parts[SV_INDEX_CELLS].items;
    size_t *places = sv_arena_take(&self->memory, self->kmeans.centroid_count, sizeof *places);
    SV_TRY(sv_check_memory(places, "an index", error));
    for (size_t row = 0; row < self->job.rows->count; row++)
        if (self->job.cells[row] != SV_NO_CELL)
            places[self->job.cells[row]]++;
    uint32_t blocks = 0;
    for (size_t cell = 0; cell < self->kmeans.centroid_count; cell++) {
        cells[cell].first_block = blocks;
        cells[cell].block_count = (uint32_t)sv_divide_up(places[cell], SV_BLOCK_ROWS);
        places[cell] = blocks * SV_BLOCK_ROWS;
        blocks += cells[cell].block_count;
    }
    SV_TRY(sv_index_allocate(index, SV_INDEX_BLOCKS, blocks, error));
    for (size_t block = 0; block < blocks; block++)
        for (size_t row = 0; row < SV_BLOCK_ROWS; row++)
            sv_index_block_ids(index, sv_index_item(index, SV_INDEX_BLOCKS, block))[row] =
                SV_NO_WORD;
    for (uint32_t row = 0; row < self->job.rows->count; row++) {
        if (self->job.cells[row] == SV_NO_CELL)
            continue;
        const size_t place = places[self->job.cells[row]]++;
        const sv_code_block *block = sv_index_item(index, SV_INDEX_BLOCKS, place / SV_BLOCK_ROWS);
        sv_index_block_ids(index, block)[place % SV_BLOCK_ROWS] = row;
    }
    return SV_OK;
}

/*
 * Writes the signs, scale and offset that model/index.h defines. The offset is halved and negated,
 * so that a row's score is an estimate of its cosine, less a term that the whole cell shares.
 * Returns the residual's squared length.
 */
static float encode_residual(const builder *self, const float *residual, const float *centroid,
                             sv_code_block *block, size_t row)
{
    const sv_kernels *kernels = self->job.kernels;
    const size_t width = self->index->width;
    float signs[SV_MOST_DIM];
    for (size_t d = 0; d < width; d++)
        signs[d] = residual[d] > 0 ? 1 : -1;
    const float square = sv_dot(kernels, residual, residual, width);
    const float scale = square > 0 ? square / sv_dot(kernels, residual, signs, width) : 0;
    sv_signs_encode_row(block, row, residual, width);
    block->scales[row] = scale;
    block->offsets[row] = -square / 2 - scale * sv_dot(kernels, centroid, signs, width);
    return square;
}

static sv_status encode_cell(void *context, size_t number, size_t, uint32_t, sv_error *error)
{
    constexpr size_t rows_ahead = 4;
    const builder *self = context;
    const sv_index *index = self->index;
    const float *centroid = self->kmeans.centroids + number * index->width;
    sv_cell *cell = sv_index_item(index, SV_INDEX_CELLS, number);
    float squares = 0;
    size_t members = 0;
    for (size_t i = 0; i < cell->block_count; i++) {
        sv_code_block *block = sv_index_item(index, SV_INDEX_BLOCKS, cell->first_block + i);
        const uint32_t *ids = sv_index_block_ids(index, block);
        for (size_t row = 0; row < SV_BLOCK_ROWS; row++) {
            sv_block_clear_row(block, row);
            if (ids[row] == SV_NO_WORD)
                continue;
            if (row + rows_ahead < SV_BLOCK_ROWS && ids[row + rows_ahead] != SV_NO_WORD)
                sv_rows_prefetch(self->job.rows, ids[row + rows_ahead]);
            float residual[SV_MOST_DIM];
            SV_TRY(read_point(self, ids[row], residual, nullptr, error));
            sv_add_multiple(residual, -1, centroid, index->width);
            squares += encode_residual(self, residual, centroid, block, row);
            members++;
        }
    }
    cell->radius = sqrtf(squares / (float)sv_max(members, 1));
    return SV_OK;
}

static sv_status build(builder *self, sv_error *error)
{
    SV_TRY(choose_transform(self, error));
    SV_TRY(find_centroids(self, error));
    SV_TRY(sv_parallel_for(self->job.threads, self->job.rows->count, POINTS_AT_ONCE, assign_rows,
                           self, error));
    SV_TRY(lay_out_lists(self, error));
    return sv_parallel_for(self->job.threads, self->kmeans.centroid_count, 1, encode_cell, self,
                           error);
}

sv_status sv_index_fill(sv_index *index, const sv_indexing *indexing, sv_error *error)
{
    *index = sv_index_outline(indexing->rows->dim);
    builder self = {.job = *indexing, .index = index};
    const sv_status status = build(&self, error);
    sv_arena_release(&self.memory);
    return status;
}
