#include "model/label_scorer.h"

#include "base/error.h"
#include "kernels/in_order.h"
#include "model/best.h"
#include "model/model.h"

#include <math.h>

static size_t padded_count(const sv_label_scorer *scorer)
{
    return sv_round_up(scorer->count, SV_COLUMNS_AT_ONCE);
}

sv_status sv_label_scorer_make(sv_label_scorer *scorer, const sv_model *model, const sv_tree *tree,
                               sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    *scorer = (sv_label_scorer){
        .loss = model->options.loss, .dim = dim, .count = sv_vocab_size(model->labels)};
    const bool has_tree = scorer->loss == SV_LOSS_TREE;
    scorer->weights = sv_arena_take(&scorer->memory, padded_count(scorer), dim * sizeof(float));
    scorer->children = sv_arena_take(&scorer->memory, 2 * scorer->count, sizeof(uint32_t));
    SV_TRY(sv_check_memory(!scorer->memory.failed, "classifying", error));
    for (size_t label = 0; label < scorer->count; label++) {
        float row[SV_MOST_DIM];
        SV_TRY(sv_rows_read(&model->output, &model->kernels, label, 1, row, error));
        for (size_t d = 0; d < dim; d++)
            scorer->weights[has_tree ? label * dim + d : d * padded_count(scorer) + label] = row[d];
    }
    if (has_tree)
        for (uint32_t place = 0; place + 2 < 2 * scorer->count; place++)
            scorer->children[tree->links[place]] = place;
    return SV_OK;
}

size_t sv_label_scorer_scratch_size(const sv_label_scorer *scorer)
{
    return padded_count(scorer) * sizeof(sv_match);
}

/* fastText keeps the logarithm finite in this way, which is why a probability can pass 1. */
static float padded_log(float probability)
{
    return (float)log(probability + 1e-5);
}

/* fastText's sigmoid, which is a lookup table of 512 steps from -8 to 8. */
static float stepped_sigmoid(float score)
{
    if (!(fabsf(score) <= 8))
        return score > 0 ? 1.0F : 0.0F;
    const float step = floorf((score + 8) * 32) / 32 - 8;
    return (float)(1 / (1.0 + expf(-step)));
}

/* Labels are ranked by raw score, because the stepped sigmoid would make close scores tie. */
static void rank_all(const sv_label_scorer *scorer, const float *hidden, size_t k, float threshold,
                     float *scores, sv_match *best)
{
    sv_dot_columns_in_order(scores, scorer->weights, padded_count(scorer), hidden, scorer->dim);
    for (uint32_t label = 0; label < scorer->count; label++)
        sv_best_offer(best, k, (sv_match){.id = label, .score = scores[label]});
    sv_best_sort(best, k);

    const bool is_softmax = scorer->loss == SV_LOSS_SOFTMAX;
    const float highest = best[0].score;
    float total = 0;
    if (is_softmax)
        for (size_t label = 0; label < scorer->count; label++)
            total += expf(scores[label] - highest);
    for (sv_match *match = best; match < best + k && match->id != SV_NO_WORD; match++) {
        const float probability =
            is_softmax ? expf(match->score - highest) / total : stepped_sigmoid(match->score);
        match->score = padded_log(probability);
        if (probability < threshold)
            match->id = SV_NO_WORD;
    }
}

/*
 * A depth-first search of the tree, with pruning. A path's probability only falls as it goes down,
 * so the likelier child is explored first, and its labels soon rule out the other branches.
 */
static void descend_tree(const sv_label_scorer *scorer, const float *hidden, size_t k,
                         float threshold, sv_match *stack, sv_match *best)
{
    const float least = padded_log(threshold);
    size_t depth = 0;
    stack[depth++] = (sv_match){.id = (uint32_t)(2 * scorer->count - 2), .score = 0};
    while (depth > 0) {
        const sv_match place = stack[--depth];
        if (!(place.score >= least) || place.score < best[0].score)
            continue;
        if (place.id < scorer->count) {
            sv_best_offer(best, k, place);
            continue;
        }
        const size_t node = place.id - scorer->count;
        const float score =
            sv_dot_in_order(scorer->weights + node * scorer->dim, hidden, scorer->dim);
        const float right = (float)(1.0 / (1 + expf(-score)));
        const float chances[] = {(float)(1.0 - right), right};
        /* The likelier side is pushed last, so that it is popped first. */
        const size_t likelier = score > 0;
        const size_t sides[] = {1 - likelier, likelier};
        for (size_t i = 0; i < 2; i++) {
            const size_t side = sides[i];
            stack[depth++] = (sv_match){.id = scorer->children[2 * node + side],
                                        .score = place.score + padded_log(chances[side])};
        }
    }
    sv_best_sort(best, k);
}

size_t sv_label_scorer_rank(const sv_label_scorer *scorer, const float *hidden, size_t k,
                            float threshold, void *scratch, sv_match *best)
{
    sv_best_clear(best, k);
    if (scorer->loss == SV_LOSS_TREE)
        descend_tree(scorer, hidden, k, threshold, scratch, best);
    else
        rank_all(scorer, hidden, k, threshold, scratch, best);
    size_t found = 0;
    for (; found < k && best[found].id != SV_NO_WORD; found++)
        best[found].score = expf(best[found].score);
    for (size_t i = found; i < k; i++)
        best[i] = (sv_match){.id = SV_NO_WORD};
    return found;
}
