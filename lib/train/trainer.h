/*
 * sv_trainer: a model in training, and the four parts that train it. Only the files beside this one
 * see it. The parts, in the folders below, are handed what they need.
 *
 * These terms are used throughout the trainer:
 *
 *     code      one entry of the encoded corpus: a word or a line end
 *     chunk     the codes that one thread takes at a time, up to a few thousand
 *     example   one hidden layer, with the targets that it should predict
 *     tile      a small mini-batch of neighbouring examples; its height is their number
 *     mass      the total weight of an example's targets
 *     uses      how often a word or row occurs in an epoch, after subsampling
 *     bag       the input rows that make up a word's vector: its own, and its n-grams'
 *     gain      how far a word's vector moves when each row of its bag moves by 1
 *     parent    the model that a run continues from, if it does not start from nothing
 *     rule      the update equations: the textbook's, or fastText's
 *     schedule  single (one example at a time) or tiled
 *     unit      the real number that 1 stands for in a fixed-point row
 */
#ifndef SV_TRAIN_TRAINER_H
#define SV_TRAIN_TRAINER_H

#include "train/sync/sync.h"
#include "train/worker.h"

struct sv_trainer {
    /* NULL once it has been handed over. Until then its matrices are in the form of input.shape. */
    sv_model *model;
    sv_parent parent;
    sv_comm *comm; /* only in a cluster */
    uint64_t text_checksum;
    /* These say that the library chose the option, so a checkpoint may override it. */
    bool chose_rate;
    bool chose_negative_power;
    bool refines;
    float dither[SV_DITHER_STARTS + SV_MOST_DIM];
    bool allows_fixed; /* See precision.h. */

    sv_replay replay; /* For a classifier, this has only the corpus and its length. */
    sv_labelled labelled;
    sv_example_shape examples;
    sv_input input;
    sv_loss loss;
    sv_parameters tables[SV_PARAMETERS_COUNT];
    sv_plan plan;
    sv_sync *sync;
    sv_worker **workers;

    sv_position position;
    double parents_loss; /* on a sample of the corpus; 0 when training from nothing */
};

sv_status sv_trainer_check_usable(const sv_trainer *trainer, sv_error *error);
sv_status sv_trainer_fail_diverged(const sv_trainer *trainer, sv_error *error);

/*
 * parts.c: builds the loss, the input layer, the first rows, the plan and the workers, once the
 * vocabulary is chosen and the corpus counted. `parent` may be NULL.
 */
sv_status sv_trainer_make_parts(sv_trainer *trainer, const sv_model *parent, sv_error *error);
void sv_trainer_release_parts(sv_trainer *trainer);

/* Makes the loss, the sync and the workers again, after the options or the rows have changed. */
sv_status sv_trainer_restart(sv_trainer *trainer, sv_error *error);

/* Composes the cached words from the input rows. */
sv_status sv_trainer_fill_cache(sv_trainer *trainer, sv_error *error);

/* Frees all that the trainer holds. After that it can only be destroyed. */
void sv_trainer_release(sv_trainer *trainer);

static inline bool sv_trainer_has_labels(const sv_trainer *trainer)
{
    return trainer->model->options.model == SV_CLASSIFIER;
}

static inline sv_example_source sv_trainer_source(const sv_trainer *trainer)
{
    return (sv_example_source){.replay = &trainer->replay,
                               .labelled =
                                   sv_trainer_has_labels(trainer) ? &trainer->labelled : nullptr};
}

static inline sv_layers sv_trainer_layers(const sv_trainer *trainer)
{
    return (sv_layers){.options = &trainer->model->options,
                       .source = sv_trainer_source(trainer),
                       .examples = trainer->examples,
                       .input = &trainer->input,
                       .loss = &trainer->loss};
}

/*
 * The rows to convert, save or copy. Under the hierarchical softmax, that includes the last output
 * row, which training never uses.
 */
static inline size_t sv_trainer_row_count(const sv_trainer *trainer, size_t id)
{
    return id == SV_OUTPUT_ROWS ? trainer->model->output.count : trainer->tables[id].count;
}

/* What a table's values are multiplied by in the model. */
static inline float sv_trainer_model_scale(const sv_trainer *trainer, size_t id)
{
    return id == SV_OUTPUT_ROWS ? trainer->parent.scale : 1 / trainer->parent.scale;
}

/* Writes a row as the model's floats, with padding up to the shape's width. */
static inline void sv_trainer_read_row(const sv_trainer *trainer, size_t id, size_t row,
                                       float *values)
{
    const sv_row_shape shape = trainer->input.shape;
    sv_row_read(shape, sv_row_at(trainer->tables[id].rows, row, shape.stride),
                shape.units.of[trainer->tables[id].kind] * sv_trainer_model_scale(trainer, id),
                values);
}

/* Maps that lead straight to the tables. */
static inline void sv_trainer_direct_maps(const sv_trainer *trainer,
                                          sv_row_map maps[SV_PARAMETERS_COUNT])
{
    for (size_t id = 0; id < SV_PARAMETERS_COUNT; id++)
        maps[id] = sv_row_map_direct(trainer->tables[id].rows, trainer->input.shape);
}

/* run.c: the mean loss on a fixed sample of the corpus, at a learning rate of zero. */
sv_status sv_trainer_sample_loss(const sv_trainer *trainer, double *loss, sv_error *error);

#endif
