#include "train/start.h"

#include "base/error.h"
#include "base/parallel.h"
#include "train/tuning.h"

#include <math.h>

typedef struct start {
    const sv_model *model;
    const sv_input *input;
    const sv_parent *parent;
} start;

/* The n-grams' rows start at zero, so that an unseen word gets no noise from them. */
static sv_status start_afresh(void *context, size_t first, size_t end, uint32_t, sv_error *)
{
    const sv_model *model = ((const start *)context)->model;
    const sv_row_shape shape = ((const start *)context)->input->shape;
    const sv_row_kind kind = ((const start *)context)->input->has_bags ? SV_BAG_ROWS : SV_INPUTS;
    const float spread = SV_INITIAL_SPREAD / sqrtf((float)shape.dim) / shape.units.of[kind];
    float values[SV_MOST_DIM];
    memset(values, 0, shape.width * sizeof *values);
    for (size_t row = first; row < end; row++) {
        sv_row *input = memset(sv_row_at(model->input.owned, row, shape.stride), 0, shape.stride);
        if (row >= model->output.count)
            continue;
        memset(sv_row_at(model->output.owned, row, shape.stride), 0, shape.stride);
        sv_random random = sv_random_stream(~(uint64_t)model->options.seed, row);
        for (size_t d = 0; d < shape.dim; d++)
            values[d] = sv_random_signed(&random) * spread;
        shape.rows->write_row(input, values, shape.width, nullptr);
    }
    return SV_OK;
}

/* ---- From a parent ---- */

sv_status sv_copy_bucket_rows(const sv_model *model, const sv_model *old, sv_error *error)
{
    for (uint32_t bucket = 0;
         sv_options_have_subwords(&old->options) && bucket < old->options.buckets; bucket++) {
        const uint32_t place = sv_buckets_place(&model->buckets, bucket);
        if (place != SV_NO_ROW && model->buckets.rows[place] >= sv_vocab_size(model->vocab))
            SV_TRY(sv_model_read(old, SV_MATRIX_BUCKETS, bucket, 1,
                                 sv_rows_at(&model->input, model->buckets.rows[place]), error));
    }
    return SV_OK;
}

/* No other word reads a word's own row, so that can be whatever makes its bag come to `vector`. */
static void solve_own_row(const start *start, uint32_t word, const float *vector)
{
    const sv_bags *bags = &start->input->bags;
    const size_t dim = bags->shape.dim;
    const sv_row_map rows = sv_row_map_direct(start->model->input.owned, bags->shape);
    float *own = memset(sv_row_map_find(&rows, word), 0, dim * sizeof *own);
    float rest[SV_MOST_DIM];
    sv_bag_pull(bags, &rows, &bags->of_word[word], rest);
    const float pull = bags->members[bags->of_word[word].first].pull;
    for (size_t d = 0; d < dim; d++)
        own[d] = (vector[d] - rest[d]) / pull;
}

/* An old word starts with exactly its vector, and a new one with what its n-grams gave it. */
static sv_status inherit_word(const start *start, uint32_t word, sv_error *error)
{
    const sv_model *model = start->model;
    const sv_parent *parent = start->parent;
    const uint32_t old_id = parent->old_ids[word];
    float *own = sv_rows_at(&model->input, word);
    if (!start->input->has_bags)
        return old_id == SV_NO_WORD
                   ? SV_OK
                   : sv_model_read(parent->model, SV_MATRIX_WORDS, old_id, 1, own, error);

    float *vector = sv_rows_at(&parent->vectors, word);
    if (old_id == SV_NO_WORD)
        SV_TRY(sv_model_compose(parent->model, sv_word_table_at(&model->vocab->words, word),
                                SV_NO_WORD, vector, error));
    else
        SV_TRY(sv_model_read(parent->model, SV_MATRIX_WORDS, old_id, 1, vector, error));
    if (old_id != SV_NO_WORD && parent->gives_own_rows)
        return sv_model_read(parent->model, SV_MATRIX_INPUT, old_id, 1, own, error);
    if (old_id != SV_NO_WORD || sv_norm(&model->kernels, vector, sv_model_dim(model)) > 0)
        solve_own_row(start, word, vector);
    return SV_OK;
}

static sv_status inherit_words(void *context, size_t first, size_t end, uint32_t, sv_error *error)
{
    for (size_t word = first; word < end; word++)
        SV_TRY(inherit_word(context, (uint32_t)word, error));
    return SV_OK;
}

/* A node's row means something only in the very same tree. */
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

static sv_status inherit_output(const start *start, sv_error *error)
{
    const sv_model *model = start->model;
    const sv_parent *parent = start->parent;
    const bool has_tree = model->options.loss == SV_LOSS_TREE;
    bool usable = sv_model_has_output(parent->model) &&
                  (parent->model->options.loss == SV_LOSS_TREE) == has_tree;
    if (usable && has_tree)
        SV_TRY(has_same_tree(start, &usable, error));
    for (size_t word = 0; usable && word < model->output.count; word++)
        if (sv_parent_has(parent, word))
            SV_TRY(sv_model_read(parent->model, SV_MATRIX_OUTPUT, parent->old_ids[word], 1,
                                 sv_rows_at(&model->output, word), error));
    return SV_OK;
}

sv_status sv_start_rows(sv_model *model, size_t input_count, const sv_input *input,
                        sv_parent *parent, uint32_t threads, sv_error *error)
{
    const size_t word_count = sv_vocab_size(model->vocab);
    const size_t dim = sv_model_dim(model);
    const size_t grain = sv_rows_per_task(input->shape);
    start start = {.model = model, .input = input, .parent = parent};
    model->has_own_rows = true;
    SV_TRY(sv_rows_allocate(&model->input, input_count, dim, error));
    SV_TRY(sv_rows_allocate(&model->output, word_count, dim, error));
    SV_TRY(sv_parallel_for(threads, input_count, grain, start_afresh, &start, error));
    if (!parent->model)
        return SV_OK;

    if (input->has_bags)
        SV_TRY(sv_rows_allocate(&parent->vectors, word_count, dim, error));
    SV_TRY(sv_copy_bucket_rows(model, parent->model, error));
    SV_TRY(sv_parallel_for(threads, word_count, grain, inherit_words, &start, error));
    SV_TRY(inherit_output(&start, error));
    SV_TRY(sv_model_check_mapping(parent->model, error));
    parent->model = nullptr;
    return SV_OK;
}
