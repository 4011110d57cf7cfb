/* Exact nearest neighbours by cosine. */
#include "base/error.h"
#include "model/model.h"

#include <math.h>
#include <string.h>

static float dot(const float *a, const float *b, size_t dim)
{
    float sum = 0;
    for (size_t d = 0; d < dim; d++)
        sum += a[d] * b[d];
    return sum;
}

static void offer(sv_match *matches, size_t k, sv_match match)
{
    size_t place = k;
    while (place > 0 && (matches[place - 1].id == SV_NO_WORD || matches[place - 1].score < match.score))
        place--;
    if (place == k)
        return;
    memmove(matches + place + 1, matches + place, (k - place - 1) * sizeof *matches);
    matches[place] = match;
}

sv_status sv_model_neighbours(const sv_model *model, const char *word, size_t length,
                              sv_match *matches, size_t k, sv_error *error)
{
    SV_REQUIRE(matches, error);
    float query[SV_MOST_DIM];
    float row[SV_MOST_DIM];
    uint32_t own_id = 0;
    SV_TRY(sv_model_word_vector(model, word, length, query, SV_MOST_DIM, error));
    SV_TRY(sv_vocab_find(model->vocab, word, length, &own_id, error));
    const size_t dim = sv_model_dim(model);
    const float query_norm = sqrtf(dot(query, query, dim));
    if (query_norm == 0)
        return sv_fail(error, SV_ERROR_NOT_FOUND, "the model has nothing to go on for %s",
                       sv_quote(word, length).text);
    for (size_t i = 0; i < k; i++)
        matches[i] = (sv_match){SV_NO_WORD, 0};
    for (uint32_t id = 0; id < sv_vocab_size(model->vocab); id++) {
        SV_TRY(sv_rows_read(&model->words, id, 1, row, error));
        const float norms = query_norm * sqrtf(dot(row, row, dim));
        if (id != own_id)
            offer(matches, k, (sv_match){id, norms > 0 ? dot(query, row, dim) / norms : 0});
    }
    return SV_OK;
}
