/*
 * The hierarchical softmax. A word is a path in a Huffman tree, and each inner node n on it is a
 * logistic choice with an output row of its own. A target of weight w costs
 *
 *     w * sum over n of log(1 + exp(-side_n v_n . h)),   side_n = 1 for a right turn, else -1
 */
#include "base/error.h"
#include "train/loss/logistic.h"

#include <math.h>

enum {
    NODES_IN_CACHE = 512 /* those nearest to the root, which need no prefetching */
};

static sv_status prepare(sv_loss *loss, const sv_loss_setup *setup, sv_error *error)
{
    const sv_tree *tree = NULL;
    float *node_uses = sv_arena_take(&loss->memory, loss->table.count, sizeof *node_uses);
    SV_TRY(sv_check_memory(node_uses, "the tree of words", error));
    SV_TRY(sv_model_tree(setup->model, &tree, error));
    loss->state = (void *)tree;

    double words = 0;
    double choices = 0;
    for (uint32_t word = 0; word < tree->word_count; word++) {
        const float uses = setup->word_uses[word];
        words += uses;
        for (sv_climb climb = {.place = word}; sv_tree_climb(tree, &climb);) {
            node_uses[climb.node] += uses;
            choices += uses;
        }
    }
    /* A tree has one node fewer than it has words, and the root is the last. */
    loss->table =
        (sv_parameters){.count = tree->word_count - 1, .uses = node_uses, .hot_end = SV_HOT_LAST};
    loss->extra_rows = SV_MOST_CHOICES;
    loss->untrained_loss = log(2) * choices / words;
    return SV_OK;
}

static void prefetch(sv_loss_worker *worker, const uint32_t *words, size_t count, sv_tile *tile)
{
    const sv_tree *tree = worker->loss->state;
    for (size_t j = 0; j < count; j++) {
        sv_climb climb = {.place = words[j]};
        while (sv_tree_climb(tree, &climb) && climb.node + NODES_IN_CACHE < tree->word_count)
            sv_tile_prefetch(tile, sv_row_map_peek(&worker->rows, climb.node));
    }
}

static float step(sv_loss_worker *worker, sv_tile *tile, const sv_targets *targets)
{
    const sv_tree *tree = worker->loss->state;
    sv_choices *choices = worker->state;
    sv_choices_begin(choices, tile);
    for (size_t j = 0; j < targets->count; j++) {
        const sv_quad weight = ((const sv_quad *)targets->weights)[j];
        if (weight[0] + weight[1] + weight[2] + weight[3] == 0)
            continue;
        const sv_quad by_side[] = {-weight, weight};
        for (sv_climb climb = {.place = targets->words[j]}; sv_tree_climb(tree, &climb);)
            sv_choices_add(choices, tile, sv_row_map_find(&worker->rows, climb.node),
                           by_side[climb.from_right]);
    }
    sv_choices_step(choices, tile);
    return choices->loss;
}

const sv_loss_kind sv_loss_hs = {
    .prepare = prepare, .prepare_worker = sv_choices_prepare, .prefetch = prefetch, .step = step};
