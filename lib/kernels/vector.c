/*
 * The vector kernels of training, compiled once for each instruction set.
 *
 * A tile's three products each hold a block of SV_QUAD by BLOCK vectors in registers and stream the
 * panel's rows past it, straight from wherever they lie.
 */
#include "kernels/activation.h"
#include "kernels/blocks.h"

/* Fetches upcoming rows a few at a time. All at once, they would fill the queue and stall. */
typedef struct fetcher {
    float *const *next;
    float *const *end;
    size_t rows_per_turn;
    size_t width;
} fetcher;

INLINE void fetch_some(fetcher *fetcher)
{
    for (size_t n = fetcher->rows_per_turn; n > 0 && fetcher->next < fetcher->end; n--) {
        const float *row = *fetcher->next++;
        for (size_t d = 0; d < fetcher->width; d += SV_LINE_FLOATS)
            __builtin_prefetch(row + d, 1, 3);
    }
}

INLINE void score_block(size_t size, float *scores, size_t height, float *const *hidden,
                        float *const *rows, size_t width)
{
    floats sums[BLOCK][SV_QUAD] = {0};
    for (size_t d = 0; d < width; d += LANES) {
        floats row[BLOCK];
        UNROLLED for (size_t j = 0; j < size; j++) row[j] = load(rows[j] + d);
        UNROLLED for (size_t i = 0; i < SV_QUAD; i++)
        {
            const floats example = load(hidden[i] + d);
            UNROLLED for (size_t j = 0; j < size; j++) sums[j][i] += example * row[j];
        }
    }
    UNROLLED for (size_t j = 0; j < size; j++)
    {
        const quad four = sum_each(sums[j][0], sums[j][1], sums[j][2], sums[j][3]);
        memcpy(scores + j * height, &four, sizeof four);
    }
}

INLINE void gather_block(size_t size, float *const *examples, size_t d, sv_panel panel,
                         size_t height)
{
    floats sums[SV_QUAD][BLOCK] = {0};
    for (size_t j = 0; j < panel.count; j++) {
        floats row[BLOCK];
        UNROLLED for (size_t v = 0; v < size; v++) row[v] = load(panel.rows[j] + d + v * LANES);
        UNROLLED for (size_t i = 0; i < SV_QUAD; i++)
        {
            const floats weight = splat(panel.weights[j * height + i]);
            UNROLLED for (size_t v = 0; v < size; v++) sums[i][v] += weight * row[v];
        }
    }
    UNROLLED for (size_t i = 0; i < SV_QUAD; i++)
    {
        float *example = examples[i] + d;
        UNROLLED for (size_t v = 0; v < size; v++) store(example + v * LANES, sums[i][v]);
    }
}

INLINE void spread_block(size_t size, float *const *examples, size_t d, sv_panel panel,
                         size_t height)
{
    floats held[SV_QUAD][BLOCK];
    UNROLLED for (size_t i = 0; i < SV_QUAD; i++) UNROLLED for (size_t v = 0; v < size; v++)
        held[i][v] = load(examples[i] + d + v * LANES);
    for (size_t j = 0; j < panel.count; j++) {
        float *address = panel.rows[j] + d;
        floats row[BLOCK];
        UNROLLED for (size_t v = 0; v < size; v++) row[v] = load(address + v * LANES);
        UNROLLED for (size_t i = 0; i < SV_QUAD; i++)
        {
            const floats weight = splat(panel.weights[j * height + i]);
            UNROLLED for (size_t v = 0; v < size; v++) row[v] += weight * held[i][v];
        }
        UNROLLED for (size_t v = 0; v < size; v++) store(address + v * LANES, row[v]);
    }
}

static void score(const sv_tile *tile, const sv_panel *panel, float *scores, fetcher *fetcher)
{
    for (size_t i = 0; i < tile->height; i += SV_QUAD) {
        for (size_t j = 0, size; j < panel->count; j += size) {
            size = next_block(panel->count - j);
            fetch_some(fetcher);
            WITH_BLOCK(size, score_block, scores + j * tile->height + i, tile->height,
                       tile->hidden + i, panel->rows + j, tile->width);
        }
    }
}

typedef enum direction {
    GATHER,
    SPREAD
} direction;

/* Moves weighted sums between a panel's rows and the examples' `hidden` rows, or their gradient. */
INLINE void exchange(direction direction, const sv_tile *tile, bool hidden, const sv_panel *panel,
                     fetcher *fetcher)
{
    const size_t height = tile->height;
    const size_t width = tile->width;
    for (size_t first = 0; first < height; first += SV_QUAD) {
        const sv_panel part = {
            .rows = panel->rows, .weights = panel->weights + first, .count = panel->count};
        float *examples[SV_QUAD];
        for (size_t i = 0; i < SV_QUAD; i++)
            examples[i] = hidden ? tile->hidden[first + i] : tile->gradient + (first + i) * width;
        for (size_t d = 0, size; d < width; d += size * LANES) {
            size = next_block((width - d) / LANES);
            if (fetcher)
                fetch_some(fetcher);
            if (direction == GATHER)
                WITH_BLOCK(size, gather_block, examples, d, part, height);
            else
                WITH_BLOCK(size, spread_block, examples, d, part, height);
        }
    }
}

static void average(const sv_tile *tile, const sv_panel *contexts)
{
    exchange(GATHER, tile, true, contexts, NULL);
}

static void scatter(const sv_tile *tile, const sv_panel *contexts)
{
    exchange(SPREAD, tile, false, contexts, NULL);
}

static float sampled_gradient(const sv_tile *tile, const sv_panel *outputs)
{
    const size_t turns =
        sv_divide_up(outputs->count, BLOCK) + 2 * sv_divide_up(tile->width, (size_t)BLOCK * LANES);
    fetcher fetcher = {
        .next = tile->upcoming,
        .end = tile->upcoming + tile->upcoming_count,
        .rows_per_turn = sv_divide_up(tile->upcoming_count, turns * (tile->height / SV_QUAD)),
        .width = tile->width,
    };
    const sv_panel steps = {
        .rows = outputs->rows, .weights = tile->scratch, .count = outputs->count};
    score(tile, outputs, steps.weights, &fetcher);
    const float loss = logistic_steps(tile, outputs, steps.weights);
    exchange(GATHER, tile, false, &steps, &fetcher);
    exchange(SPREAD, tile, true, &steps, &fetcher);
    return loss;
}

INLINE void sum_block(size_t size, float *sum, size_t d, const float *const *rows,
                      const float *weights, size_t count)
{
    floats sums[ROW_BLOCK] = {0};
    for (size_t j = 0; j < count; j++) {
        UNROLLED for (size_t v = 0; v < size; v++) sums[v] +=
            weights[j] * load(rows[j] + d + v * LANES);
    }
    UNROLLED for (size_t v = 0; v < size; v++) store(sum + d + v * LANES, sums[v]);
}

static void sum_rows(float *sum, const float *const *rows, const float *weights, size_t count,
                     size_t dim)
{
    if (dim < LANES) {
        floats total = {0};
        for (size_t j = 0; j < count; j++)
            total += weights[j] * load_some(rows[j], dim, 0);
        memcpy(sum, &total, dim * sizeof *sum);
        return;
    }
    /* The last block is moved back to end with the row, and may work some sums out a second time.
     */
    for (size_t d = 0, size; d < dim; d += size * LANES) {
        size = sv_min(sv_min(sv_divide_up(dim - d, LANES), dim / LANES), ROW_BLOCK);
        WITH_ROW_BLOCK(size, sum_block, sum, sv_min(d, dim - size * LANES), rows, weights, count);
    }
}

INLINE void add_block(size_t size, float *const *rows, const float *weights, size_t count,
                      const float *step, size_t d)
{
    floats held[ROW_BLOCK];
    UNROLLED for (size_t v = 0; v < size; v++) held[v] = load(step + d + v * LANES);
    for (size_t j = 0; j < count; j++) {
        float *row = rows[j] + d;
        const float weight = weights[j];
        UNROLLED for (size_t v = 0; v < size; v++)
            store(row + v * LANES, load(row + v * LANES) + weight * held[v]);
    }
}

static void add_to_rows(float *const *rows, const float *weights, size_t count, const float *step,
                        size_t width)
{
    for (size_t d = 0, size; d < width; d += size * LANES) {
        size = sv_min((width - d) / LANES, ROW_BLOCK);
        WITH_ROW_BLOCK(size, add_block, rows, weights, count, step, d);
    }
}

static float softmax_gradient(float *scores, size_t count, float scale)
{
    float highest = 0;
    const float total = exponentiate(scores, count, &highest);
    const float factor = scale / total;
    for (size_t j = 0; j < count; j++)
        scores[j] *= factor;
    return highest + logf(total);
}

void SV_USE_TARGET(sv_kernels *kernels)
{
    kernels->name = SV_TARGET_NAME;
    kernels->lanes = LANES;
    kernels->tile_height = SV_QUAD;
    kernels->sum_rows = sum_rows;
    kernels->add_to_rows = add_to_rows;
    kernels->average = average;
    kernels->scatter = scatter;
    kernels->sampled_gradient = sampled_gradient;
    kernels->softmax_gradient = softmax_gradient;
    SV_SERVE_TARGET(kernels);
}
