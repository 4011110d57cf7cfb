/*
 * Refining makes a better vector for each word from what training left. Means are taken over the
 * sample of sample.h.
 *
 * 1. With subwords, v loses part of the word's own row, which holds more noise than its n-grams do.
 * 2. The word vectors v and the output vectors o are centred.
 * 3. o is a second, independent estimate of the word, so it is mixed in:
 *
 *        x = v + |v| (o / |o|) (rotated R + direct I)
 *
 *    R is the rotation that best takes o to v. Along directions of topic it changes little. Along
 *    those of grammar o points against v, since nouns are predicted by what is not a noun, and
 *    without R the mix would cancel what syntactic analogies depend on.
 * 4. x is centred again, and partly whitened by a symmetric matrix T, so that the few directions
 *    that vary most no longer decide every cosine.
 *
 * An unseen word has no own row and no output vector. It is only centred and whitened, through the
 * model's refinement.
 */
#include "transform/refine.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/parallel.h"
#include "model/sample.h"
#include "transform/squares.h"

#include <math.h>
#include <string.h>

/* These were found by measurement, on dictionaries and an encyclopaedia together. */
static constexpr float OWN_ROW_DISCOUNT = 0.8F;
static constexpr double WHITENING = 0.18;
static constexpr double WHITENING_UNDER_TREE = 0.06; /* Those vectors are evenly spread already. */

typedef struct mix {
    double rotated;
    double direct;
} mix;

/* More of either gains semantic analogies, and loses syntactic ones. */
static mix mix_for(const sv_options *options)
{
    if (sv_options_have_subwords(options))
        return (mix){.rotated = options->model == SV_CBOW ? 0.55 : 0.62};
    return options->model == SV_CBOW ? (mix){.rotated = 0.3, .direct = 0.3}
                                     : (mix){.rotated = 0.5, .direct = 0.1};
}

static constexpr size_t BLOCK = 192; /* words that are multiplied at once */

typedef struct refiner {
    sv_model *model;
    const sv_refining *given;
    sv_squares squares;
    size_t word_count;
    bool mixes;
    float sample_weight; /* of all the samples */

    float *word_mean;
    float *output_mean;
    float *mixed_mean;
    float *mixing; /* rotated R + direct I */
    /* For each thread, three blocks of rows: centred words, their scaled outputs, and scratch. */
    float *blocks;
} refiner;

typedef struct block {
    size_t count;
    size_t ids[BLOCK];
    float *words;
    float *outputs;
    float *scratch;
} block;

static block block_of(const refiner *self, uint32_t worker)
{
    const size_t size = BLOCK * self->squares.width;
    float *first = self->blocks + 3 * size * worker;
    return (block){.words = first, .outputs = first + size, .scratch = first + 2 * size};
}

/* A vector of zeros stands for no word, as a padding token's does, and stays as it is. */
static bool is_zero(const refiner *self, const float *vector)
{
    return sv_norm(self->squares.kernels, vector, self->squares.dim) == 0;
}

static size_t bag_size(const sv_model *model, size_t id)
{
    return 1 +
           sv_ngrams_count(sv_word_table_at(&model->vocab->words, (uint32_t)id), &model->options);
}

static sv_status discount_own_rows(void *context, size_t first, size_t end, uint32_t,
                                   sv_error *error)
{
    const refiner *self = context;
    const sv_model *model = self->model;
    for (size_t id = first; id < end; id++) {
        float own[SV_MOST_DIM];
        SV_TRY(self->given->read_row(self->given->source, SV_MATRIX_INPUT, id, own, error));
        const size_t size = sv_model_sums_bags(model) ? 1 : bag_size(model, id);
        sv_add_multiple(sv_rows_at(&model->words, id), -OWN_ROW_DISCOUNT / (float)size, own,
                        self->squares.dim);
    }
    return SV_OK;
}

static sv_status find_means(const refiner *self, sv_error *error)
{
    const size_t dim = self->squares.dim;
    for (size_t id = 0; id < self->word_count; id = sv_sample_next(id)) {
        const float share = sv_sample_weight(id) / self->sample_weight;
        float output[SV_MOST_DIM];
        sv_add_multiple(self->word_mean, share, sv_rows_at(&self->model->words, id), dim);
        if (!self->mixes)
            continue;
        SV_TRY(self->given->read_row(self->given->source, SV_MATRIX_OUTPUT, id, output, error));
        sv_add_multiple(self->output_mean, share, output, dim);
    }
    return SV_OK;
}

/* Fills the block's rows from its ids: v, and |v| o / |o|, both centred. */
static sv_status load(const refiner *self, const block *block, sv_error *error)
{
    const sv_kernels *kernels = self->squares.kernels;
    const size_t dim = self->squares.dim;
    for (size_t i = 0; i < block->count; i++) {
        float *word = block->words + i * self->squares.width;
        float *output = block->outputs + i * self->squares.width;
        memcpy(word, sv_rows_at(&self->model->words, block->ids[i]), dim * sizeof *word);
        if (!is_zero(self, word))
            sv_add_multiple(word, -1, self->word_mean, dim);
        if (!self->mixes)
            continue;
        float row[SV_MOST_DIM];
        SV_TRY(self->given->read_row(self->given->source, SV_MATRIX_OUTPUT, block->ids[i], row,
                                     error));
        if (!is_zero(self, row))
            sv_add_multiple(row, -1, self->output_mean, dim);
        const float scale = sv_norm(kernels, word, dim) * sv_inverse_norm(kernels, row, dim);
        for (size_t d = 0; d < dim; d++)
            output[d] = scale * row[d];
    }
    return SV_OK;
}

static void mix_outputs_in(const refiner *self, const block *block)
{
    const size_t width = self->squares.width;
    if (self->mixes)
        self->squares.kernels->multiply_padded(
            &(sv_product){.rows = block->count,
                          .columns = width,
                          .depth = self->squares.dim,
                          .left = {.values = block->outputs, .stride = width},
                          .right = {.values = self->mixing, .stride = width},
                          .result = block->words,
                          .result_stride = width,
                          .accumulate = true});
}

/* Adds the block's part of the mean of the outer products of `rows` and its words. */
static void add_moments(const refiner *self, const block *block, const float *rows, float *moments)
{
    const size_t width = self->squares.width;
    for (size_t i = 0; i < block->count; i++) {
        const float share = sv_sample_weight(block->ids[i]) / self->sample_weight;
        for (size_t d = 0; d < self->squares.dim; d++)
            block->scratch[d * BLOCK + i] = share * rows[i * width + d];
    }
    self->squares.kernels->multiply_padded(
        &(sv_product){.rows = self->squares.dim,
                      .columns = width,
                      .depth = block->count,
                      .left = {.values = block->scratch, .stride = BLOCK},
                      .right = {.values = block->words, .stride = width},
                      .result = moments,
                      .result_stride = width,
                      .accumulate = true});
}

/* Loads the next block of the sample, starting at id `*next`, and advances `*next`. */
static sv_status load_samples(const refiner *self, size_t *next, block *block, sv_error *error)
{
    for (block->count = 0; block->count < BLOCK && *next < self->word_count;
         *next = sv_sample_next(*next))
        block->ids[block->count++] = *next;
    return load(self, block, error);
}

static sv_status find_mixing(const refiner *self, sv_error *error)
{
    block block = block_of(self, 0);
    for (size_t next = 0; next < self->word_count;) {
        SV_TRY(load_samples(self, &next, &block, error));
        add_moments(self, &block, block.outputs, self->mixing);
    }
    SV_TRY(sv_square_find_rotation(&self->squares, self->mixing, error));
    const mix mix = mix_for(&self->model->options);
    sv_square_scale(&self->squares, self->mixing, mix.rotated, mix.direct);
    return SV_OK;
}

/* Finds the mean of the mixed vectors, and their covariance. */
static sv_status find_mixed_moments(const refiner *self, float *covariance, sv_error *error)
{
    const size_t dim = self->squares.dim;
    const size_t width = self->squares.width;
    block block = block_of(self, 0);
    for (size_t next = 0; next < self->word_count;) {
        SV_TRY(load_samples(self, &next, &block, error));
        mix_outputs_in(self, &block);
        add_moments(self, &block, block.words, covariance);
        for (size_t i = 0; i < block.count; i++)
            sv_add_multiple(self->mixed_mean, sv_sample_weight(block.ids[i]) / self->sample_weight,
                            block.words + i * width, dim);
    }
    for (size_t d = 0; d < dim; d++)
        sv_add_multiple(covariance + d * width, -self->mixed_mean[d], self->mixed_mean, dim);
    return SV_OK;
}

/*
 * The number of rows over which the shift is divided. Where bags are summed, each row gets a share
 * by the mean size of a bag. Where they are averaged, each row needs the whole shift.
 */
static float rows_that_share_the_mean(const refiner *self)
{
    const sv_model *model = self->model;
    double rows = 0;
    if (!sv_model_sums_bags(model))
        return 1;
    for (size_t id = 0; id < self->word_count; id = sv_sample_next(id))
        rows += sv_sample_weight(id) * (double)bag_size(model, id);
    return (float)rows / self->sample_weight;
}

static sv_status find_refinement(const refiner *self, sv_error *error)
{
    const size_t dim = self->squares.dim;
    sv_rows *refinement = &self->model->refinement;
    SV_TRY(sv_rows_allocate(refinement, dim + 1, self->squares.width, error));
    float *matrix = memset(refinement->owned, 0, refinement->count * refinement->stride);
    SV_TRY(find_mixed_moments(self, matrix, error));
    if (self->given->refinement) {
        sv_rows_release(refinement);
        return sv_rows_copy(self->given->refinement, nullptr, dim + 1, refinement, error);
    }
    const double strength =
        self->model->options.loss == SV_LOSS_TREE ? WHITENING_UNDER_TREE : WHITENING;
    SV_TRY(sv_square_find_whitening(&self->squares, matrix, strength, error));
    const float rows = rows_that_share_the_mean(self);
    for (size_t d = 0; d < dim; d++)
        sv_add_multiple(sv_rows_at(refinement, dim), -self->word_mean[d] / rows,
                        sv_rows_at(refinement, d), dim);
    return SV_OK;
}

static sv_status refine_block(void *context, size_t first, size_t end, uint32_t worker,
                              sv_error *error)
{
    const refiner *self = context;
    const sv_model *model = self->model;
    const size_t width = self->squares.width;
    block block = block_of(self, worker);
    for (size_t id = first; id < end; id++)
        block.ids[block.count++] = id;
    SV_TRY(load(self, &block, error));
    mix_outputs_in(self, &block);
    for (size_t i = 0; i < block.count; i++)
        if (!is_zero(self, block.words + i * width))
            sv_add_multiple(block.words + i * width, -1, self->mixed_mean, self->squares.dim);
    model->kernels.multiply_padded(
        &(sv_product){.rows = block.count,
                      .columns = width,
                      .depth = self->squares.dim,
                      .left = {.values = block.words, .stride = width},
                      .right = {.values = model->refinement.owned, .stride = width},
                      .result = sv_rows_at(&model->words, first),
                      .result_stride = width});
    return SV_OK;
}

static sv_status refine(refiner *self, sv_error *error)
{
    const uint32_t threads = self->squares.threads;
    if (self->mixes && self->model->has_own_rows && sv_options_have_subwords(&self->model->options))
        SV_TRY(sv_parallel_for(threads, self->word_count, BLOCK, discount_own_rows, self, error));
    SV_TRY(find_means(self, error));
    if (self->mixes)
        SV_TRY(find_mixing(self, error));
    SV_TRY(find_refinement(self, error));
    SV_TRY(sv_parallel_for(threads, self->word_count, BLOCK, refine_block, self, error));
    self->model->options.refine = SV_REFINE_FULL;
    return SV_OK;
}

sv_status sv_refine_words(sv_model *model, const sv_refining *refining, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    const size_t width = sv_padded_stride(dim);
    const size_t word_count = sv_vocab_size(model->vocab);
    const uint32_t threads = (uint32_t)sv_min(refining->threads, sv_divide_up(word_count, BLOCK));
    sv_arena memory = {};
    refiner self = {
        .model = model,
        .given = refining,
        .squares = {.kernels = &model->kernels, .dim = dim, .width = width, .threads = threads},
        .word_count = word_count,
        .mixes = sv_model_has_output(model) && model->options.loss != SV_LOSS_TREE,
        .sample_weight = sv_sample_total_weight(word_count),
    };
    self.squares.scratch = sv_arena_take_unset(&memory, 3 * dim * width, sizeof(float));
    self.word_mean = sv_arena_take(&memory, dim, sizeof(float));
    self.output_mean = sv_arena_take(&memory, dim, sizeof(float));
    self.mixed_mean = sv_arena_take(&memory, dim, sizeof(float));
    self.mixing = sv_arena_take(&memory, dim * width, sizeof(float));
    self.blocks = sv_arena_take(&memory, 3 * BLOCK * width * threads, sizeof(float));
    const sv_status status =
        memory.failed ? sv_fail_memory(error, "refining") : refine(&self, error);
    sv_arena_release(&memory);
    return status;
}
