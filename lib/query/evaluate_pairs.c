/* Scoring a model on word pairs, by how well its cosines correlate with people's ratings. */
#include "base/error.h"
#include "query/correlation.h"
#include "query/evaluation.h"

#include <math.h>

/*
 * A model without n-grams could guess an unseen word only by treating it as a misspelling. The
 * words of a benchmark are not misspelt, so that is turned off unless the caller asks for it.
 */
static sv_status read_unseen(sv_evaluation *self, sv_word word, float *vector, sv_origin *origin,
                             sv_error *error)
{
    sv_model view = *self->model;
    if (!sv_options_have_subwords(&view.options) && self->options.spelling != SV_SPELLING_TOLERANT)
        view.options.spelling = SV_SPELLING_STRICT;
    return sv_model_look_up(&view, &self->wording, word, vector, &(uint32_t){}, origin, error);
}

static sv_status read_vector(sv_evaluation *self, sv_word given, float *vector, bool *usable,
                             sv_error *error)
{
    uint32_t id = 0;
    sv_origin origin = SV_ORIGIN_NOTHING;
    sv_word word = given;
    SV_TRY(sv_evaluation_find(self, &word, &id, error));
    if (id == SV_NO_WORD && self->questions.are_tagged) {
        word = (sv_word){given.bytes, given.length - SV_TAG_LENGTH};
        SV_TRY(sv_evaluation_find(self, &word, &id, error));
    }
    if (id != SV_NO_WORD)
        return sv_model_read(self->model, SV_MATRIX_WORDS, id, 1, vector, error);
    if (self->options.unseen == SV_UNSEEN_NGRAMS)
        SV_TRY(read_unseen(self, word, vector, &origin, error));
    if (origin == SV_ORIGIN_NOTHING) {
        sv_evaluation_note_missing(self, given);
        *usable = false;
    }
    return SV_OK;
}

static sv_status correlate_pairs(sv_evaluation *self, sv_point *points, sv_error *error)
{
    sv_score score = {.kind = SV_SCORE_SIMILARITY, .questions = self->questions.count};
    for (size_t i = 0; i < self->questions.count; i++) {
        const sv_question_item *item = &self->questions.items[i];
        float vectors[2][SV_MOST_DIM];
        bool usable = true;
        for (size_t j = 0; j < 2; j++)
            SV_TRY(read_vector(self, item->words[j], vectors[j], &usable, error));
        const float cosine = usable ? sv_cosine(&self->model->kernels, vectors[0], vectors[1],
                                                sv_model_dim(self->model))
                                    : 0;
        points[score.answered] = (sv_point){.x = item->score, .y = cosine};
        score.answered += usable && isfinite(cosine);
    }
    if (score.answered == 0)
        return sv_evaluation_fail_unanswered(self, error);
    score.pearson = sv_pearson(points, score.answered);
    score.spearman = sv_spearman(points, score.answered);
    return sv_evaluation_report(self, score, error);
}

sv_status sv_evaluate_pairs(sv_evaluation *self, sv_error *error)
{
    sv_point *points = sv_allocate(self->questions.count, sizeof *points);
    SV_TRY(sv_check_memory(points, "the answers", error));
    const sv_status status = correlate_pairs(self, points, error);
    free(points);
    return status;
}
