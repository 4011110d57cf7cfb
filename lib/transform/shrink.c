/* Filling a shrunk model's rows from the source's, a row at a time, and measuring what was lost. */
#include "base/error.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "transform/axes.h"
#include "transform/encode.h"
#include "transform/outline.h"

enum {
    ROWS_PER_TASK = 1024,
    MOST_SAMPLES = 16384
};

/* For progress: learning and encoding for each of two matrices, and then the comparison. */
static constexpr int STAGES = 5;

typedef struct shrinker {
    const sv_model *source;
    sv_outline outline;
    uint32_t threads;
    float *axes; /* NULL if the dimension stays */

    const sv_rows *rows; /* being filled */
    sv_coder coder;
    float *samples;
    size_t sample_count;
    double *cosines; /* summed by task, so that threads do not change the total */

    sv_reporter reporter;
    int stage;
    size_t stage_size;
} shrinker;

static sv_status report(const shrinker *self, size_t done, uint32_t worker, sv_error *error)
{
    const double stages = self->stage + (double)done / (double)self->stage_size;
    return sv_report(&self->reporter, stages / STAGES, worker, error);
}

static sv_status run_stage(shrinker *self, size_t size, size_t grain, sv_task_fn task,
                           sv_error *error)
{
    self->stage_size = size;
    const sv_status status = sv_parallel_for(self->threads, size, grain, task, self, error);
    self->stage++;
    return status;
}

static void reduce(const shrinker *self, const float *whole, float *values)
{
    const size_t dim = sv_model_dim(self->source);
    if (self->axes)
        sv_project(&self->source->kernels, self->axes, sv_model_dim(self->outline.model), whole,
                   dim, values);
    else
        memcpy(values, whole, dim * sizeof *values);
}

/* What row `index` of the rows being filled should hold. */
static sv_status read_row(const shrinker *self, size_t index, float *values, sv_error *error)
{
    const sv_model *source = self->source;
    float whole[SV_MOST_DIM];
    if (self->rows == &self->outline.model->words)
        SV_TRY(sv_model_read(source, SV_MATRIX_WORDS, index, 1, whole, error));
    else if (self->rows == &self->outline.model->output)
        SV_TRY(sv_rows_read(&source->output, &source->kernels, index, 1, whole, error));
    else
        SV_TRY(sv_model_read_ngram_row(source, self->outline.source_rows[index], whole, error));
    if (!sv_floats_are_sound(whole, sv_model_dim(source)))
        return sv_fail(error, SV_ERROR_DATA, "the model is damaged: a row is not finite");
    reduce(self, whole, values);
    return SV_OK;
}

/* Takes evenly spaced rows as unit vectors. `dim` is the source's until the axes are found. */
static sv_status take_samples(shrinker *self, size_t dim, sv_error *error)
{
    self->sample_count = sv_min(MOST_SAMPLES, self->rows->count);
    free(self->samples);
    self->samples = sv_allocate(self->sample_count, dim * sizeof(float));
    SV_TRY(sv_check_memory(self->samples, "samples of the rows", error));
    for (size_t i = 0; i < self->sample_count; i++) {
        float *sample = self->samples + i * dim;
        SV_TRY(read_row(self, i * self->rows->count / self->sample_count, sample, error));
        sv_make_unit(&self->source->kernels, sample, dim);
    }
    return SV_OK;
}

static sv_status learn_part(void *context, size_t part, size_t end, uint32_t worker,
                            sv_error *error)
{
    const shrinker *self = context;
    SV_TRY(
        sv_coder_learn(&self->coder, self->rows, part, self->samples, self->sample_count, error));
    return report(self, end, worker, error);
}

static sv_status encode_rows(void *context, size_t first, size_t end, uint32_t worker,
                             sv_error *error)
{
    const shrinker *self = context;
    for (size_t index = first; index < end; index++) {
        float values[SV_MOST_DIM];
        SV_TRY(read_row(self, index, values, error));
        sv_encode(&self->coder, self->rows, index, values);
    }
    return report(self, end, worker, error);
}

static sv_status fill(shrinker *self, const sv_rows *rows, sv_error *error)
{
    const bool in_parts = rows->storage == SV_STORAGE_PRODUCT;
    self->rows = rows;
    free(self->coder.tables);
    SV_TRY(sv_coder_init(&self->coder, rows, &self->source->kernels, error));
    if (in_parts)
        SV_TRY(take_samples(self, rows->dim, error));
    SV_TRY(run_stage(self, in_parts ? sv_divide_up(rows->dim, rows->part_dim) : 0, 1, learn_part,
                     error));
    return run_stage(self, rows->count, ROWS_PER_TASK, encode_rows, error);
}

/*
 * Sums the cosines between the words' original and shrunk vectors. The axes are orthonormal, so a
 * cosine is the one in the reduced space times the share of the original's length that is kept.
 */
static sv_status compare_words(void *context, size_t first, size_t end, uint32_t worker,
                               sv_error *error)
{
    const shrinker *self = context;
    const sv_model *model = self->outline.model;
    const sv_kernels *kernels = &model->kernels;
    const size_t dim = sv_model_dim(model);
    for (uint32_t id = (uint32_t)first; id < end; id++) {
        float original[SV_MOST_DIM];
        float reduced[SV_MOST_DIM];
        float shrunk[SV_MOST_DIM];
        sv_word word;
        SV_TRY(sv_vocab_at(self->source->vocab, id, &word, error));
        SV_TRY(sv_model_read(self->source, SV_MATRIX_WORDS, id, 1, original, error));
        SV_TRY(sv_model_look_up_form(model, word, shrunk, &(uint32_t){0}, nullptr, error));
        reduce(self, original, reduced);
        const float kept = sv_norm(kernels, reduced, dim) *
                           sv_inverse_norm(kernels, original, sv_model_dim(self->source));
        self->cosines[first / ROWS_PER_TASK] += kept * sv_cosine(kernels, reduced, shrunk, dim);
    }
    return report(self, end, worker, error);
}

static sv_status shrink(shrinker *self, const sv_options *options, sv_shrink_info *info,
                        sv_error *error)
{
    const size_t dim = sv_model_dim(self->source);
    const sv_witness *witness = &self->source->witness;
    if (witness->vector && options->reduced_dim != SV_AUTO)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option pca would keep new text from matching these documents: reduce the "
                       "word model instead, and embed them again");
    SV_TRY(sv_model_check_magnitudes(self->source, error));
    SV_TRY(sv_outline_make(&self->outline, self->source, options, error));
    sv_model *model = self->outline.model;
    SV_TRY(sv_witness_copy(witness, dim, &model->witness, error));
    if (sv_model_dim(model) < dim) {
        /* The samples are not centred, so that reducing rows commutes with averaging them. */
        self->rows = &model->words;
        SV_TRY(take_samples(self, dim, error));
        SV_TRY(sv_find_axes(&model->kernels, self->samples, self->sample_count, dim,
                            sv_model_dim(model), &self->axes, error));
    }
    const bool classifies = sv_model_can_classify(model);
    SV_TRY(fill(self, classifies ? &model->output : &model->words, error));
    SV_TRY(fill(self, &model->input, error));
    if (classifies) {
        sv_round_scales(&model->input);
        sv_round_scales(&model->output);
        sv_model_alias_words(model);
    }
    if (!info)
        return SV_OK;

    const size_t words = sv_vocab_size(self->source->vocab);
    const size_t tasks = sv_divide_up(words, ROWS_PER_TASK);
    self->cosines = sv_allocate(tasks, sizeof *self->cosines);
    SV_TRY(sv_check_memory(self->cosines, "comparing vectors", error));
    SV_TRY(run_stage(self, words, ROWS_PER_TASK, compare_words, error));
    sv_shrink_info filled = {.bytes = self->outline.bytes};
    for (size_t i = 0; i < tasks; i++)
        filled.mean_cosine += self->cosines[i] / (double)words;
    return sv_give_sized(info, &filled, sizeof filled, error);
}

sv_status sv_model_shrink(const sv_model *model, const sv_options *options, sv_progress_fn progress,
                          void *user, sv_model **shrunk, sv_shrink_info *info, sv_error *error)
{
    SV_REQUIRE(shrunk, error);
    *shrunk = nullptr;
    SV_REQUIRE(model, error);
    const sv_options values = sv_options_or_defaults(options);
    shrinker self = {.source = model,
                     .threads = sv_options_threads(&values),
                     .reporter = sv_reporter_start(progress, user, "shrinking")};
    sv_status status = shrink(&self, &values, info, error);
    if (status == SV_OK)
        status = sv_model_check_mapping(model, error);
    if (status == SV_OK) {
        *shrunk = self.outline.model;
        self.outline.model = nullptr;
    }
    sv_outline_release(&self.outline);
    free(self.axes);
    free(self.coder.tables);
    free(self.samples);
    free(self.cosines);
    return status;
}
