/*
 * The vectors of sentences: a mean of their words' unit vectors, by one of three formulas.
 *
 * Smooth inverse frequency (SIF; Arora, Liang and Ma, 2017) weighs a word with share p of the text
 * by a / (a + p), and then removes the direction that all sentences have in common. The paper finds
 * that from the sentences in hand. Here it is the vector that a long random text would have, so
 * that a sentence's vector does not depend on what else was asked.
 */
#include "base/error.h"
#include "corpus/frequencies.h"
#include "model/model.h"

#include <math.h>

/* a: the share of the text at which a word counts half. */
static constexpr float SIF_SMOOTHING = 3e-4F;

enum {
    WORDS_AT_ONCE = 32,
    MOST_WORDS_IN_DIRECTION = 50000, /* Rarer words would barely change the common direction. */
};

sv_status sv_sif_make(sv_sif *sif, const sv_model *model, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    const uint32_t word_count = sv_vocab_size(model->vocab);
    SV_TRY(sv_vocab_estimate_counts(model->vocab, &sif->weights, nullptr, error));
    sif->direction = sv_allocate(dim, sizeof *sif->direction);
    SV_TRY(sv_check_memory(sif->direction, "the words' weights", error));
    double total = 0;
    for (uint32_t id = 0; id < word_count; id++)
        total += sif->weights[id];
    for (uint32_t id = 0; id < word_count; id++) {
        const float share = (float)(sif->weights[id] / total);
        sif->weights[id] = SIF_SMOOTHING / (SIF_SMOOTHING + share);
        if (id >= MOST_WORDS_IN_DIRECTION)
            continue;
        float vector[SV_MOST_DIM];
        SV_TRY(sv_model_read(model, SV_MATRIX_WORDS, id, 1, vector, error));
        const float weight =
            share * sif->weights[id] * sv_inverse_norm(&model->kernels, vector, dim);
        sv_add_multiple(sif->direction, weight, vector, dim);
    }
    sv_make_unit(&model->kernels, sif->direction, dim);
    return SV_OK;
}

typedef struct sentence {
    const sv_model *model;
    int64_t formula;
    const sv_sif *sif; /* NULL under the other formulas */
    float *sum;
    size_t word_count;
} sentence;

/* Points `vector` at a word's vector, or sets it to NULL if the formula leaves the word out. */
static sv_status view_word(const sentence *self, sv_term term, float *scratch, const float **vector,
                           sv_error *error)
{
    const sv_model *model = self->model;
    sv_view view = {.values = scratch};
    sv_origin origin = SV_ORIGIN_KNOWN;
    /* fastText uses an unseen word's vector even if none of its n-grams was trained. */
    const bool takes_any_word = self->formula == SV_SENTENCE_FASTTEXT;
    if (term.id == SV_NO_WORD)
        SV_TRY(sv_model_guess_vector(model, term.form, scratch, takes_any_word ? nullptr : &origin,
                                     error));
    else if (model->words.bytes)
        SV_TRY(sv_rows_view(&model->words, &model->kernels, term.id, 1, scratch, &view, error));
    else
        SV_TRY(sv_model_read(model, SV_MATRIX_WORDS, term.id, 1, scratch, error));
    *vector = origin == SV_ORIGIN_NOTHING ? nullptr : view.values;
    return SV_OK;
}

/* Finds a batch of words before reading any, so that their fetches from memory overlap. */
static sv_status add_words(sentence *self, sv_clause *words, sv_error *error)
{
    const sv_model *model = self->model;
    const size_t dim = sv_model_dim(model);
    const size_t most = sv_min(WORDS_AT_ONCE, SV_SCRATCH_FLOATS / dim - 1);
    sv_term terms[WORDS_AT_ONCE];
    size_t count = 0;
    for (; count < most && (terms[count].form = sv_clause_take_word(words)).length > 0; count++) {
        SV_TRY(sv_vocab_lookup(model->vocab, terms[count].form, &terms[count].id, error));
        if (terms[count].id < model->words.count)
            sv_rows_prefetch(&model->words, terms[count].id);
    }
    float scratch[SV_SCRATCH_FLOATS];
    const sv_row *rows[WORDS_AT_ONCE + 1];
    float weights[WORDS_AT_ONCE + 1];
    size_t used = 0;
    for (size_t i = 0; i < count; i++) {
        const float *vector = nullptr;
        SV_TRY(view_word(self, terms[i], scratch + used * dim, &vector, error));
        const float scale = vector ? sv_inverse_norm(&model->kernels, vector, dim) : 0;
        if (scale == 0)
            continue;
        const bool is_weighed = self->sif && terms[i].id != SV_NO_WORD;
        rows[used] = vector;
        weights[used++] = is_weighed ? scale * self->sif->weights[terms[i].id] : scale;
    }
    self->word_count += used;
    rows[used] = memcpy(scratch + used * dim, self->sum, dim * sizeof *self->sum);
    weights[used] = 1;
    model->kernels.float_rows.sum_rows(self->sum, rows, weights, used + 1, dim);
    return SV_OK;
}

static void remove_direction(const sv_model *model, const float *direction, float *vector)
{
    const float along = sv_dot(&model->kernels, direction, vector, sv_model_dim(model));
    sv_add_multiple(vector, -along, direction, sv_model_dim(model));
}

static sv_status average_words(const sv_model *model, int64_t formula, sv_wording *wording,
                               sv_word text, float *vector, sv_error *error)
{
    sentence self = {.model = model, .formula = formula, .sum = vector};
    if (formula == SV_SENTENCE_SIF)
        SV_TRY(sv_model_sif(model, &self.sif, error));
    memset(vector, 0, sv_model_dim(model) * sizeof *vector);
    while (text.length > 0) {
        sv_clause clause;
        SV_TRY(sv_wording_take_clause(wording, model->vocab, &text, &clause, error));
        while (clause.words.length + clause.key.length > 0)
            SV_TRY(add_words(&self, &clause, error));
    }
    sv_scale(vector, 1 / (float)sv_max(self.word_count, 1), sv_model_dim(model));
    if (self.sif)
        remove_direction(model, self.sif->direction, vector);
    return SV_OK;
}

/* `is_ended` says whether a line end follows the text. Only a classifier has a feature for it. */
static sv_status read_sentence(const sv_model *model, int64_t formula, sv_wording *wording,
                               sv_word text, bool is_ended, float *vector, sv_error *error)
{
    if (model->options.model != SV_CLASSIFIER)
        return average_words(model, formula, wording, text, vector, error);
    if (formula != SV_SENTENCE_FASTTEXT)
        return sv_fail(error, SV_ERROR_OPTION,
                       "option sentence must be fasttext for a classifier, which was trained so");
    return sv_model_average_features(model, text, is_ended, vector, error);
}

sv_status sv_model_embed_line(const sv_model *model, int64_t formula, sv_wording *wording,
                              sv_word text, float *vector, sv_error *error)
{
    /* A classifier would give a blank line the vector of its end, and so make all of them alike. */
    const bool is_ended = sv_trim(text).length > 0;
    return read_sentence(model, formula, wording, text, is_ended, vector, error);
}

sv_status sv_model_sentence_vectors(const sv_model *model, const char *text, const size_t *offsets,
                                    size_t count, float *vectors, size_t capacity, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE_ARRAY(vectors, count, error);
    SV_TRY(sv_check_batch(capacity, count, sv_model_dim(model), error));
    SV_TRY(sv_packed_check(text, offsets, count, error));
    sv_wording wording = {};
    sv_status status = SV_OK;
    for (size_t i = 0; status == SV_OK && i < count; i++) {
        const sv_word one = sv_packed_at(text, offsets, i);
        status =
            read_sentence(model, model->options.sentence, &wording, one,
                          sv_word_ends_with(one, "\n"), vectors + i * sv_model_dim(model), error);
    }
    sv_wording_release(&wording);
    return status;
}

sv_status sv_model_sentence_vector(const sv_model *model, const char *sentence, size_t length,
                                   float *vector, size_t capacity, sv_error *error)
{
    return sv_model_sentence_vectors(model, sentence, (size_t[]){0, length}, 1, vector, capacity,
                                     error);
}
