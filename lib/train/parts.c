/* Building a trainer's four parts, and the workers that use them, from what trainer.c settled. */
#include "base/error.h"
#include "base/parallel.h"
#include "train/classifier.h"
#include "train/inherit.h"
#include "train/precision.h"
#include "train/start.h"

#include <math.h>

/* How often the inputs and the targets occur in an epoch. */
typedef struct usage {
    size_t input_count;
    const float *input_uses;
    const uint64_t *target_counts;
    const float *target_uses;
    double top_share; /* of the most frequent target */
} usage;

/* A classifier's inputs are features and its targets are labels. Otherwise both are words. */
static usage usage_of(const sv_trainer *trainer)
{
    const sv_labelled *labelled = &trainer->labelled;
    const sv_replay *replay = &trainer->replay;
    if (sv_trainer_has_labels(trainer))
        return (usage){.input_count = labelled->row_count,
                       .input_uses = labelled->row_uses,
                       .target_counts = labelled->label_counts,
                       .target_uses = labelled->label_uses,
                       .top_share = labelled->top_share};
    return (usage){.input_count = sv_vocab_size(trainer->model->vocab),
                   .input_uses = replay->uses,
                   .target_counts = replay->counts,
                   .target_uses = replay->uses,
                   .top_share = replay->top_share};
}

static sv_status make_loss(sv_trainer *trainer, sv_row_shape shape, sv_error *error)
{
    const usage usage = usage_of(trainer);
    const sv_loss_setup setup = {
        .model = trainer->model,
        .shape = shape,
        .word_counts = usage.target_counts,
        .word_uses = usage.target_uses,
        .top_share = usage.top_share,
        .predictions = trainer->examples.predictions,
    };
    SV_TRY(sv_loss_init(&trainer->loss, &setup, error));
    if (!trainer->examples.averages_inputs)
        trainer->examples.lightest_target =
            (float)(trainer->loss.thinning *
                    fmin(trainer->examples.predictions, SV_MOST_THINNED_PREDICTIONS));
    return SV_OK;
}

/* The cost of a word is estimated as one multiplication for each value of the rows it meets. */
static sv_status make_plan(sv_trainer *trainer, sv_error *error)
{
    const sv_options *options = &trainer->model->options;
    const size_t rows = trainer->loss.rows_per_word + 2 * trainer->examples.reach;
    return sv_plan_make(&trainer->plan, options, trainer->replay.corpus,
                        (double)(rows * trainer->loss.shape.width), trainer->comm, error);
}

static void take_output_table(sv_trainer *trainer)
{
    trainer->tables[SV_OUTPUT_ROWS] = trainer->loss.table;
    trainer->tables[SV_OUTPUT_ROWS].kind = SV_OUTPUTS;
    trainer->tables[SV_OUTPUT_ROWS].rows = trainer->model->output.owned;
}

static sv_status fill_some(void *context, size_t first, size_t end, uint32_t, sv_error *)
{
    const sv_trainer *trainer = context;
    sv_row_map maps[SV_PARAMETERS_COUNT];
    sv_trainer_direct_maps(trainer, maps);
    sv_input_fill_cache(&trainer->input, maps, first, end);
    return SV_OK;
}

sv_status sv_trainer_fill_cache(sv_trainer *trainer, sv_error *error)
{
    return sv_parallel_for(trainer->plan.threads, trainer->input.cache.count,
                           sv_rows_per_task(trainer->input.shape), fill_some, trainer, error);
}

static sv_status make_input(sv_trainer *trainer, sv_error *error)
{
    const usage usage = usage_of(trainer);
    const sv_input_setup setup = {.model = trainer->model,
                                  .shape = trainer->loss.shape,
                                  .parent = &trainer->parent,
                                  .input_count = usage.input_count,
                                  .word_uses = usage.input_uses,
                                  .threads = trainer->plan.threads,
                                  .copies = trainer->plan.all_copies};
    return sv_input_init(&trainer->input, &setup, trainer->tables, error);
}

/* Allocates the rows in the shape that has been declared, and gives them their first values. */
static sv_status fill_tables(sv_trainer *trainer, sv_error *error)
{
    sv_model *model = trainer->model;
    sv_input *input = &trainer->input;
    sv_parent *parent = &trainer->parent;
    const uint32_t threads = trainer->plan.threads;
    SV_TRY(sv_start_rows(model, trainer->tables[SV_INPUT_ROWS].count, input, threads, error));
    if (parent->model) {
        SV_TRY(sv_inherit_rows(model, input, parent, threads, error));
        if (input->has_bags)
            SV_TRY(
                sv_bags_apply_plasticity(&input->bags, parent, sv_vocab_size(model->vocab), error));
    }
    trainer->tables[SV_INPUT_ROWS].rows = model->input.owned;
    take_output_table(trainer);
    return sv_trainer_fill_cache(trainer, error);
}

/* A parent's rows are read as floats, and become fixed point only if that would round none. */
static sv_status make_rows(sv_trainer *trainer, sv_error *error)
{
    const sv_row_shape first_shape = sv_first_shape(trainer);
    if (!trainer->parent.model) {
        sv_precision_declare(trainer, first_shape);
        return fill_tables(trainer, error);
    }
    SV_TRY(fill_tables(trainer, error));
    if (sv_shape_is_fixed(first_shape))
        sv_precision_narrow_if_exact(trainer, first_shape.units);
    return SV_OK;
}

static sv_status make_workers(sv_trainer *trainer, sv_error *error)
{
    const sv_sync_setup setup = {
        .plan = trainer->plan,
        .shape = trainer->input.shape,
        .tables = trainer->tables,
        .predictions = trainer->examples.predictions,
        .tokens = sv_corpus_total_tokens(trainer->replay.corpus),
        .comm = trainer->comm,
    };
    SV_TRY(sv_sync_create(&setup, &trainer->sync, error));
    trainer->workers = sv_allocate(trainer->plan.threads, sizeof(sv_worker *));
    SV_TRY(sv_check_memory(trainer->workers, "the training threads", error));
    for (uint32_t i = 0; i < trainer->plan.threads; i++) {
        trainer->workers[i] =
            sv_worker_create(sv_trainer_layers(trainer), sv_sync_maps(trainer->sync, i),
                             sv_sync_peaks(trainer->sync, i), trainer->plan.chunk_length);
        SV_TRY(sv_check_memory(trainer->workers[i], "the training threads", error));
    }
    return SV_OK;
}

static void release_workers(sv_trainer *trainer)
{
    if (trainer->workers)
        for (uint32_t i = 0; i < trainer->plan.threads; i++)
            sv_worker_destroy(trainer->workers[i]);
    free(trainer->workers);
    sv_sync_destroy(trainer->sync);
    trainer->workers = nullptr;
    trainer->sync = nullptr;
}

sv_status sv_trainer_make_parts(sv_trainer *trainer, const sv_model *parent, sv_error *error)
{
    SV_TRY(make_loss(trainer, sv_float_shape(trainer), error));
    SV_TRY(sv_precision_choose(trainer, error));
    SV_TRY(make_plan(trainer, error));
    SV_TRY(make_input(trainer, error));
    SV_TRY(make_rows(trainer, error));
    if (parent && sv_trainer_has_labels(trainer))
        SV_TRY(sv_classifier_inherit_rows(trainer->model, parent, error));
    return make_workers(trainer, error);
}

void sv_trainer_release_parts(sv_trainer *trainer)
{
    release_workers(trainer);
    sv_loss_release(&trainer->loss);
    sv_input_release(&trainer->input);
}

sv_status sv_trainer_restart(sv_trainer *trainer, sv_error *error)
{
    release_workers(trainer);
    sv_loss_release(&trainer->loss);
    trainer->plan.rate = (float)trainer->model->options.learning_rate;
    SV_TRY(make_loss(trainer, trainer->input.shape, error));
    take_output_table(trainer);
    return make_workers(trainer, error);
}
