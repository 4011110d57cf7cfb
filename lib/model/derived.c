/* What would slow the opening of a model, and so is worked out when it is first needed. */
#include "base/error.h"
#include "model/line_reader.h"
#include "model/sample.h"

#include <pthread.h>

typedef struct sv_derived {
    pthread_mutex_t lock; /* held while anything is being made */
    atomic_bool has_word_rows;
    atomic_bool has_sketch;
    atomic_bool has_fingerprints;
    atomic_bool has_spellings;
    atomic_bool has_sif;
    atomic_bool has_lost_mean;
    atomic_bool has_tree;
    atomic_bool has_feature_rows;
    atomic_bool has_scorer;
    sv_rows word_rows;
    sv_sketch sketch;
    sv_fingerprints fingerprints;
    sv_spelling_index spellings;
    sv_sif sif;
    float *lost_mean;
    sv_tree tree;
    sv_rows feature_rows;
    sv_label_scorer scorer;
    sv_line_reader *idle_readers; /* The lock guards this list too. */
} sv_derived;

sv_derived *sv_derived_create(void)
{
    sv_derived *derived = sv_allocate(1, sizeof *derived);
    if (derived)
        derived->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return derived;
}

static void release_sif(sv_sif *sif)
{
    free(sif->weights);
    free(sif->direction);
    *sif = (sv_sif){};
}

void sv_derived_destroy(sv_derived *derived)
{
    if (!derived)
        return;
    sv_rows_release(&derived->word_rows);
    sv_sketch_release(&derived->sketch);
    sv_fingerprints_release(&derived->fingerprints);
    sv_spelling_index_release(&derived->spellings);
    release_sif(&derived->sif);
    free(derived->lost_mean);
    sv_tree_release(&derived->tree);
    sv_rows_release(&derived->feature_rows);
    sv_arena_release(&derived->scorer.memory);
    while (derived->idle_readers) {
        sv_line_reader *reader = derived->idle_readers;
        derived->idle_readers = reader->next;
        sv_line_reader_destroy(reader);
    }
    pthread_mutex_destroy(&derived->lock);
    free(derived);
}

typedef sv_status (*maker)(const sv_model *model, uint32_t threads, sv_error *error);

/* Unlike pthread_once, this lets a failure be tried again. */
static sv_status make_once(const sv_model *model, atomic_bool *made, maker make, uint32_t threads,
                           sv_error *error)
{
    if (atomic_load_explicit(made, memory_order_acquire))
        return SV_OK;
    pthread_mutex_lock(&model->derived->lock);
    const sv_status status = atomic_load(made) ? SV_OK : make(model, threads, error);
    atomic_store(made, status == SV_OK);
    pthread_mutex_unlock(&model->derived->lock);
    return status;
}

static sv_status make_word_rows(const sv_model *model, uint32_t threads, sv_error *error)
{
    sv_rows_release(&model->derived->word_rows);
    return sv_model_copy_words(model, threads, &model->derived->word_rows, error);
}

sv_status sv_model_word_rows(const sv_model *model, uint32_t threads, const sv_rows **rows,
                             sv_error *error)
{
    const bool stored = model->words.bytes;
    *rows = stored ? &model->words : &model->derived->word_rows;
    return stored
               ? SV_OK
               : make_once(model, &model->derived->has_word_rows, make_word_rows, threads, error);
}

static sv_status make_sketch(const sv_model *model, uint32_t threads, sv_error *error)
{
    sv_derived *derived = model->derived;
    sv_sketch_release(&derived->sketch);
    return sv_sketch_make(&derived->sketch,
                          model->words.bytes ? &model->words : &derived->word_rows, &model->kernels,
                          threads, error);
}

sv_status sv_model_sketch(const sv_model *model, uint32_t threads, const sv_sketch **sketch,
                          sv_error *error)
{
    SV_TRY(sv_model_word_rows(model, threads, &(const sv_rows *){}, error));
    *sketch = &model->derived->sketch;
    return make_once(model, &model->derived->has_sketch, make_sketch, threads, error);
}

static sv_status make_fingerprints(const sv_model *model, uint32_t, sv_error *error)
{
    return sv_fingerprints_make(&model->derived->fingerprints, model, model->vocab, error);
}

sv_status sv_model_fingerprints(const sv_model *model, const sv_fingerprints **set, sv_error *error)
{
    const bool stored = model->fingerprints.count > 0;
    *set = stored ? &model->fingerprints : &model->derived->fingerprints;
    return stored
               ? SV_OK
               : make_once(model, &model->derived->has_fingerprints, make_fingerprints, 1, error);
}

static sv_status make_spellings(const sv_model *model, uint32_t, sv_error *error)
{
    sv_spelling_index_release(&model->derived->spellings);
    return sv_spelling_index_make(&model->derived->spellings, model->vocab, error);
}

sv_status sv_model_spelling_index(const sv_model *model, const sv_spelling_index **index,
                                  sv_error *error)
{
    *index = &model->derived->spellings;
    return make_once(model, &model->derived->has_spellings, make_spellings, 1, error);
}

static sv_status make_sif(const sv_model *model, uint32_t, sv_error *error)
{
    release_sif(&model->derived->sif);
    return sv_sif_make(&model->derived->sif, model, error);
}

sv_status sv_model_sif(const sv_model *model, const sv_sif **sif, sv_error *error)
{
    *sif = &model->derived->sif;
    return make_once(model, &model->derived->has_sif, make_sif, 1, error);
}

/*
 * Negative sampling leaves the mean word vector pointing against the mean output vector, in a
 * fairly constant ratio. So the first can be estimated from the second, which refining leaves.
 */
static sv_status make_lost_mean(const sv_model *model, uint32_t, sv_error *error)
{
    constexpr float measured_ratio = -0.7F;
    /* Further training leaves a refined model slightly off centre. */
    constexpr float most_drift = 0.08F;
    bool is_lost = false;
    if (model->options.loss == SV_LOSS_SAMPLED && !sv_model_keeps_plain_vectors(model))
        SV_TRY(sv_model_looks_refined(model, most_drift, &is_lost, error));
    if (!is_lost)
        return SV_OK;
    float mean[SV_MOST_DIM];
    SV_TRY(sv_model_find_mean(model, SV_MATRIX_OUTPUT, mean, &(float){}, error));
    sv_scale(mean, measured_ratio, sv_model_dim(model));
    model->derived->lost_mean = sv_duplicate(mean, sv_model_dim(model), sizeof *mean);
    return sv_check_memory(model->derived->lost_mean, "predicting", error);
}

sv_status sv_model_lost_mean(const sv_model *model, const float **mean, sv_error *error)
{
    SV_TRY(make_once(model, &model->derived->has_lost_mean, make_lost_mean, 1, error));
    *mean = model->derived->lost_mean;
    return SV_OK;
}

static sv_status make_tree(const sv_model *model, uint32_t, sv_error *error)
{
    return sv_tree_make(&model->derived->tree, sv_model_targets(model), error);
}

sv_status sv_model_tree(const sv_model *model, const sv_tree **tree, sv_error *error)
{
    *tree = &model->derived->tree;
    return make_once(model, &model->derived->has_tree, make_tree, 1, error);
}

static sv_status make_feature_rows(const sv_model *model, uint32_t, sv_error *error)
{
    constexpr size_t most_decoded_bytes = 64 << 20;
    const sv_rows *input = &model->input;
    sv_rows *rows = &model->derived->feature_rows;
    sv_rows_release(rows);
    if (input->storage == SV_STORAGE_FLOAT ||
        input->count * sv_padded_stride(input->dim) * sizeof(float) > most_decoded_bytes)
        return SV_OK;
    SV_TRY(sv_rows_allocate(rows, input->count, input->dim, error));
    for (size_t row = 0; row < input->count; row++)
        SV_TRY(sv_rows_read(input, &model->kernels, row, 1, sv_rows_at(rows, row), error));
    return SV_OK;
}

sv_status sv_model_feature_rows(const sv_model *model, const sv_rows **rows, sv_error *error)
{
    SV_TRY(make_once(model, &model->derived->has_feature_rows, make_feature_rows, 1, error));
    *rows = model->derived->feature_rows.owned ? &model->derived->feature_rows : &model->input;
    return SV_OK;
}

static sv_status make_scorer(const sv_model *model, uint32_t, sv_error *error)
{
    sv_arena_release(&model->derived->scorer.memory);
    return sv_label_scorer_make(&model->derived->scorer, model, &model->derived->tree, error);
}

sv_status sv_model_label_scorer(const sv_model *model, const sv_label_scorer **scorer,
                                sv_error *error)
{
    if (model->options.loss == SV_LOSS_TREE)
        SV_TRY(sv_model_tree(model, &(const sv_tree *){}, error));
    *scorer = &model->derived->scorer;
    return make_once(model, &model->derived->has_scorer, make_scorer, 1, error);
}

sv_line_reader *sv_model_take_idle_reader(const sv_model *model)
{
    pthread_mutex_lock(&model->derived->lock);
    sv_line_reader *reader = model->derived->idle_readers;
    model->derived->idle_readers = reader ? reader->next : nullptr;
    pthread_mutex_unlock(&model->derived->lock);
    return reader;
}

void sv_model_keep_idle_reader(const sv_model *model, sv_line_reader *reader)
{
    pthread_mutex_lock(&model->derived->lock);
    reader->next = model->derived->idle_readers;
    model->derived->idle_readers = reader;
    pthread_mutex_unlock(&model->derived->lock);
}
