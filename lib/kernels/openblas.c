/* The kernels as calls to OpenBLAS, on tiles whose rows are first packed side by side. */
#include "base/memory.h"
#include "kernels/activation.h"
#include "kernels/openblas_lock.h"

#include <cblas.h>

enum {
    /* Past these sizes OpenBLAS wakes its own threads, which would fight ours. */
    LARGEST_PRODUCT = 1 << 18,
    LONGEST_VECTOR = 8192,
};

static void call_sgemm(const sv_product *p)
{
    sv_openblas_enter();
    cblas_sgemm(CblasRowMajor, p->left.transposed ? CblasTrans : CblasNoTrans,
                p->right.transposed ? CblasTrans : CblasNoTrans, (int)p->rows, (int)p->columns,
                (int)p->depth, 1, p->left.values, (int)p->left.stride, p->right.values,
                (int)p->right.stride, p->accumulate ? 1 : 0, p->result, (int)p->result_stride);
    sv_openblas_leave();
}

/* The largest block that stays on the calling thread, as near to a cube as the product allows. */
static void choose_block(size_t *sides[3])
{
    for (int i = 0; i < 3; i++)
        *sides[i] = sv_min(*sides[i], LARGEST_PRODUCT);
    while (*sides[0] * *sides[1] * *sides[2] > LARGEST_PRODUCT) {
        size_t *longest = sides[0];
        for (int i = 1; i < 3; i++)
            longest = *sides[i] > *longest ? sides[i] : longest;
        const size_t others = *sides[0] * *sides[1] * *sides[2] / *longest;
        *longest = sv_max(LARGEST_PRODUCT / others, sv_min(*longest / 2 + 8, 128)) / 8 * 8;
    }
}

static void multiply(const sv_product *whole)
{
    size_t rows = whole->rows;
    size_t columns = whole->columns;
    size_t depth = whole->depth;
    choose_block((size_t *[]){&rows, &columns, &depth});

    sv_product block = *whole;
    for (size_t row = 0; row < whole->rows; row += rows) {
        for (size_t column = 0; column < whole->columns; column += columns) {
            for (size_t k = 0; k < whole->depth; k += depth) {
                block.rows = sv_min(rows, whole->rows - row);
                block.columns = sv_min(columns, whole->columns - column);
                block.depth = sv_min(depth, whole->depth - k);
                block.left.values = sv_operand_at(&whole->left, row, k);
                block.right.values = sv_operand_at(&whole->right, k, column);
                block.result = whole->result + row * whole->result_stride + column;
                block.accumulate = whole->accumulate || k > 0;
                call_sgemm(&block);
            }
        }
    }
}

static void sum_rows(float *sum, const sv_row *const *rows, const float *weights, size_t count,
                     size_t dim)
{
    memset(sum, 0, dim * sizeof *sum);
    for (size_t j = 0; j < count; j++)
        cblas_saxpy((int)dim, weights[j], rows[j], 1, sum, 1);
}

static void add_to_rows(sv_row *const *rows, const float *weights, size_t count, const float *step,
                        const float *, size_t width, float *)
{
    for (size_t j = 0; j < count; j++)
        cblas_saxpy((int)width, weights[j], step, 1, rows[j], 1);
}

static void dot_rows(float *products, const float *const *rows, size_t count, const float *vector,
                     size_t dim)
{
    for (size_t j = 0; j < count; j++)
        products[j] = cblas_sdot((int)dim, rows[j], 1, vector, 1);
}

/* The parts of a tile's scratch. */
typedef struct packed {
    float *examples; /* [height][width] */
    float *rows;     /* [count][width] */
    float *scores;   /* [count][height] */
} packed;

static packed lay_out(const sv_tile *tile, const sv_panel *panel)
{
    float *rows = tile->scratch + tile->height * tile->width;
    return (packed){
        .examples = tile->scratch, .rows = rows, .scores = rows + panel->count * tile->width};
}

static void pack(float *matrix, sv_row *const *rows, size_t count, size_t width)
{
    for (size_t j = 0; j < count; j++)
        memcpy(matrix + j * width, rows[j], width * sizeof(float));
}

/* examples = the transposed weights times the packed rows */
static void gather(const sv_tile *tile, const sv_panel *panel, const float *rows, float *examples)
{
    multiply(&(sv_product){
        .rows = tile->height,
        .columns = tile->width,
        .depth = panel->count,
        .left = {.values = panel->weights, .stride = tile->height, .transposed = true},
        .right = {.values = rows, .stride = tile->width},
        .result = examples,
        .result_stride = tile->width,
    });
}

/*
 * Adds the weights times the examples to the rows. The packed rows cannot just be updated and
 * copied back, because a row may occur twice in a panel.
 */
static void spread(const sv_tile *tile, const sv_panel *panel, const float *examples, float *steps)
{
    multiply(&(sv_product){
        .rows = panel->count,
        .columns = tile->width,
        .depth = tile->height,
        .left = {.values = panel->weights, .stride = tile->height},
        .right = {.values = examples, .stride = tile->width},
        .result = steps,
        .result_stride = tile->width,
    });
    for (size_t j = 0; j < panel->count; j++)
        cblas_saxpy((int)tile->width, 1, steps + j * tile->width, 1, panel->rows[j], 1);
}

static void average(const sv_tile *tile, const sv_panel *contexts)
{
    const packed space = lay_out(tile, contexts);
    pack(space.rows, contexts->rows, contexts->count, tile->width);
    gather(tile, contexts, space.rows, space.examples);
    for (size_t i = 0; i < tile->height; i++)
        memcpy(tile->hidden[i], space.examples + i * tile->width, tile->width * sizeof(float));
}

static void scatter(const sv_tile *tile, const sv_panel *contexts)
{
    spread(tile, contexts, tile->gradient, lay_out(tile, contexts).rows);
}

/* Turns the scores of a panel into their steps, and returns the loss. */
static float logistic_steps(const sv_tile *tile, const sv_panel *outputs, float *scores)
{
    floats loss = {};
    for (size_t at = 0; at < outputs->count * tile->height; at += LANES)
        store(scores + at,
              tile->rate * logistic_step(load(scores + at), 1, load(outputs->weights + at), &loss));
    return sum_across(loss);
}

static float sampled_gradient(const sv_tile *tile, const sv_panel *outputs)
{
    const packed space = lay_out(tile, outputs);
    pack(space.examples, tile->hidden, tile->height, tile->width);
    pack(space.rows, outputs->rows, outputs->count, tile->width);
    multiply(&(sv_product){
        .rows = outputs->count,
        .columns = tile->height,
        .depth = tile->width,
        .left = {.values = space.rows, .stride = tile->width},
        .right = {.values = space.examples, .stride = tile->width, .transposed = true},
        .result = space.scores,
        .result_stride = tile->height,
    });
    for (size_t j = 0; j < tile->upcoming_count; j++)
        for (size_t d = 0; d < tile->width; d += SV_LINE_FLOATS)
            __builtin_prefetch((const float *)tile->upcoming[j] + d);
    clear_past_end(space.scores, outputs->count * tile->height);
    clear_past_end(outputs->weights, outputs->count * tile->height);
    const float loss = logistic_steps(tile, outputs, space.scores);
    const sv_panel steps = {
        .rows = outputs->rows, .weights = space.scores, .count = outputs->count};
    gather(tile, &steps, space.rows, tile->gradient);
    spread(tile, &steps, space.examples, space.rows);
    return loss;
}

static float softmax_gradient(float *scores, size_t count, float scale)
{
    float highest = 0;
    const float total = exponentiate(scores, count, &highest);
    for (size_t j = 0; j < count; j += LONGEST_VECTOR)
        cblas_sscal((int)sv_min(LONGEST_VECTOR, count - j), scale / total, scores + j, 1);
    return highest + logf(total);
}

void sv_kernels_use_openblas(sv_kernels *kernels)
{
    sv_openblas_prepare();
    kernels->name = "openblas";
    kernels->float_rows.lanes = 8;
    /* Tiles are tall, because a call costs about as much as a short tile's arithmetic. */
    kernels->float_rows.tile_height = 16;
    kernels->float_rows.sum_rows = sum_rows;
    kernels->float_rows.add_to_rows = add_to_rows;
    kernels->dot_rows = dot_rows;
    kernels->float_rows.average = average;
    kernels->float_rows.scatter = scatter;
    kernels->float_rows.sampled_gradient = sampled_gradient;
    kernels->softmax_gradient = softmax_gradient;
    kernels->softmax_columns = softmax_columns;
    kernels->sigmoid_columns = sigmoid_columns;
    kernels->multiply = multiply;
    kernels->multiply_padded = multiply;
}
