/*
 * Getting a model out of a trainer. A snapshot copies the rows and finishing hands them over, but
 * both first compose and refine the words' vectors in the same way, which changes nothing in
 * the trainer.
 *
 * What cached words have learnt since their last sync is left out, as it is when a checkpoint is
 * opened as a model. That is a few uses of each word. Pushing it all at once would add up changes
 * that correct the same errors, and overshoot.
 */
#include "base/error.h"
#include "base/parallel.h"
#include "train/precision.h"
#include "train/start.h"
#include "transform/refine.h"

#include <math.h>

static bool is_sound(const float *row, size_t dim, float scale)
{
    /* Far above any trained value, and low enough that no query can overflow. */
    const float limit = 1e6F / scale;
    int unsound = 0;
    for (size_t d = 0; d < dim; d++)
        unsound |= !(fabsf(row[d]) < limit);
    return !unsound;
}

/* ---- From rows in training to rows in the model. parent.h says how far old words move. ---- */

static void keep_share_of_change(float *values, const sv_rows *old, size_t word, float share)
{
    const float *before = sv_rows_at(old, word);
    for (size_t d = 0; d < old->dim; d++)
        values[d] = before[d] + share * (values[d] - before[d]);
}

/*
 * Moves an old word's `vector` back towards its row in `old`, so that it keeps only its share of
 * the change. Both must be plain, or both refined.
 */
static void limit_change(const sv_trainer *trainer, const sv_rows *old, size_t word, float *vector)
{
    const sv_parent *parent = &trainer->parent;
    if (!sv_parent_has(parent, word))
        return;
    const float share = sv_parent_input_share(parent, word);
    keep_share_of_change(vector, old, word, trainer->position.steps_done > 0 ? share : 0);
}

static void compose_as_trained(const sv_trainer *trainer, size_t word, float *vector)
{
    const sv_input *input = &trainer->input;
    const sv_row_map rows = sv_row_map_direct(trainer->tables[SV_INPUT_ROWS].rows, input->shape);
    const float unit = input->shape.units.of[SV_INPUTS];
    sv_input_compose(input, &rows, (uint32_t)word, vector);
    sv_scale(vector, unit * sv_trainer_model_scale(trainer, SV_INPUT_ROWS), input->shape.dim);
}

/* Turns a word's vector as training has it into the model's plain one. */
static void export_vector(const sv_trainer *trainer, size_t word, float *vector)
{
    const sv_parent *parent = &trainer->parent;
    if (parent->offset)
        sv_add_multiple(vector, -1, parent->offset, trainer->input.shape.dim);
    limit_change(trainer, &parent->vectors, word, vector);
}

/*
 * An exported vector differs from the trained one by the offset and by limit_change. With subwords,
 * the n-grams' rows are shared and cannot make up that difference, so the word's own row does.
 */
static void export_own_row(const sv_trainer *trainer, size_t word, float *row)
{
    const size_t dim = trainer->input.shape.dim;
    if (!trainer->input.has_bags) {
        export_vector(trainer, word, row);
        return;
    }
    /* Rounding must not disturb the row of a word that has not been trained. */
    const sv_parent *parent = &trainer->parent;
    const float weight = sv_input_own_weight(&trainer->input, word);
    if (!sv_parent_has(parent, word) || parent->is_frozen || trainer->position.steps_done == 0) {
        sv_add_multiple(row, -1 / weight, parent->offset, dim);
        return;
    }
    float wanted[SV_MOST_DIM];
    float trained[SV_MOST_DIM];
    compose_as_trained(trainer, word, trained);
    export_vector(trainer, word, memcpy(wanted, trained, dim * sizeof *wanted));
    sv_add_multiple(wanted, -1, trained, dim);
    sv_add_multiple(row, 1 / weight, wanted, dim);
}

static void read_row(const sv_trainer *trainer, size_t id, size_t row, float *values)
{
    const sv_parent *parent = &trainer->parent;
    sv_trainer_read_row(trainer, id, row, values);
    if (id == SV_INPUT_ROWS && row < parent->vectors.count)
        export_own_row(trainer, row, values);
    if (id == SV_OUTPUT_ROWS && parent->outputs.owned && sv_parent_has(parent, row))
        keep_share_of_change(values, &parent->outputs, row, sv_plasticity(parent->evidence[row]));
}

/* ---- The words' vectors ---- */

/*
 * Whether limit_change comes after refining. A refined vector depends on the output rows and on all
 * other words, so it can be compared with a refined parent's only once it is refined. Refining is
 * then given the rows as they were trained, or the change would be limited twice.
 */
static bool limits_after_refining(const sv_trainer *trainer)
{
    return trainer->parent.refined_vectors.owned;
}

typedef struct composer {
    const sv_trainer *trainer;
    const sv_rows *words; /* zero if they are just the input rows */
} composer;

/*
 * Composes the words' vectors, and checks that none has diverged. That covers the input rows too,
 * because every one that training can change is in some word's bag.
 */
static sv_status compose_some(void *context, size_t first, size_t end, uint32_t, sv_error *error)
{
    const composer *self = context;
    const sv_trainer *trainer = self->trainer;
    const size_t dim = sv_model_dim(trainer->model);
    for (size_t word = first; word < end; word++) {
        float vector[SV_MOST_DIM];
        float output[SV_MOST_DIM];
        compose_as_trained(trainer, word, vector);
        if (!limits_after_refining(trainer))
            export_vector(trainer, word, vector);
        sv_trainer_read_row(trainer, SV_OUTPUT_ROWS, word, output);
        if (self->words->owned)
            memcpy(sv_rows_at(self->words, word), vector, dim * sizeof *vector);
        if (!is_sound(vector, dim, trainer->parent.scale) ||
            !is_sound(output, dim, 1 / trainer->parent.scale))
            return sv_trainer_fail_diverged(trainer, error);
    }
    return SV_OK;
}

static sv_status read_for_refining(const void *trainer, sv_matrix matrix, size_t word, float *row,
                                   sv_error *)
{
    const size_t id = matrix == SV_MATRIX_OUTPUT ? SV_OUTPUT_ROWS : SV_INPUT_ROWS;
    if (limits_after_refining(trainer))
        sv_trainer_read_row(trainer, id, word, row);
    else
        read_row(trainer, id, word, row);
    return SV_OK;
}

static sv_status check_classifier(const sv_trainer *trainer, sv_error *error)
{
    const sv_rows *matrices[] = {&trainer->model->input, &trainer->model->output};
    for (size_t i = 0; i < SV_COUNT_OF(matrices); i++)
        for (size_t row = 0; row < matrices[i]->count; row++)
            if (!is_sound(sv_rows_at(matrices[i], row), matrices[i]->dim, 1))
                return sv_trainer_fail_diverged(trainer, error);
    return SV_OK;
}

/* Checks that all is finite, and gives the words' vectors unless they are just the input rows. */
static sv_status make_words(const sv_trainer *trainer, sv_model *model, sv_error *error)
{
    if (sv_trainer_has_labels(trainer))
        return check_classifier(trainer, error);
    const sv_parent *parent = &trainer->parent;
    const sv_row_shape shape = trainer->input.shape;
    const uint32_t count = sv_vocab_size(model->vocab);
    composer composer = {.trainer = trainer, .words = &model->words};
    if (trainer->input.has_bags || trainer->refines)
        SV_TRY(sv_rows_allocate(&model->words, count, shape.dim, error));
    SV_TRY(sv_parallel_for(trainer->plan.threads, count, sv_rows_per_task(shape), compose_some,
                           &composer, error));

    const bool keeps_refinement =
        parent->refinement.owned &&
        (parent->is_frozen || trainer->position.steps_done == 0 || !sv_model_can_be_refined(model));
    const sv_refining refining = {.read_row = read_for_refining,
                                  .source = trainer,
                                  .refinement = keeps_refinement ? &parent->refinement : nullptr,
                                  .threads = trainer->plan.threads};
    if (trainer->refines)
        SV_TRY(sv_refine_words(model, &refining, error));
    if (limits_after_refining(trainer))
        for (uint32_t word = 0; word < count; word++)
            limit_change(trainer, &parent->refined_vectors, word, sv_rows_at(&model->words, word));
    return SV_OK;
}

/* ---- The two ways out ---- */

static sv_status copy_rows(const sv_trainer *trainer, size_t id, sv_rows *copy, sv_error *error)
{
    const size_t dim = trainer->input.shape.dim;
    SV_TRY(sv_rows_allocate(copy, sv_trainer_row_count(trainer, id), dim, error));
    for (size_t row = 0; row < copy->count; row++) {
        float values[SV_MOST_DIM];
        read_row(trainer, id, row, values);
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
    SV_TRY(sv_vocab_copy(model->vocab, SIZE_MAX, &copy->vocab, error));
    copy->skips_missing = model->skips_missing;
    if (model->labels)
        SV_TRY(sv_vocab_copy(model->labels, SIZE_MAX, &copy->labels, error));
    SV_TRY(copy_rows(trainer, SV_INPUT_ROWS, &copy->input, error));
    SV_TRY(copy_rows(trainer, SV_OUTPUT_ROWS, &copy->output, error));
    SV_TRY(make_words(trainer, copy, error));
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

/*
 * Exports the rows where they lie, which changes them only if there is a parent. The order does not
 * matter, because no word's vector depends on another word's own row.
 */
static void export_in_place(const sv_trainer *trainer)
{
    const sv_model *model = trainer->model;
    const size_t word_count = trainer->parent.vectors.count;
    for (size_t word = 0; word < word_count; word++) {
        float values[SV_MOST_DIM];
        read_row(trainer, SV_INPUT_ROWS, word, values);
        memcpy(sv_rows_at(&model->input, word), values, model->input.dim * sizeof *values);
        read_row(trainer, SV_OUTPUT_ROWS, word, values);
        memcpy(sv_rows_at(&model->output, word), values, model->output.dim * sizeof *values);
    }
    sv_rows_scale(&model->input, word_count, sv_trainer_model_scale(trainer, SV_INPUT_ROWS));
}

sv_status sv_trainer_finish(sv_trainer *trainer, sv_model **model, sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = nullptr;
    SV_REQUIRE(trainer, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    const sv_status status = make_words(trainer, trainer->model, error);
    if (status != SV_OK) {
        sv_rows_release(&trainer->model->words);
        sv_rows_release(&trainer->model->refinement);
        return status;
    }
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++)
        if (trainer->tables[id].is_cache) /* The model has no use for it. */
            trainer->tables[id].count = 0;
    sv_precision_convert(trainer, sv_float_shape(trainer));
    export_in_place(trainer);
    sv_model_alias_words(trainer->model);
    *model = trainer->model;
    trainer->model = nullptr;
    sv_trainer_release(trainer);
    return SV_OK;
}
