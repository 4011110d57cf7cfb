/* Checkpoints: a .sv file of the model in training, with the cache and the place reached. */
#include "base/error.h"
#include "formats/formats.h"
#include "train/matrices.h"

typedef struct place {
    uint64_t text_checksum;
    uint64_t copies; /* over all ranks */
    uint64_t steps_per_epoch;
    uint64_t steps_done;
    sv_loss_total epoch_total;
} place;

static place place_of(const sv_trainer *trainer)
{

    return (place){trainer->text_checksum, trainer->all_copies, trainer->steps_per_epoch,
                   trainer->steps_done, trainer->epoch_total};
}

/* Copies have nothing in their caches that the model lacks. */
static sv_rows cache_rows(const sv_trainer *trainer, float *values)
{
    return (sv_rows){(const char *)values, trainer->plan.copies ? 0 : trainer->cache.count,
                     sv_model_dim(trainer->model), trainer->plan.stride * sizeof(float), values};
}

static sv_status write_file(const sv_trainer *trainer, const char *path, sv_error *error)
{
    const place place = place_of(trainer);
    const sv_rows cached = cache_rows(trainer, trainer->weights->cached);
    const sv_rows synced = cache_rows(trainer, trainer->weights->synced);
    sv_layout layout = {0};
    sv_layout_add(&layout, SV_SECTION_PROGRESS, &place, 1, sizeof place, NULL);
    sv_layout_add_rows(&layout, SV_SECTION_CACHED, &cached);
    sv_layout_add_rows(&layout, SV_SECTION_SYNCED, &synced);

    sv_output output;
    sv_status status = sv_output_open(&output, path, SV_PACKING_NONE, error);
    if (status == SV_OK)
        status = sv_native_add_trained(&layout, trainer->model, error);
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
    /* No rank may go on, and perhaps end the job, before the file is there. */
    return trainer->comm ? sv_comm_sum(trainer->comm, &(double){0}, 1, error) : SV_OK;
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
    SV_TRY(sv_options_compare(&trainer->model->options, &saved->options, SV_ROLE_STORED,
                              "the checkpoint", error));
    const place ours = place_of(trainer);
    if ((*found)->copies != ours.copies)
        return sv_fail(error, SV_ERROR_OPTION,
                       "the checkpoint was made with another number of threads or ranks");
    if ((*found)->text_checksum != ours.text_checksum)
        return sv_fail(error, SV_ERROR_DATA,
                       "the checkpoint was made from another corpus, or from another model");
    if ((*found)->steps_per_epoch == 0 ||
        (*found)->steps_done / (*found)->steps_per_epoch > (uint64_t)saved->options.epochs)
        return sv_sections_fail(SV_SECTION_PROGRESS, error);
    return SV_OK;
}

static sv_status copy_rows(const sv_trainer *trainer, const sv_rows *from, const sv_rows *to,
                           sv_error *error)
{
    for (size_t row = 0; row < to->count; row++)
        SV_TRY(sv_rows_read(from, &trainer->model->kernels, row, 1, sv_rows_at(to, row), error));
    return SV_OK;
}

static sv_status restore(sv_trainer *trainer, const sv_model *saved, sv_error *error)
{
    const sv_model *model = trainer->model;
    const place *place = NULL;
    SV_TRY(find_place(trainer, saved, &place, error));
    const sv_rows ours[] = {model->input, model->output,
                            cache_rows(trainer, trainer->weights->cached),
                            cache_rows(trainer, trainer->weights->synced)};
    sv_rows theirs[] = {saved->input, saved->output, {0}, {0}};
    SV_TRY(sv_sections_find_rows(&saved->image, SV_SECTION_CACHED, sv_model_dim(saved), &theirs[2],
                                 error));
    SV_TRY(sv_sections_find_rows(&saved->image, SV_SECTION_SYNCED, sv_model_dim(saved), &theirs[3],
                                 error));
    for (size_t i = 0; i < SV_COUNT_OF(ours); i++)
        if (theirs[i].count != ours[i].count || (ours[i].count > 0 && theirs[i].dim != ours[i].dim))
            return sv_fail(error, SV_ERROR_DATA,
                           "the checkpoint's matrices are not the shape of this run's");

    /*
     * The file was verified as it was read, so from here on nothing leaves the trainer half
     * done.
     */
    for (size_t i = 0; i < SV_COUNT_OF(ours); i++)
        SV_TRY(copy_rows(trainer, &theirs[i], &ours[i], error));
    if (trainer->plan.copies > 0)
        sv_matrices_load_weights(trainer);
    /* Another processor's kernels may cut an epoch into another number of steps. */
    const unsigned __int128 done =
        (unsigned __int128)place->steps_done * trainer->steps_per_epoch / place->steps_per_epoch;
    trainer->steps_done = sv_min((uint64_t)done, sv_trainer_step_total(trainer));
    trainer->epoch_total = place->epoch_total;
    return SV_OK;
}

sv_status sv_trainer_restore(sv_trainer *trainer, const char *path, sv_error *error)
{
    SV_REQUIRE(trainer, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    sv_model *saved = NULL;
    SV_TRY(sv_model_open(path, NULL, &saved, error));
    const sv_status status = restore(trainer, saved, error);
    sv_model_destroy(saved);
    if (status != SV_OK)
        sv_error_locate(error, "%s", path);
    if (status != SV_OK || !trainer->comm)
        return status;
    double sum = (double)trainer->steps_done;
    SV_TRY(sv_comm_sum(trainer->comm, &sum, 1, error));
    if (sum != (double)trainer->steps_done * trainer->comm->cluster.ranks)
        return trainer->failure =
                   sv_fail(error, SV_ERROR_DATA, "%s: the ranks have different checkpoints", path);
    return SV_OK;
}
