/*
 * Tolerance of misspelling. N-grams alone serve a misspelt word badly: one slip, such as a missing,
 * extra, wrong or swapped letter, spoils most of them, and those that are left are shared by a
 * whole family of words. So an unseen word also borrows from the known words that it could be a
 * misspelling of. As in a noisy channel model, each of those is weighted by how frequent it is, how
 * likely the slips are, and how well it agrees with the n-grams:
 *
 *     weight = count * exp(AGREEMENT * cosine - the cost of the slips)
 *
 * The n-grams' vector stays in the blend, because the word may simply be new.
 */
#include "base/error.h"
#include "model/model.h"

#include <math.h>

/* These were found by measurement, on real misspellings and on rare words together. */
static constexpr float AGREEMENT = 5;
static constexpr float NGRAM_SHARE = 0.8F; /* against 1 for all the known words */

static constexpr size_t FEWEST_LETTERS = 3; /* Nearly any two shorter words are one slip apart. */

/*
 * The shorter a word, the more others lie near it by chance. With no n-grams to say which are also
 * near in meaning, a word has to be longer before the same slips are believed.
 */
static float most_cost(const sv_letters *typed, bool has_ngrams)
{
    if (typed->count >= (has_ngrams ? 6 : 9))
        return 2 * SV_DEAREST_SLIP;
    return has_ngrams || typed->count >= 5 ? SV_DEAREST_SLIP : SV_DEAREST_SLIP - 1;
}

static sv_candidates find_candidates(const sv_spelling_index *index, const sv_letters *typed,
                                     bool allows_two_slips)
{
    sv_candidates candidates = {};
    sv_spelling_index_find(index, typed, &candidates);
    if (candidates.count > 0 || !allows_two_slips)
        return candidates;
    for (size_t place = 0; place < typed->count; place++) {
        const sv_letters shorter = sv_letters_without(typed, place);
        sv_spelling_index_find(index, &shorter, &candidates);
    }
    return candidates;
}

/* The weighted sums of the known words' unit vectors, and of their lengths. */
typedef struct blend {
    const sv_model *model;
    const sv_letters *typed;
    const float *ngrams; /* their vector, or NULL */
    float *sum;
    float lengths;
    float total_weight;
} blend;

static sv_status add_candidate(blend *self, uint32_t id, float count, sv_error *error)
{
    const sv_model *model = self->model;
    const size_t dim = sv_model_dim(model);
    sv_word known;
    sv_letters meant;
    SV_TRY(sv_vocab_at(model->vocab, id, &known, error));
    const float cost =
        sv_letters_of(known, &meant) ? sv_letters_slip_cost(&meant, self->typed) : INFINITY;
    if (cost > most_cost(self->typed, self->ngrams))
        return SV_OK;

    float vector[SV_MOST_DIM];
    SV_TRY(sv_model_read(model, SV_MATRIX_WORDS, id, 1, vector, error));
    const float length = sv_norm(&model->kernels, vector, dim);
    if (length == 0)
        return SV_OK;
    const float cosine = self->ngrams ? sv_cosine(&model->kernels, vector, self->ngrams, dim) : 0;
    const float weight = fmaxf(count, 1) * expf(AGREEMENT * (cosine - 1) - cost);
    sv_add_multiple(self->sum, weight / length, vector, dim);
    self->lengths += weight * length;
    self->total_weight += weight;
    return SV_OK;
}

sv_status sv_model_blend_spellings(const sv_model *model, sv_word word, float *vector,
                                   bool has_ngrams, bool *blended, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    sv_letters typed;
    *blended = false;
    if (!sv_letters_of(word, &typed) || typed.count < FEWEST_LETTERS)
        return SV_OK;
    const sv_spelling_index *index = nullptr;
    SV_TRY(sv_model_spelling_index(model, &index, error));
    const sv_candidates candidates =
        find_candidates(index, &typed, most_cost(&typed, has_ngrams) > SV_DEAREST_SLIP);

    float sum[SV_MOST_DIM];
    blend self = {.model = model,
                  .typed = &typed,
                  .ngrams = has_ngrams ? vector : nullptr,
                  .sum = memset(sum, 0, dim * sizeof *sum)};
    for (size_t i = 0; i < candidates.count; i++)
        SV_TRY(add_candidate(&self, candidates.ids[i], index->counts[candidates.ids[i]], error));
    *blended = self.total_weight > 0;
    if (!*blended)
        return SV_OK;

    const sv_kernels *kernels = &model->kernels;
    sv_scale(vector, has_ngrams ? NGRAM_SHARE * sv_inverse_norm(kernels, vector, dim) : 0, dim);
    sv_add_multiple(vector, 1 / self.total_weight, sum, dim);
    sv_scale(vector, self.lengths / self.total_weight * sv_inverse_norm(kernels, vector, dim), dim);
    return SV_OK;
}
