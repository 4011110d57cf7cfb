/*
 * Getting a model out of a trainer. A snapshot copies the rows and finishing hands them over, but
 * both first compose the words' vectors in the same way, which changes nothing in the trainer.
 *
 * What cached words have learnt since their last sync is left out, as it is when a checkpoint is
 * opened as a model. That is a few uses of each word. Pushing it all at once would add up changes
 * that correct the same errors, and overshoot.
 */
#include "base/error.h"
#include "base/parallel.h"
#include "train/precision.h"
#include "train/start.h"

#include <math.h>

static bool is_sound(const float *row, size_t dim)
{
    /* Far above any trained value, and low enough that no query can overflow. */
    const float limit = 1e6F;
    int unsound = 0;
    for (size_t d = 0; d < dim; d++)
        unsound |= !(fabsf(row[d]) < limit);
    return !unsound;
}

typedef struct composer {
    const sv_trainer *trainer;
    sv_rows words; /* zero without subwords */
} composer;

static void compose_word(const sv_trainer *trainer, uint32_t word, float *vector)
{
    const sv_input *input = &trainer->input;
    const sv_row_map rows = sv_row_map_direct(trainer->tables[SV_INPUT_ROWS].rows, input->shape);
    const bool is_unmoved = sv_parent_has(&trainer->parent, word) &&
                            (input->options->freeze || trainer->position.steps_done == 0);
    if (is_unmoved) {
        memcpy(vector, sv_rows_at(&trainer->parent.vectors, word),
               input->shape.dim * sizeof *vector);
        return;
    }
    sv_bag_pull(&input->bags, &rows, &input->bags.of_word[word], vector);
    sv_scale(vector, input->shape.units.of[SV_INPUTS], input->shape.dim);
}

/* Every input row that training can change is in some word's bag, so the words vouch for those. */
static sv_status compose_some(void *context, size_t first, size_t end, uint32_t, sv_error *error)
{
    const composer *self = context;
    const sv_trainer *trainer = self->trainer;
    const size_t dim = sv_model_dim(trainer->model);
    for (size_t word = first; word < end; word++) {
        float vector[SV_MOST_DIM];
        float output[SV_MOST_DIM];
        if (self->words.owned) {
            compose_word(trainer, (uint32_t)word, vector);
            memcpy(sv_rows_at(&self->words, word), vector, dim * sizeof *vector);
        } else {
            sv_trainer_read_row(trainer, SV_INPUT_ROWS, word, vector);
        }
        sv_trainer_read_row(trainer, SV_OUTPUT_ROWS, word, output);
        if (!is_sound(vector, dim) || !is_sound(output, dim))
            return sv_trainer_fail_diverged(trainer, error);
    }
    return SV_OK;
}

/* Checks that all is finite, and gives the words' vectors unless they are just the input rows. */
static sv_status compose_words(const sv_trainer *trainer, sv_rows *words, sv_error *error)
{
    const sv_row_shape shape = trainer->input.shape;
    const uint32_t count = sv_vocab_size(trainer->model->vocab);
    composer self = {.trainer = trainer};
    sv_status status =
        trainer->input.has_bags ? sv_rows_allocate(&self.words, count, shape.dim, error) : SV_OK;
    if (status == SV_OK)
        status = sv_parallel_for(trainer->plan.threads, count, sv_rows_per_task(shape),
                                 compose_some, &self, error);
    if (status == SV_OK)
        *words = self.words;
    else
        sv_rows_release(&self.words);
    return status;
}

static sv_status copy_rows(const sv_trainer *trainer, size_t id, sv_rows *copy, sv_error *error)
{
    const size_t dim = trainer->input.shape.dim;
    SV_TRY(sv_rows_allocate(copy, sv_trainer_row_count(trainer, id), dim, error));
    for (size_t row = 0; row < copy->count; row++) {
        float values[SV_MOST_DIM];
        sv_trainer_read_row(trainer, id, row, values);
        memcpy(memset(sv_rows_at(copy, row), 0, copy->stride), values, dim * sizeof *values);
    }
    return SV_OK;
}

static sv_status copy_buckets(const sv_buckets *buckets, sv_buckets *copy, sv_error *error)
{
    if (!buckets->groups)
        return SV_OK;
    *copy = *buckets;
    copy->groups = sv_duplicate(buckets->groups, buckets->group_count, sizeof *buckets->groups);
    copy->rows = sv_duplicate(buckets->rows, buckets->used_count, sizeof *buckets->rows);
    return sv_check_memory(copy->groups && copy->rows, "the n-gram buckets", error);
}

static sv_status copy_model(const sv_trainer *trainer, sv_model *copy, sv_error *error)
{
    const sv_model *model = trainer->model;
    copy->tokens = model->tokens;
    copy->has_own_rows = true;
    SV_TRY(compose_words(trainer, &copy->words, error));
    SV_TRY(sv_vocab_copy(model->vocab, SIZE_MAX, &copy->vocab, error));
    SV_TRY(copy_rows(trainer, SV_INPUT_ROWS, &copy->input, error));
    SV_TRY(copy_rows(trainer, SV_OUTPUT_ROWS, &copy->output, error));
    sv_model_alias_words(copy);
    return copy_buckets(&model->buckets, &copy->buckets, error);
}

sv_status sv_trainer_snapshot(const sv_trainer *trainer, sv_model **model, sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = nullptr;
    SV_REQUIRE(trainer, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    SV_TRY(sv_model_create(&trainer->model->options, model, error));
    return sv_model_keep_if_whole(copy_model(trainer, *model, error), model);
}

sv_status sv_trainer_finish(sv_trainer *trainer, sv_model **model, sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = nullptr;
    SV_REQUIRE(trainer, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    SV_TRY(compose_words(trainer, &trainer->model->words, error));
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++)
        if (trainer->tables[id].is_cache) /* The model has no use for it. */
            trainer->tables[id].count = 0;
    sv_precision_convert(trainer, sv_float_shape(trainer));
    sv_model_alias_words(trainer->model);
    *model = trainer->model;
    trainer->model = nullptr;
    sv_trainer_release(trainer);
    return SV_OK;
}
