#include "train/matrices.h"

#include "base/error.h"
#include "base/parallel.h"

#include <math.h>
#include <string.h>

static sv_status for_rows(const sv_trainer *trainer, size_t count, sv_task_fn task, void *context,
                          sv_error *error)
{
    enum {
        FLOATS_PER_TASK = 1 << 19
    }; /* a huge page, so that each is faulted in by one thread */
    return sv_parallel_for(trainer->plan.threads, count, FLOATS_PER_TASK / trainer->plan.stride,
                           task, context, error);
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
    model->has_own_rows = true;
    return for_rows(trainer, input_count, start_rows, trainer, error);
}

sv_weights sv_matrices_view(const sv_trainer *trainer, const sv_model *model)
{
    return (sv_weights){&trainer->model->kernels, &trainer->bags,       &trainer->cache,
                        trainer->plan.width,      trainer->plan.stride, model->input.owned,
                        model->output.owned};
}

static size_t weight_count(const sv_trainer *trainer)
{
    return sv_max(trainer->plan.copies, 1);
}

sv_status sv_matrices_allocate_weights(sv_trainer *trainer, sv_error *error)
{
    const sv_model *model = trainer->model;
    const size_t row_size = model->input.stride;
    trainer->weights = sv_allocate(weight_count(trainer), sizeof *trainer->weights);
    SV_TRY(sv_check_memory(trainer->weights, "the weights", error));
    for (size_t i = 0; i < weight_count(trainer); i++) {
        sv_weights *weights = &trainer->weights[i];
        *weights = sv_matrices_view(trainer, model);
        if (trainer->plan.copies > 0) {
            weights->input = sv_allocate_aligned(model->input.count, row_size);
            weights->output = sv_allocate_aligned(model->output.count, row_size);
        }
        weights->cached = sv_allocate_private(trainer->cache.count, row_size);
        weights->synced = sv_allocate_private(trainer->cache.count, row_size);
        SV_TRY(
            sv_check_memory(weights->input && weights->output && weights->cached && weights->synced,
                            "a copy of the weights", error));
    }
    return SV_OK;
}

void sv_matrices_release_weights(sv_trainer *trainer)
{
    for (size_t i = 0; trainer->weights && i < weight_count(trainer); i++) {
        if (trainer->plan.copies > 0) {
            free(trainer->weights[i].input);
            free(trainer->weights[i].output);
        }
        free(trainer->weights[i].cached);
        free(trainer->weights[i].synced);
    }
    free(trainer->weights);
}

void sv_matrices_load_weights(const sv_trainer *trainer)
{
    const sv_model *model = trainer->model;
    for (size_t i = 0; i < weight_count(trainer); i++) {
        if (trainer->plan.copies > 0) {
            memcpy(trainer->weights[i].input, model->input.bytes,
                   model->input.count * model->input.stride);
            memcpy(trainer->weights[i].output, model->output.bytes,
                   model->output.count * model->output.stride);
        }
        sv_weights_load_cache(&trainer->weights[i]);
    }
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

typedef struct finisher {
    const sv_trainer *trainer;
    const sv_model *model;
} finisher;

/*
 * Every row that training can change is in some word's bag, so checking the words checks those
 * too.
 */
static sv_status finish_words(void *context, size_t first, size_t end, uint32_t worker,
                              sv_error *error)
{
    (void)worker;
    const sv_trainer *trainer = ((const finisher *)context)->trainer;
    const sv_model *model = ((const finisher *)context)->model;
    const sv_weights weights = sv_matrices_view(trainer, model);
    const bool subwords = trainer->plan.subwords;
    const size_t dim = sv_model_dim(model);
    for (size_t word = first; word < end; word++) {
        float *vector = sv_rows_at(subwords ? &model->words : &model->input, word);
        const bool unmoved = sv_trainer_freezes(trainer, word) ||
                             (trainer->steps_done == 0 && sv_parent_has(&trainer->parent, word));
        if (subwords && unmoved)
            memcpy(vector, sv_rows_at(&trainer->parent.vectors, word), dim * sizeof *vector);
        else if (subwords)
            sv_weights_pull(&weights, (uint32_t)word, vector);
        if (!is_sound(vector, dim) || !is_sound(sv_rows_at(&model->output, word), dim))
            return sv_trainer_fail_diverged(trainer, error);
    }
    return SV_OK;
}

sv_status sv_matrices_finish(const sv_trainer *trainer, sv_model *model, sv_error *error)
{
    const uint32_t word_count = sv_vocab_size(model->vocab);
    if (trainer->plan.subwords)
        SV_TRY(sv_rows_allocate(&model->words, word_count, sv_model_dim(model), error));
    sv_model_alias_words(model);
    const sv_weights weights = sv_matrices_view(trainer, model);
    for (uint32_t row = 0; trainer->plan.copies == 0 && row < trainer->cache.count; row++)
        sv_composed_push(sv_weights_cached(trainer->weights, row), &weights,
                         trainer->cache.words[row]);
    return for_rows(trainer, word_count, finish_words, &(finisher){trainer, model}, error);
}
