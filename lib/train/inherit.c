/*
 * Whatever rows the parent has are copied. A .vec or GloVe file has no n-gram rows or output rows.
 * Those are estimated from its word vectors, so that the run starts as if it had trained them
 * itself.
 */
#include "train/inherit.h"

#include "base/error.h"
#include "base/parallel.h"
#include "train/tuning.h"

typedef struct start {
    const sv_model *model;
    const sv_input *input;
    const sv_parent *parent;
    size_t dim;
} start;

/* Reads a word's vector in the parent, at the scale of training but without the offset. */
static void read_old_vector(const start *start, size_t word, float *vector)
{
    memcpy(vector, sv_rows_at(&start->parent->vectors, word), start->dim * sizeof *vector);
    sv_scale(vector, start->parent->scale, start->dim);
}

/* ---- N-grams ---- */

sv_status sv_copy_bucket_rows(const sv_model *model, const sv_model *old, sv_error *error)
{
    const bool has_buckets =
        sv_options_have_subwords(&old->options) || old->options.model == SV_CLASSIFIER;
    if (!has_buckets)
        return SV_OK;
    for (uint32_t bucket = 0; bucket < old->options.buckets; bucket++) {
        const uint32_t place = sv_buckets_place(&model->buckets, bucket);
        if (place != SV_NO_ROW && model->buckets.rows[place] >= sv_vocab_size(model->vocab))
            SV_TRY(sv_model_read(old, SV_MATRIX_BUCKETS, bucket, 1,
                                 sv_rows_at(&model->input, model->buckets.rows[place]), error));
    }
    return SV_OK;
}

/*
 * Fits the bags to the parent's vectors by Kaczmarz's method: each step changes one word's bag just
 * enough to give that word's vector exactly. After a few passes the n-gram rows hold much of what
 * their words have in common, which gives new and unseen words a useful vector.
 */
static void fit_ngrams(const start *start)
{
    const sv_bags *bags = &start->input->bags;
    const sv_row_map rows = sv_row_map_direct(start->model->input.owned, bags->shape);
    float miss[SV_MOST_DIM] = {};
    for (int pass = 0; pass < SV_NGRAM_FITTING_PASSES; pass++) {
        for (uint32_t word = sv_vocab_size(start->model->vocab); word-- > 0;) {
            if (!sv_parent_has(start->parent, word))
                continue;
            float composed[SV_MOST_DIM];
            read_old_vector(start, word, miss);
            sv_bag_pull(bags, &rows, &bags->of_word[word], composed);
            sv_add_scaled(bags->shape, miss, -1, composed);
            sv_bag_push(bags, &rows, &bags->of_word[word], 1, miss, 0);
        }
    }
}

static sv_status inherit_ngrams(const start *start, sv_error *error)
{
    const sv_model *model = start->model;
    if (!sv_options_have_subwords(&start->parent->model->options)) {
        fit_ngrams(start);
        return SV_OK;
    }
    SV_TRY(sv_copy_bucket_rows(model, start->parent->model, error));
    sv_rows_scale(&model->input, sv_vocab_size(model->vocab), start->parent->scale);
    return SV_OK;
}

/* ---- Words ---- */

/* Sets a word's own row so that its bag composes to `vector`. No other word reads that row. */
static void solve_own_row(const start *start, uint32_t word, const float *vector)
{
    float *own = sv_rows_at(&start->model->input, word);
    float rest[SV_MOST_DIM];
    const sv_row_map rows = sv_row_map_direct(start->model->input.owned, start->input->shape);
    memset(own, 0, start->dim * sizeof *own);
    sv_input_compose(start->input, &rows, word, rest);
    const float weight = sv_input_own_weight(start->input, word);
    for (size_t d = 0; d < start->dim; d++)
        own[d] = (vector[d] - rest[d]) / weight;
}

/* An old word starts with exactly its vector. */
static sv_status start_old_word(const start *start, uint32_t word, sv_error *error)
{
    const sv_parent *parent = start->parent;
    if (parent->gives_own_rows) {
        float *own = sv_rows_at(&start->model->input, word);
        SV_TRY(sv_model_read(parent->model, SV_MATRIX_INPUT, parent->old_ids[word], 1, own, error));
        sv_scale(own, parent->scale, start->dim);
        return SV_OK;
    }
    float vector[SV_MOST_DIM];
    read_old_vector(start, word, vector);
    solve_own_row(start, word, vector);
    return SV_OK;
}

/* A new word starts with what its n-grams gave it, if anything. */
static sv_status start_new_word(const start *start, uint32_t word, sv_error *error)
{
    const sv_model *model = start->model;
    float vector[SV_MOST_DIM];
    SV_TRY(sv_model_compose(start->parent->model, sv_word_table_at(&model->vocab->words, word),
                            SV_NO_WORD, vector, error));
    sv_scale(vector, start->parent->scale, start->dim);
    if (sv_norm(&model->kernels, vector, start->dim) > 0)
        solve_own_row(start, word, vector);
    return SV_OK;
}

static sv_status inherit_words(void *context, size_t first, size_t end, uint32_t, sv_error *error)
{
    const start *start = context;
    const sv_parent *parent = start->parent;
    for (uint32_t word = (uint32_t)first; word < end; word++) {
        SV_TRY(sv_parent_has(parent, word) ? start_old_word(start, word, error)
                                           : start_new_word(start, word, error));
        sv_add_multiple(sv_rows_at(&start->model->input, word),
                        parent->scale / sv_input_own_weight(start->input, word), parent->offset,
                        start->dim);
    }
    return SV_OK;
}

/* ---- Output rows ---- */

/* An inner node's output row can be inherited only if the two Huffman trees are identical. */
static sv_status has_same_tree(const start *start, bool *same, sv_error *error)
{
    const sv_tree *ours = nullptr;
    const sv_tree *theirs = nullptr;
    SV_TRY(sv_model_tree(start->model, &ours, error));
    SV_TRY(sv_model_tree(start->parent->model, &theirs, error));
    *same =
        ours->word_count == theirs->word_count &&
        memcmp(ours->links, theirs->links, 2 * (size_t)ours->word_count * sizeof *ours->links) == 0;
    for (uint32_t word = 0; word < ours->word_count; word++)
        *same &= start->parent->old_ids[word] == word;
    return SV_OK;
}

/* A word's output vector is much like its own vector, less what all words have in common. */
static void guess_outputs(const start *start)
{
    const sv_parent *parent = start->parent;
    for (size_t word = 0; word < start->model->output.count; word++) {
        if (!sv_parent_has(parent, word))
            continue;
        float *output = sv_rows_at(&start->model->output, word);
        memcpy(output, sv_rows_at(&parent->vectors, word), start->dim * sizeof *output);
        sv_add_multiple(output, -1, parent->mean, start->dim);
        const float scale = sv_inverse_norm(&start->model->kernels, output, start->dim);
        sv_scale(output, SV_GUESSED_OUTPUT_LENGTH * scale, start->dim);
    }
}

static sv_status inherit_outputs(const start *start, sv_rows *kept, sv_error *error)
{
    const sv_model *model = start->model;
    const sv_parent *parent = start->parent;
    const bool has_tree = model->options.loss == SV_LOSS_TREE;
    bool usable = parent->has_outputs && (parent->model->options.loss == SV_LOSS_TREE) == has_tree;
    if (usable && has_tree)
        SV_TRY(has_same_tree(start, &usable, error));
    if (!usable) {
        if (model->options.loss == SV_LOSS_SAMPLED)
            guess_outputs(start);
        return SV_OK;
    }
    for (size_t word = 0; word < model->output.count; word++)
        if (sv_parent_has(parent, word))
            SV_TRY(sv_model_read(parent->model, SV_MATRIX_OUTPUT, parent->old_ids[word], 1,
                                 sv_rows_at(&model->output, word), error));
    return has_tree ? SV_OK
                    : sv_rows_copy(&model->output, nullptr, model->output.count, kept, error);
}

sv_status sv_inherit_rows(const sv_model *model, const sv_input *input, sv_parent *parent,
                          uint32_t threads, sv_error *error)
{
    constexpr size_t words_per_task = 4096;
    start start = {.model = model, .input = input, .parent = parent, .dim = sv_model_dim(model)};
    if (input->has_bags)
        SV_TRY(inherit_ngrams(&start, error));
    SV_TRY(sv_parallel_for(threads, sv_vocab_size(model->vocab), words_per_task, inherit_words,
                           &start, error));
    SV_TRY(inherit_outputs(&start, &parent->outputs, error));
    SV_TRY(sv_model_check_mapping(parent->model, error));
    parent->model = nullptr;
    return SV_OK;
}
