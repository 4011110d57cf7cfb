#include "train/matrices.h"

#include "base/error.h"
#include "base/parallel.h"

#include <math.h>
#include <string.h>

static sv_status for_rows(sv_trainer *trainer, size_t count, sv_task_fn task, sv_error *error)
{
    enum { FLOATS_PER_TASK = 1 << 19 }; /* a huge page, so that each is faulted in by one thread */
    return sv_parallel_for(trainer->plan.threads, count, FLOATS_PER_TASK / trainer->plan.stride,
                           task, trainer, error);
}

static sv_status start_rows(void *context, size_t first, size_t end, uint32_t worker,
                            sv_error *error)
{
    (void)worker, (void)error;
    const sv_model *model = ((sv_trainer *)context)->model;
    const size_t dim = sv_model_dim(model);
    /* Rows of length 0.3 or so learn more in the first epoch than fastText's tiny ones. */
    const float spread = 0.5F / sqrtf((float)dim);
    for (size_t row = first; row < end; row++) {
        float *input = memset(sv_rows_at(&model->input, row), 0, model->input.stride);
        /* The n-grams' rows start at zero, so that an unseen word gets no noise from them. */
        if (row >= model->output.count)
            continue;
        memset(sv_rows_at(&model->output, row), 0, model->output.stride);
        sv_random random = sv_random_stream(~(uint64_t)model->options.seed, row);
        for (size_t d = 0; d < dim; d++)
            input[d] = sv_random_signed(&random) * spread;
    }
    return SV_OK;
}

sv_status sv_matrices_start(sv_trainer *trainer, sv_error *error)
{
    sv_model *model = trainer->model;
    const size_t word_count = sv_vocab_size(model->vocab);
    const size_t input_count = trainer->plan.subwords ? trainer->bags.row_count : word_count;
    SV_TRY(sv_rows_allocate(&model->input, input_count, sv_model_dim(model), error));
    SV_TRY(sv_rows_allocate(&model->output, word_count, sv_model_dim(model), error));
    return for_rows(trainer, input_count, start_rows, error);
}

static sv_status load_words(void *context, size_t first, size_t end, uint32_t worker,
                            sv_error *error)
{
    (void)worker, (void)error;
    const sv_trainer *trainer = context;
    for (size_t word = first; word < end; word++)
        if (trainer->cache.of_word[word].row != SV_NO_ROW)
            sv_composed_pull(sv_cache_at(&trainer->cache, trainer->cache.of_word[word].row),
                             &trainer->bags, trainer->model, (uint32_t)word, trainer->plan.stride);
    return SV_OK;
}

sv_status sv_matrices_load_cache(sv_trainer *trainer, sv_error *error)
{
    const size_t count = trainer->cache.of_word ? sv_vocab_size(trainer->model->vocab) : 0;
    return for_rows(trainer, count, load_words, error);
}

static bool is_sound(const float *row, size_t width)
{
    /* Far above any trained value, and low enough that no query can overflow. */
    const float limit = 1e6F;
    int unsound = 0;
    for (size_t d = 0; d < width; d++)
        unsound |= !(fabsf(row[d]) < limit);
    return !unsound;
}

/* Every input row is in some word's bag, so checking the words checks those too. */
static sv_status finish_words(void *context, size_t first, size_t end, uint32_t worker,
                              sv_error *error)
{
    (void)worker;
    const sv_trainer *trainer = context;
    const sv_model *model = trainer->model;
    const bool subwords = trainer->plan.subwords;
    for (size_t word = first; word < end; word++) {
        float *vector = sv_rows_at(subwords ? &model->words : &model->input, word);
        if (subwords)
            sv_bags_pull(&trainer->bags, model, (uint32_t)word, vector, trainer->plan.stride);
        if (!is_sound(vector, trainer->plan.stride) ||
            !is_sound(sv_rows_at(&model->output, word), trainer->plan.stride))
            return sv_trainer_fail_diverged(trainer, error);
    }
    return SV_OK;
}

sv_status sv_matrices_finish(sv_trainer *trainer, sv_error *error)
{
    sv_model *model = trainer->model;
    const uint32_t word_count = sv_vocab_size(model->vocab);
    for (uint32_t word = 0; trainer->cache.of_word && word < word_count; word++)
        if (trainer->cache.of_word[word].row != SV_NO_ROW)
            sv_composed_push(sv_cache_at(&trainer->cache, trainer->cache.of_word[word].row),
                             &trainer->bags, model, word, trainer->plan.width);
    sv_cache_release(&trainer->cache);

    if (trainer->plan.subwords) {
        SV_TRY(sv_rows_allocate(&model->words, word_count, sv_model_dim(model), error));
    } else {
        model->words = model->input;
        model->words.owned = NULL;
    }
    return for_rows(trainer, word_count, finish_words, error);
}
