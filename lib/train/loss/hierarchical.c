/*
 * The hierarchical softmax. A word is a path in a Huffman tree, and each inner node n on it is a
 * logistic choice with an output row of its own. A target of weight w costs
 *
 *     w * sum over n of log(1 + exp(-side_n v_n . h)),   side_n = 1 for a right turn, else -1
 *
 * A tile's paths make one panel. In CBOW each example has a path of its own, which the kernels can
 * take at about half the cost of one that all share.
 */
#include "base/error.h"
#include "train/loss/loss.h"
#include "train/quad.h"
#include "train/tuning.h"

#include <math.h>

enum {
    LEVELS_IN_CACHE = 8 /* those nearest to the root, which need no prefetching */
};

/* Every word's path, stored in full, since climbing the tree would be a chain of cache misses. */
typedef struct paths {
    size_t *starts;  /* by word, and the end of the last */
    uint32_t *turns; /* from the word up: twice the node, plus 1 on its right */
    size_t longest;
} paths;

typedef struct listing {
    sv_quad *weights;
    sv_row *filler; /* zeros, to make one example's path as long as another's */
} listing;

static bool write_paths(paths *paths, const sv_tree *tree, sv_arena *memory)
{
    size_t *starts = paths->starts =
        sv_arena_take(memory, (size_t)tree->word_count + 1, sizeof *starts);
    if (!starts)
        return false;
    for (uint32_t word = 0; word < tree->word_count; word++) {
        size_t length = 0;
        for (sv_climb climb = {.place = word}; sv_tree_climb(tree, &climb);)
            length++;
        starts[word + 1] = starts[word] + length;
        paths->longest = sv_max(paths->longest, length);
    }
    uint32_t *next = paths->turns = sv_arena_take(memory, starts[tree->word_count], sizeof *next);
    if (!next)
        return false;
    for (uint32_t word = 0; word < tree->word_count; word++)
        for (sv_climb climb = {.place = word}; sv_tree_climb(tree, &climb);)
            *next++ = 2 * climb.node + climb.from_right;
    return true;
}

static sv_status prepare(sv_loss *loss, const sv_loss_setup *setup, sv_error *error)
{
    const sv_tree *tree = nullptr;
    SV_TRY(sv_model_tree(setup->model, &tree, error));
    float *node_uses = sv_arena_take(&loss->memory, tree->word_count, sizeof *node_uses);
    paths *paths = loss->state = sv_arena_take(&loss->memory, 1, sizeof *paths);
    if (!node_uses || !paths || !write_paths(paths, tree, &loss->memory))
        return sv_fail_memory(error, "the tree of words");

    double words = 0;
    double choices = 0;
    for (uint32_t word = 0; word < tree->word_count; word++) {
        const float uses = setup->word_uses[word];
        words += uses;
        for (size_t at = paths->starts[word]; at < paths->starts[word + 1]; at++) {
            node_uses[paths->turns[at] / 2] += uses;
            choices += uses;
        }
    }
    /* A tree has one node fewer than it has words, and the root is the last. */
    loss->table =
        (sv_parameters){.count = tree->word_count - 1, .uses = node_uses, .hot_end = SV_HOT_LAST};
    loss->extra_rows = paths->longest * (SV_QUAD + 2 * (size_t)setup->model->options.window);
    loss->thinning = SV_TREE_THINNING;
    loss->row_load = SV_TREE_LOAD;
    loss->untrained_loss = log(2) * choices / words;
    return SV_OK;
}

static void prepare_worker(sv_loss_worker *worker)
{
    const sv_loss *loss = worker->loss;
    listing *list = worker->state = sv_arena_take(&worker->memory, 1, sizeof *list);
    if (!list)
        return;
    list->weights =
        sv_arena_take(&worker->memory, loss->extra_rows + SV_MOST_LANES / SV_QUAD, sizeof(sv_quad));
    list->filler = sv_arena_take(&worker->memory, 1, loss->shape.stride);
}

static void prefetch(sv_loss_worker *worker, const uint32_t *words, size_t count, sv_tile *tile)
{
    const paths paths = *(const struct paths *)worker->loss->state;
    const sv_row_map map = worker->rows;
    for (size_t j = 0; j < count; j++) {
        const size_t end = paths.starts[words[j] + 1];
        for (size_t at = paths.starts[words[j]]; at + LEVELS_IN_CACHE < end; at++)
            sv_tile_prefetch(tile, sv_row_map_peek(&map, paths.turns[at] / 2));
    }
}

/* Interleaves the examples' paths, so that every row is one example's own. */
static size_t list_own_paths(const sv_loss_worker *worker, const sv_targets *targets)
{
    const paths *paths = worker->loss->state;
    const listing list = *(const listing *)worker->state;
    const sv_row_map map = worker->rows;
    sv_row **rows = worker->panel_rows;
    size_t lengths[SV_QUAD];
    size_t levels = 0;
    for (size_t i = 0; i < SV_QUAD; i++) {
        lengths[i] = paths->starts[targets->words[i] + 1] - paths->starts[targets->words[i]];
        levels = sv_max(levels, lengths[i]);
    }
    for (size_t i = 0; i < SV_QUAD; i++) {
        const uint32_t *turns = paths->turns + paths->starts[targets->words[i]];
        const sv_quad weight = ((const sv_quad *)targets->weights)[i];
        const sv_quad by_side[] = {-weight, weight};
        for (size_t level = 0; level < levels; level++) {
            const bool is_on_path = level < lengths[i];
            sv_row *const choices[] = {list.filler,
                                       sv_row_map_find(&map, turns[level * is_on_path] / 2)};
            rows[level * SV_QUAD + i] = choices[is_on_path];
            list.weights[level * SV_QUAD + i] =
                by_side[turns[level * is_on_path] % 2] * (float)is_on_path;
        }
    }
    return levels * SV_QUAD;
}

static size_t list_shared_paths(const sv_loss_worker *worker, const sv_targets *targets)
{
    const paths paths = *(const struct paths *)worker->loss->state;
    const sv_row_map map = worker->rows;
    sv_row **rows = worker->panel_rows;
    sv_quad *weights = ((const listing *)worker->state)->weights;
    size_t count = 0;
    for (size_t j = 0; j < targets->count; j++) {
        const sv_quad weight = ((const sv_quad *)targets->weights)[j];
        const sv_quad by_side[] = {-weight, weight};
        const size_t end = paths.starts[targets->words[j] + 1];
        for (size_t at = paths.starts[targets->words[j]]; at < end; at++) {
            rows[count] = sv_row_map_find(&map, paths.turns[at] / 2);
            weights[count++] = by_side[paths.turns[at] % 2];
        }
    }
    return count;
}

static float step(sv_loss_worker *worker, sv_tile *tile, const sv_targets *targets)
{
    const size_t count =
        targets->are_own ? list_own_paths(worker, targets) : list_shared_paths(worker, targets);
    const sv_panel panel = {.rows = worker->panel_rows,
                            .weights = (float *)((listing *)worker->state)->weights,
                            .count = count,
                            .own_count = targets->are_own ? count : 0};
    return worker->loss->shape.rows->sampled_gradient(tile, &panel);
}

const sv_loss_kind sv_loss_hs = {
    .prepare = prepare, .prepare_worker = prepare_worker, .prefetch = prefetch, .step = step};
