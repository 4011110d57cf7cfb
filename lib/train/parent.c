#include "base/error.h"
#include "base/parallel.h"
#include "train/matrices.h"

#include <xxhash.h>

sv_status sv_parent_init(sv_parent *parent, const sv_model *model, const sv_vocab *vocab,
                         sv_error *error)
{
    *parent = (sv_parent){
        .model = model,
        .old_ids = sv_allocate(sv_vocab_size(vocab), sizeof *parent->old_ids),
        .gives_own_rows = sv_options_have_subwords(&model->options) && model->has_own_rows &&
                          !model->skips_missing,
    };
    SV_TRY(sv_check_memory(parent->old_ids, "the old words", error));
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++)
        SV_TRY(sv_vocab_lookup(model->vocab, sv_word_table_at(&vocab->words, id),
                               &parent->old_ids[id], error));
    for (uint32_t id = 0; id < sv_vocab_size(model->vocab); id++) {
        float row[SV_MOST_DIM];
        SV_TRY(sv_model_read(model, model->has_own_rows ? SV_MATRIX_INPUT : SV_MATRIX_WORDS, id, 1,
                             row, error));
        parent->checksum =
            XXH3_64bits(row, sv_model_dim(model) * sizeof *row) + sv_scramble(parent->checksum);
    }
    return SV_OK;
}

void sv_parent_release(sv_parent *parent)
{
    free(parent->old_ids);
    sv_rows_release(&parent->vectors);
}

static sv_status copy_buckets(const sv_model *model, const sv_model *old, sv_error *error)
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
static void solve_own_row(const sv_weights *weights, uint32_t word, const float *vector, size_t dim)
{
    float *own = memset(weights->input + word * weights->stride, 0, dim * sizeof *own);
    float rest[SV_MOST_DIM];
    sv_weights_pull(weights, word, rest);
    const float pull = weights->bags->members[weights->bags->of_word[word].first].pull;
    for (size_t d = 0; d < dim; d++)
        own[d] = (vector[d] - rest[d]) / pull;
}

static sv_status start_words(void *context, size_t first, size_t end, uint32_t worker,
                             sv_error *error)
{
    (void)worker;
    const sv_trainer *trainer = context;
    const sv_parent *parent = &trainer->parent;
    const sv_model *model = trainer->model;
    const sv_weights weights = sv_matrices_view(trainer, model);
    const bool subwords = trainer->plan.subwords;
    for (uint32_t word = (uint32_t)first; word < end; word++) {
        float *own = sv_rows_at(&model->input, word);
        float *vector = subwords ? sv_rows_at(&parent->vectors, word) : own;
        const bool old = sv_parent_has(parent, word);
        if (old)
            SV_TRY(sv_model_read(parent->model, SV_MATRIX_WORDS, parent->old_ids[word], 1, vector,
                                 error));
        else if (subwords)
            SV_TRY(sv_model_compose(parent->model, sv_word_table_at(&model->vocab->words, word),
                                    SV_NO_WORD, vector, error));
        if (old && parent->gives_own_rows)
            SV_TRY(sv_model_read(parent->model, SV_MATRIX_INPUT, parent->old_ids[word], 1, own,
                                 error));
        else if (subwords && (old || sv_norm(&model->kernels, vector, sv_model_dim(model)) > 0))
            solve_own_row(&weights, word, vector, sv_model_dim(model));
    }
    return SV_OK;
}

/* A node's row means something only in the very same tree. */
static sv_status has_same_tree(const sv_trainer *trainer, bool *same, sv_error *error)
{
    const sv_tree *ours = trainer->tree;
    const sv_tree *theirs = NULL;
    SV_TRY(sv_model_tree(trainer->parent.model, &theirs, error));
    *same =
        ours->word_count == theirs->word_count &&
        memcmp(ours->links, theirs->links, 2 * (size_t)ours->word_count * sizeof *ours->links) == 0;
    for (uint32_t word = 0; word < ours->word_count; word++)
        *same &= trainer->parent.old_ids[word] == word;
    return SV_OK;
}

static sv_status copy_output(const sv_trainer *trainer, sv_error *error)
{
    const sv_parent *parent = &trainer->parent;
    bool usable = sv_model_has_output(parent->model) &&
                  (parent->model->options.loss == SV_LOSS_TREE) == (trainer->tree != NULL);
    if (usable && trainer->tree)
        SV_TRY(has_same_tree(trainer, &usable, error));
    for (size_t word = 0; usable && word < trainer->model->output.count; word++)
        if (sv_parent_has(parent, word))
            SV_TRY(sv_model_read(parent->model, SV_MATRIX_OUTPUT, parent->old_ids[word], 1,
                                 sv_rows_at(&trainer->model->output, word), error));
    return SV_OK;
}

sv_status sv_parent_hand_down(sv_trainer *trainer, sv_error *error)
{
    enum {
        WORDS_PER_TASK = 2048
    };
    const sv_model *model = trainer->model;
    const size_t word_count = sv_vocab_size(model->vocab);
    if (trainer->plan.subwords)
        SV_TRY(sv_rows_allocate(&trainer->parent.vectors, word_count, sv_model_dim(model), error));
    SV_TRY(copy_buckets(model, trainer->parent.model, error));
    SV_TRY(sv_parallel_for(trainer->plan.threads, word_count, WORDS_PER_TASK, start_words, trainer,
                           error));
    SV_TRY(copy_output(trainer, error));
    trainer->parent.model = NULL;
    return SV_OK;
}
