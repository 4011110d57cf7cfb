#include "train/precision.h"

#include "base/error.h"
#include "base/parallel.h"
#include "train/start.h"

#include <math.h>

static sv_row_shape shape_of(const sv_trainer *trainer, const sv_row_kernels *rows, sv_units units)
{
    const sv_model *model = trainer->model;
    const size_t dim = sv_model_dim(model);
    return (sv_row_shape){.kernels = &model->kernels,
                          .rows = rows,
                          .units = units,
                          .dither = trainer->dither,
                          .dim = dim,
                          .width = sv_round_up(dim, rows->lanes),
                          .stride = sv_round_up(dim * rows->value_size, SV_CACHE_LINE)};
}

sv_row_shape sv_float_shape(const sv_trainer *trainer)
{
    return shape_of(trainer, &trainer->model->kernels.float_rows, (sv_units){{1, 1, 1}});
}

/* Gives floats if any unit is too coarse. */
static sv_row_shape shape_for(const sv_trainer *trainer, sv_units units)
{
    for (size_t kind = 0; kind < SV_ROW_KINDS; kind++)
        if (units.of[kind] > SV_COARSEST_UNITS.of[kind])
            return sv_float_shape(trainer);
    return shape_of(trainer, &trainer->model->kernels.fixed_rows, units);
}

sv_row_shape sv_first_shape(const sv_trainer *trainer)
{
    const sv_options *options = &trainer->model->options;
    const double range = SV_NGRAM_RANGE * options->learning_rate / sqrt((double)options->dim);
    sv_units units = SV_FINEST_UNITS;
    if (sv_options_have_subwords(options))
        while (units.of[SV_BAG_ROWS] * SV_FIXED_RANGE < range)
            units.of[SV_BAG_ROWS] *= 2;
    return trainer->allows_fixed ? shape_for(trainer, units) : sv_float_shape(trainer);
}

/*
 * Fixed point is used unless floats are asked for, the kernels lack it, or one of these holds:
 *
 *   - The schedule is single. It is the reference for the tiled one, and should be exact.
 *   - The rule is the textbook's. Its sums of bags can outgrow the rows whose peaks are tracked.
 *   - Old words are frozen. Doubling a unit would round their rows.
 *   - The model is a classifier. Its step is shared among so many rows that rounding would lose it.
 *   - The loss scores every output row, which it does by products of float matrices.
 */
sv_status sv_precision_choose(sv_trainer *trainer, sv_error *error)
{
    const sv_options *options = &trainer->model->options;
    double objections = options->float_rows || options->freeze || options->model == SV_CLASSIFIER ||
                        trainer->model->kernels.fixed_rows.value_size == 0 ||
                        options->schedule == SV_SCHEDULE_SINGLE ||
                        options->rule == SV_RULE_TEXTBOOK || trainer->loss.table.is_dense;
    if (trainer->comm)
        SV_TRY(sv_comm_sum(trainer->comm, &objections, 1, error));
    trainer->allows_fixed = objections == 0;
    /* Multiples of the golden ratio are evenly spread in any run of them. */
    for (uint32_t i = 0; i < SV_COUNT_OF(trainer->dither); i++)
        trainer->dither[i] = (float)(int32_t)(i * 0x9E3779B9U) * 0x1p-32F;
    return SV_OK;
}

void sv_precision_declare(sv_trainer *trainer, sv_row_shape shape)
{
    trainer->loss.shape = shape;
    sv_input_set_shape(&trainer->input, shape);
}

/* ---- Converting in place ---- */

typedef struct conversion {
    sv_row *rows;
    sv_row_shape from;
    sv_row_shape to;
    float scale;
    size_t first_row; /* of the present wave */
} conversion;

static sv_status convert_rows(void *context, size_t first, size_t end, uint32_t, sv_error *)
{
    const conversion *self = context;
    const size_t with_padding = self->to.stride / self->to.rows->value_size;
    float values[SV_MOST_DIM];
    memset(values, 0, with_padding * sizeof *values);
    for (size_t row = self->first_row + first; row < self->first_row + end; row++) {
        sv_row_read(self->from, sv_row_at(self->rows, row, self->from.stride), self->scale, values);
        self->to.rows->write_row(sv_row_at(self->rows, row, self->to.stride), values, with_padding,
                                 nullptr);
    }
    return SV_OK;
}

/*
 * Converts a table in place, so no row may be written over one that is yet to be read. If rows
 * shrink, one thread takes them from first to last. If they grow, they are taken from the end in
 * waves. A wave is the rows whose new places lie past all that is still unread, so threads can
 * share it.
 */
static void convert_table(conversion self, size_t count, uint32_t threads)
{
    const bool shrinks = self.to.stride < self.from.stride;
    const bool grows = self.to.stride > self.from.stride;
    for (size_t end = count; end > 0; end = self.first_row) {
        if (grows)
            self.first_row = sv_min(sv_divide_up(end * self.from.stride, self.to.stride), end - 1);
        const size_t wave = end - self.first_row;
        /*
         * A table must not be left half converted, so if threads fail to start, this one does the
         * work.
         */
        if (shrinks || sv_parallel_for(threads, wave, sv_rows_per_task(self.to), convert_rows,
                                       &self, nullptr) != SV_OK)
            (void)convert_rows(&self, 0, wave, 0, nullptr);
    }
}

void sv_precision_convert(sv_trainer *trainer, sv_row_shape shape)
{
    const sv_row_shape from = trainer->input.shape;
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++) {
        const sv_row_kind kind = trainer->tables[id].kind;
        const conversion conversion = {.rows = trainer->tables[id].rows,
                                       .from = from,
                                       .to = shape,
                                       .scale = from.units.of[kind] / shape.units.of[kind]};
        if (shape.rows != from.rows || conversion.scale != 1)
            convert_table(conversion, sv_trainer_row_count(trainer, id), trainer->plan.threads);
    }
    sv_precision_declare(trainer, shape);
}

/* ---- Choosing units ---- */

/* Doubles `unit` until a table of floats has room in it. Returns false if none would do. */
static bool fit_unit(const sv_trainer *trainer, size_t id, float *unit)
{
    const sv_row_shape shape = trainer->input.shape;
    const float room = SV_CRAMPED_PEAK * SV_FIXED_RANGE;
    for (size_t row = 0; row < trainer->tables[id].count; row++) {
        const float *values = sv_row_at(trainer->tables[id].rows, row, shape.stride);
        for (size_t d = 0; d < shape.dim; d++) {
            if (!(fabsf(values[d]) <= room))
                return false;
            while (fabsf(values[d]) > room * *unit)
                *unit *= 2;
        }
    }
    return true;
}

/*
 * Whether fixed point would hold a table of floats exactly. A new word's own row is exempt before
 * training starts, since it is only a guess.
 */
static bool holds_whole_units(const sv_trainer *trainer, size_t id, float unit)
{
    const sv_row_shape shape = trainer->input.shape;
    const size_t word_count = id == SV_INPUT_ROWS ? sv_vocab_size(trainer->model->vocab) : 0;
    const bool is_unstarted = trainer->position.steps_done == 0;
    const float per_unit = 1 / unit;
    for (size_t row = 0; row < trainer->tables[id].count; row++) {
        const float *values = sv_row_at(trainer->tables[id].rows, row, shape.stride);
        int has_fraction = 0;
        for (size_t d = 0; d < shape.dim; d++)
            has_fraction |= (float)(int32_t)(values[d] * per_unit) != values[d] * per_unit;
        if (has_fraction &&
            !(is_unstarted && row < word_count && !sv_parent_has(&trainer->parent, row)))
            return false;
    }
    return true;
}

void sv_precision_narrow_if_exact(sv_trainer *trainer, sv_units finest)
{
    sv_units units = finest;
    if (!trainer->allows_fixed)
        return;
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++)
        if (!fit_unit(trainer, id, &units.of[trainer->tables[id].kind]))
            return;
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++)
        if (!trainer->tables[id].is_cache &&
            !holds_whole_units(trainer, id, units.of[trainer->tables[id].kind]))
            return;
    sv_precision_convert(trainer, shape_for(trainer, units));
}

sv_status sv_precision_make_room(sv_trainer *trainer, sv_error *error)
{
    enum {
        SCORE = SV_ROW_KINDS
    };
    if (!sv_shape_is_fixed(trainer->input.shape))
        return SV_OK;
    double alarms[SV_ROW_KINDS + 1] = {};
    for (uint32_t worker = 0; worker < trainer->plan.threads; worker++) {
        const sv_peaks *peaks = sv_sync_peaks(trainer->sync, worker);
        for (size_t kind = 0; kind < SV_ROW_KINDS; kind++)
            alarms[kind] += peaks->of[kind] > SV_CRAMPED_PEAK;
        alarms[SCORE] += peaks->score > SV_CRAMPED_PEAK;
    }
    if (trainer->comm)
        SV_TRY(sv_comm_sum(trainer->comm, alarms, SV_COUNT_OF(alarms), error));

    sv_units units = trainer->input.shape.units;
    bool is_cramped = alarms[SCORE] > 0;
    for (size_t kind = 0; kind < SV_ROW_KINDS; kind++) {
        units.of[kind] *= alarms[kind] > 0 ? 2 : 1;
        is_cramped |= alarms[kind] > 0;
    }
    if (!is_cramped)
        return SV_OK;
    sv_precision_convert(trainer,
                         alarms[SCORE] > 0 ? sv_float_shape(trainer) : shape_for(trainer, units));
    return sv_trainer_restart(trainer, error);
}
