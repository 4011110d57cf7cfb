/* Checkpoints: a .sv file of the model in training, with its other tables and the place reached. */
#include "base/error.h"
#include "formats/formats.h"
#include "train/inherit.h"
#include "train/precision.h"

#include <math.h>

typedef struct place {
    uint64_t text_checksum;
    uint64_t copies; /* over all ranks */
    uint64_t steps_per_epoch;
    uint64_t steps_done;
    sv_loss_total epoch_loss;
} place;

static const uint32_t SECTIONS[SV_PARAMETERS_COUNT] = {
    [SV_INPUT_ROWS] = SV_SECTION_INPUT,
    [SV_OUTPUT_ROWS] = SV_SECTION_OUTPUT,
    [SV_CACHED_ROWS] = SV_SECTION_CACHED,
    [SV_CACHE_BASE_ROWS] = SV_SECTION_CACHE_BASE,
};

/*
 * The version of the rules by which plan.c chooses the number of copies. Checkpoints of release 1.0
 * have none. The same threads may have had another number of copies there, so that is not checked.
 */
static const uint64_t PLAN_VERSION = 1;

/* Describes a table, taking its rows to be floats. */
static sv_rows rows_of(const sv_trainer *trainer, size_t id)
{
    const sv_parameters *table = &trainer->tables[id];
    return (sv_rows){.bytes = (const char *)table->rows,
                     .count = sv_trainer_row_count(trainer, id),
                     .dim = trainer->input.shape.dim,
                     .stride = trainer->model->input.stride,
                     .owned = table->rows};
}

/* ---- Saving ---- */

typedef struct table {
    const sv_trainer *trainer;
    size_t id;
} table;

static sv_status read_row(const void *source, size_t row, float *values, sv_error *)
{
    const table *table = source;
    sv_trainer_read_row(table->trainer, table->id, row, values);
    return SV_OK;
}

/* Rows in fixed point are stored as the floats that they stand for, which is exact. */
static void store_as_floats(sv_layout *layout, const sv_trainer *trainer,
                            table tables[SV_PARAMETERS_COUNT])
{
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++) {
        tables[id] = (table){.trainer = trainer, .id = id};
        for (sv_part *part = layout->parts; part < layout->parts + layout->count; part++) {
            if (part->section.type == SECTIONS[id]) {
                part->make_row = read_row;
                part->source = &tables[id];
            }
        }
    }
}

static sv_status write_file(const sv_trainer *trainer, const char *path, sv_error *error)
{
    const place place = {.text_checksum = trainer->text_checksum,
                         .copies = trainer->plan.all_copies,
                         .steps_per_epoch = trainer->plan.steps_per_epoch,
                         .steps_done = trainer->position.steps_done,
                         .epoch_loss = trainer->position.epoch_loss};
    sv_layout layout = {};
    sv_layout_add(&layout, SV_SECTION_PROGRESS, &place, 1, sizeof place, nullptr);
    sv_layout_add(&layout, SV_SECTION_PLAN_VERSION, &PLAN_VERSION, 1, sizeof PLAN_VERSION, nullptr);
    if (sv_shape_is_fixed(trainer->input.shape))
        sv_layout_add(&layout, SV_SECTION_UNITS, &trainer->input.shape.units, 1, sizeof(sv_units),
                      nullptr);
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++) {
        const sv_rows rows = rows_of(trainer, id);
        if (trainer->tables[id].is_cache) /* The others are the model's own. */
            sv_layout_add_rows(&layout, SECTIONS[id], &rows);
    }

    sv_output output;
    sv_status status = sv_output_open(&output, path, SV_PACKING_NONE, error);
    if (status == SV_OK)
        status = sv_native_add_trained(&layout, trainer->model, error);
    table tables[SV_PARAMETERS_COUNT];
    store_as_floats(&layout, trainer, tables);
    if (status == SV_OK)
        status = sv_layout_write(&layout, &output, error);
    if (status == SV_OK)
        status = sv_output_finish(&output, error);
    if (status == SV_OK)
        status = sv_output_commit(&output, 1, error);
    sv_output_close(&output);
    sv_layout_release(&layout);
    return status;
}

sv_status sv_trainer_check_save(const sv_trainer *trainer, const char *path,
                                const sv_options *options, sv_error *error)
{
    SV_REQUIRE(trainer, error);
    SV_REQUIRE(path, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    return sv_model_check_save(trainer->model, path, options, error);
}

sv_status sv_trainer_save(const sv_trainer *trainer, const char *path, sv_error *error)
{
    SV_REQUIRE(trainer, error);
    SV_REQUIRE(path, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    if (!trainer->comm || trainer->comm->cluster.rank == 0)
        SV_TRY(write_file(trainer, path, error));
    /*
     * The sum is a barrier: no rank may go on, and perhaps end the job, before the file is written.
     */
    return trainer->comm ? sv_comm_sum(trainer->comm, &(double){0}, 1, error) : SV_OK;
}

/* ---- Restoring ---- */

/* A default may have changed since the run began, and the run must end as it began. */
static sv_options options_to_resume_with(const sv_trainer *trainer, const sv_options *saved)
{
    sv_options options = trainer->model->options;
    if (trainer->chose_rate && saved->learning_rate != SV_AUTO_REAL)
        options.learning_rate = saved->learning_rate;
    if (trainer->chose_negative_power && saved->negative_power != SV_AUTO_REAL)
        options.negative_power = saved->negative_power;
    return options;
}

static sv_status check_copies(const sv_trainer *trainer, const sv_model *saved, uint64_t copies,
                              sv_error *error)
{
    const uint64_t *version = nullptr;
    size_t count = 0;
    SV_TRY(sv_sections_find(&saved->image, SV_SECTION_PLAN_VERSION, sizeof *version, &version,
                            &count, error));
    if (count > 0 && *version == PLAN_VERSION && copies != trainer->plan.all_copies)
        return sv_fail(error, SV_ERROR_OPTION,
                       "the checkpoint was made with another number of threads or ranks");
    return SV_OK;
}

static sv_status find_place(const sv_trainer *trainer, const sv_model *saved, const place **found,
                            sv_error *error)
{
    size_t count = 0;
    if (strcmp(saved->format, "sv") == 0)
        SV_TRY(sv_sections_find(&saved->image, SV_SECTION_PROGRESS, sizeof **found, found, &count,
                                error));
    if (count == 0)
        return sv_fail(error, SV_ERROR_DATA, "this is a model, not a checkpoint");
    sv_options options = options_to_resume_with(trainer, &saved->options);
    /* Query options may differ from the checkpoint's. */
    sv_options_adopt(&options, &saved->options, SV_ROLE_ANSWERING);
    /* An option that the checkpoint does not record had its default. */
    sv_options began_with = saved->options;
    sv_options_adopt(&began_with, &began_with, SV_ROLE_INHERITED);
    SV_TRY(sv_options_compare(&options, &began_with, SV_ROLE_STORED, "the checkpoint", error));
    const place *place = *found;
    SV_TRY(check_copies(trainer, saved, place->copies, error));
    if (place->text_checksum != trainer->text_checksum)
        return sv_fail(error, SV_ERROR_DATA,
                       "the checkpoint was made from another corpus, or from another model, or by "
                       "another number of ranks");
    if (place->steps_per_epoch == 0 ||
        place->steps_done / place->steps_per_epoch > (uint64_t)saved->options.epochs)
        return sv_sections_fail(SV_SECTION_PROGRESS, error);
    return SV_OK;
}

/*
 * Finds the saved tables. A cache whose size differs from ours comes from another release. It is
 * then not loaded, but rebuilt from the input rows.
 */
static sv_status find_tables(const sv_trainer *trainer, const sv_model *saved,
                             sv_rows found[SV_PARAMETERS_COUNT], bool *has_cache, sv_error *error)
{
    const sv_model *model = trainer->model;
    if (sv_model_dim(saved) != sv_model_dim(model) || saved->input.count != model->input.count ||
        saved->output.count != model->output.count)
        return sv_fail(error, SV_ERROR_DATA,
                       "the checkpoint's matrices are not the shape of this run's");
    *has_cache = true;
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++) {
        SV_TRY(sv_sections_find_rows(&saved->image, SECTIONS[id], sv_model_dim(saved), &found[id],
                                     error));
        *has_cache &= !trainer->tables[id].is_cache || found[id].count == trainer->tables[id].count;
    }
    return SV_OK;
}

/* A unit must be a power of two. */
static bool is_unit(float unit, float finest)
{
    return isfinite(unit) && unit >= finest && frexpf(unit, &(int){0}) == 0.5F;
}

/* Gives NULL for a run that was in floats. */
static sv_status find_units(const sv_model *saved, const sv_units **units, sv_error *error)
{
    size_t count = 0;
    SV_TRY(sv_sections_find(&saved->image, SV_SECTION_UNITS, sizeof **units, units, &count, error));
    if (count == 0) {
        *units = nullptr;
        return SV_OK;
    }
    for (size_t kind = 0; kind < SV_ROW_KINDS; kind++)
        if (!is_unit((*units)->of[kind], SV_FINEST_UNITS.of[kind]))
            return sv_sections_fail(SV_SECTION_UNITS, error);
    return SV_OK;
}

static sv_status load_tables(sv_trainer *trainer, const sv_model *saved,
                             const sv_rows found[SV_PARAMETERS_COUNT], bool has_cache,
                             sv_error *error)
{
    sv_precision_declare(trainer, sv_float_shape(trainer));
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++) {
        const sv_rows ours = rows_of(trainer, id);
        const size_t count = has_cache || !trainer->tables[id].is_cache ? ours.count : 0;
        for (size_t row = 0; row < count; row++)
            SV_TRY(sv_rows_read(&found[id], &trainer->model->kernels, row, 1,
                                memset(sv_rows_at(&ours, row), 0, ours.stride), error));
    }
    /* Releases number the n-grams' rows in different orders. */
    SV_TRY(sv_copy_bucket_rows(trainer->model, saved, error));
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++) {
        const sv_rows ours = rows_of(trainer, id);
        sv_rows_scale(&ours, 0, 1 / sv_trainer_model_scale(trainer, id));
    }
    return has_cache ? SV_OK : sv_trainer_fill_cache(trainer, error);
}

/* Release 1.0 gave a parent's vectors no offset, and made the tree without estimated counts. */
static sv_status migrate_from_first_release(sv_trainer *trainer, const sv_model *saved,
                                            sv_error *error)
{
    sv_model *model = trainer->model;
    sv_scale(trainer->parent.offset, 0, sv_model_dim(model));
    if (model->options.loss == SV_LOSS_TREE)
        for (uint32_t id = 0; id < sv_vocab_size(model->vocab); id++)
            SV_TRY(sv_vocab_count(saved->vocab, id, &model->vocab->counts[id], error));
    sv_derived_destroy(model->derived);
    model->derived = sv_derived_create();
    return sv_check_memory(model->derived, "a model", error);
}

static sv_status restore(sv_trainer *trainer, const sv_model *saved, sv_error *error)
{
    const place *place = nullptr;
    sv_rows found[SV_PARAMETERS_COUNT];
    bool has_cache = false;
    const sv_units *units = nullptr;
    SV_TRY(find_place(trainer, saved, &place, error));
    SV_TRY(find_tables(trainer, saved, found, &has_cache, error));
    SV_TRY(find_units(saved, &units, error));

    /* Up to here a failure has left the trainer as it was. */
    trainer->model->options = options_to_resume_with(trainer, &saved->options);
    if (trainer->parent.offset && !saved->options.given[SV_OPTION_AT_old_weight])
        SV_TRY(trainer->position.failure = migrate_from_first_release(trainer, saved, error));
    /* Another processor, or another release, may cut an epoch into another number of steps. */
    const unsigned __int128 done = (unsigned __int128)place->steps_done *
                                   trainer->plan.steps_per_epoch / place->steps_per_epoch;
    trainer->position =
        (sv_position){.steps_done = sv_min((uint64_t)done, sv_plan_steps(&trainer->plan)),
                      .epoch_loss = place->epoch_loss};
    SV_TRY(trainer->position.failure = load_tables(trainer, saved, found, has_cache, error));
    if (units)
        sv_precision_narrow_if_exact(trainer, *units);
    return trainer->position.failure = sv_trainer_restart(trainer, error);
}

sv_status sv_trainer_restore(sv_trainer *trainer, const char *path, sv_error *error)
{
    SV_REQUIRE(trainer, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    sv_model *saved = nullptr;
    SV_TRY(sv_model_open(path, nullptr, &saved, error));
    const sv_status status = restore(trainer, saved, error);
    sv_model_destroy(saved);
    if (status != SV_OK)
        sv_error_locate(error, "%s", path);
    if (status != SV_OK || !trainer->comm)
        return status;
    const double steps_done = (double)trainer->position.steps_done;
    double sum = steps_done;
    SV_TRY(sv_comm_sum(trainer->comm, &sum, 1, error));
    if (sum != steps_done * trainer->comm->cluster.ranks)
        return trainer->position.failure =
                   sv_fail(error, SV_ERROR_DATA, "%s: the ranks have different checkpoints", path);
    return SV_OK;
}
