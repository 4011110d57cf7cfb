/* The most probable words for a context, by the output layer that the model was trained with. */
#include "base/error.h"
#include "base/parallel.h"
#include "model/best.h"
#include "query/search.h"

typedef struct predictor {
    sv_searcher searcher;
    /*
     * The model without its refinement, because the output rows were trained against those vectors.
     */
    sv_model plain;
    /*
     * The mean that refining removed, if it must be added back. Without it, rare words are
     * favoured.
     */
    const float *lost_mean;
    const sv_tree *tree; /* for the hierarchical softmax */
    const char *text;
    const size_t *offsets;
    sv_match *matches;
} predictor;

static float weight_of(const sv_model *model, sv_word word, uint32_t id)
{
    const size_t size = (id != SV_NO_WORD) + sv_ngrams_count(word, &model->options);
    return sv_context_weight(&model->options, (float)size);
}

/* Takes the clause's words into a running mean, whose weight so far is `total`. */
static sv_status average_clause(const sv_model *model, sv_clause clause, float *hidden,
                                float *total, sv_error *error)
{
    const size_t dim = sv_model_dim(model);
    for (sv_word word; (word = sv_clause_take_word(&clause)).length > 0;) {
        float vector[SV_MOST_DIM];
        uint32_t id = 0;
        sv_origin origin = 0;
        SV_TRY(sv_model_look_up_form(model, word, vector, &id, &origin, error));
        if (origin == SV_ORIGIN_NOTHING)
            continue;
        const float weight = weight_of(model, word, id);
        *total += weight;
        for (size_t d = 0; d < dim; d++)
            hidden[d] += (vector[d] - hidden[d]) * weight / *total;
    }
    return SV_OK;
}

/*
 * Finds each word's probability, as the product of the branch probabilities on its path from the
 * root. The array has a probability for each word and each inner node, followed by the nodes'
 * scores. Parents come after their children, so one backward pass is enough.
 */
static void find_tree_probabilities(const sv_tree *tree, float *probabilities)
{
    const uint32_t root = 2 * tree->word_count - 2;
    const float *scores = probabilities + 2 * (size_t)tree->word_count;
    probabilities[root] = 1;
    for (uint32_t place = root; place-- > 0;) {
        sv_climb up = {.place = place};
        sv_tree_climb(tree, &up);
        probabilities[place] = probabilities[up.place] /
                               (1 + expf(up.from_right ? -scores[up.node] : scores[up.node]));
    }
}

static sv_status predict_one(const predictor *predictor, sv_wording *wording, size_t index,
                             float *probabilities, sv_error *error)
{
    const sv_searcher *searcher = &predictor->searcher;
    const sv_model *model = &predictor->plain;
    const size_t words = sv_vocab_size(model->vocab);
    float hidden[SV_MOST_DIM] = {};
    float weight = 0;
    for (sv_word context = sv_packed_at(predictor->text, predictor->offsets, index);
         context.length > 0;) {
        sv_clause clause;
        SV_TRY(sv_wording_take_clause(wording, model->vocab, &context, &clause, error));
        SV_TRY(average_clause(model, clause, hidden, &weight, error));
    }
    if (predictor->lost_mean)
        sv_add_multiple(hidden, 1, predictor->lost_mean, sv_model_dim(model));
    SV_TRY(sv_rows_dot(&model->output, &model->kernels, words, hidden,
                       probabilities + (predictor->tree ? 2 * words : 0), error));
    if (predictor->tree)
        find_tree_probabilities(predictor->tree, probabilities);
    else
        model->kernels.softmax_gradient(probabilities, words, 1);

    sv_match *best = predictor->matches + index * searcher->search.k;
    sv_best_clear(best, searcher->search.k);
    /* A context with no usable word predicts nothing. */
    const size_t limit = weight > 0 ? searcher->limit : 0;
    for (uint32_t id = 0; id < limit; id++)
        if (!sv_searcher_excludes(searcher, id))
            sv_best_offer(best, searcher->search.k,
                          (sv_match){.id = id, .score = probabilities[id]});
    sv_best_sort(best, searcher->search.k);
    return SV_OK;
}

static sv_status predict_some(void *context, size_t first, size_t end, uint32_t, sv_error *error)
{
    const predictor *predictor = context;
    const size_t words = sv_vocab_size(predictor->searcher.model->vocab);
    sv_wording wording = {};
    float *probabilities = sv_allocate(predictor->tree ? 3 * words : words, sizeof *probabilities);
    sv_status status = sv_check_memory(probabilities, "predicting", error);
    for (size_t i = first; status == SV_OK && i < end; i++)
        status = predict_one(predictor, &wording, i, probabilities, error);
    free(probabilities);
    sv_wording_release(&wording);
    return status;
}

static sv_status check_output(const sv_model *model, sv_error *error)
{
    bool is_trained = false;
    SV_TRY(sv_model_check_matrix(model, SV_MATRIX_OUTPUT, error));
    SV_TRY(sv_model_has_trained_output(model, &is_trained, error));
    return is_trained
               ? SV_OK
               : sv_fail(error, SV_ERROR_UNSUPPORTED, "this model's output vectors are all zero");
}

sv_status sv_model_predict(const sv_model *model, const char *text, const size_t *offsets,
                           size_t count, const sv_search *search, sv_match *matches,
                           size_t capacity, sv_error *error)
{
    constexpr size_t contexts_per_task = 16;
    SV_REQUIRE(model, error);
    SV_TRY(sv_packed_check(text, offsets, count, error));
    SV_TRY(check_output(model, error));
    predictor predictor = {
        .plain = sv_model_plain_view(model), .text = text, .offsets = offsets, .matches = matches};
    SV_TRY(sv_model_lost_mean(model, &predictor.lost_mean, error));
    if (model->options.loss == SV_LOSS_TREE)
        SV_TRY(sv_model_tree(model, &predictor.tree, error));
    SV_TRY(sv_searcher_init(&predictor.searcher, model, search, count, matches, capacity, error));
    const sv_status status = sv_parallel_for(predictor.searcher.search.threads, count,
                                             contexts_per_task, predict_some, &predictor, error);
    sv_searcher_release(&predictor.searcher);
    return status;
}
