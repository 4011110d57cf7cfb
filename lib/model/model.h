/*
 * sv_model: a vocabulary and its matrices. Queries never change a model, so any number of threads
 * can share one. What they compute on first use is kept in `derived`, behind a lock.
 */
#ifndef SV_MODEL_MODEL_H
#define SV_MODEL_MODEL_H

#include "corpus/wording.h"
#include "model/buckets.h"
#include "model/fingerprints.h"
#include "model/index.h"
#include "model/label_scorer.h"
#include "model/refinement.h"
#include "model/sketch.h"
#include "model/spelling_index.h"
#include "model/tree.h"
#include "model/witness.h"

struct sv_model {
    sv_options options; /* The options that are known to describe the model are marked as given. */
    sv_kernels kernels;
    sv_vocab *vocab;
    sv_rows input; /* a row for each word, if it has those, and the n-grams' rows */
    bool has_own_rows;
    sv_buckets buckets;
    sv_rows output;
    sv_rows words; /* each word's bag, composed, if that is stored; it may borrow the input rows */
    /* If there is one, `words` is refined while `input` stays as it was trained. */
    sv_rows refinement;
    sv_fingerprints fingerprints;
    uint64_t tokens;
    sv_index index;
    sv_witness witness;

    sv_vocab *labels;   /* a classifier's; fastText's word models can have them too */
    bool skips_missing; /* As in a pruned .ftz, a bucket with no row does not count in a mean. */

    sv_image image;
    const char *format;
    uint64_t dropped_rows;
    struct sv_derived *derived;
};

/* A model with nothing in it yet. */
sv_status sv_model_create(const sv_options *options, sv_model **model, sv_error *error);

/*
 * The same, for vectors that were made elsewhere. It takes from `options`, which may be NULL, only
 * those that say how to open a model, and treats words as plain bytes.
 */
sv_status sv_model_create_bare(const sv_options *options, sv_model **model, sv_error *error);

/* Fails unless every word vector is small enough for sums of products not to overflow. */
sv_status sv_model_check_magnitudes(const sv_model *model, sv_error *error);

/* Destroys the model and sets it to NULL, unless `status` is SV_OK. Returns `status`. */
sv_status sv_model_keep_if_whole(sv_status status, sv_model **model);

static inline bool sv_model_sums_bags(const sv_model *model)
{
    return model->options.rule == SV_RULE_TEXTBOOK;
}

/*
 * How much a word counts in CBOW's average of its context. Under fastText's rule the average is
 * flat over all the rows of all the bags, so a long word counts for more.
 */
static inline float sv_context_weight(const sv_options *options, float bag_size)
{
    return options->model == SV_CBOW && options->rule != SV_RULE_TEXTBOOK ? bag_size : 1;
}

static inline bool sv_model_has_output(const sv_model *model)
{
    return model->output.bytes && model->options.model != SV_CLASSIFIER;
}

static inline bool sv_model_can_classify(const sv_model *model)
{
    return model->options.model == SV_CLASSIFIER && model->output.bytes && model->has_own_rows &&
           model->output.count == sv_vocab_size(model->labels) && model->output.count > 0;
}

/* What the output rows stand for. */
static inline const sv_vocab *sv_model_targets(const sv_model *model)
{
    return model->options.model == SV_CLASSIFIER ? model->labels : model->vocab;
}

/* A .bin has to hold an output matrix, and has zeros there if its model had none. */
sv_status sv_model_has_trained_output(const sv_model *model, bool *has_any, sv_error *error);

/* Without subwords, a word's vector is its own row. */
void sv_model_alias_words(sv_model *model);

static inline bool sv_model_keeps_plain_vectors(const sv_model *model)
{
    return model->refinement.bytes && model->has_own_rows;
}

/*
 * A view of the model without its refinement, if it has kept its plain vectors, and otherwise of
 * the model as it is. The view borrows everything, and must be neither searched nor destroyed.
 */
sv_model sv_model_plain_view(const sv_model *model);

/* copy.c */

/* Selects the input rows worth keeping: buckets' rows that are not zero, and words' if asked. */
sv_status sv_model_select_rows(const sv_model *model, bool own_rows, sv_selection *selection,
                               sv_error *error);

/* Makes an independent copy without the words' vectors. Destroy the copy even if this fails. */
sv_status sv_model_copy_but_words(const sv_model *model, sv_model **copy, sv_error *error);

/* Gives the words' vectors as floats. Release the rows even if this fails. */
sv_status sv_model_copy_words(const sv_model *model, uint32_t threads, sv_rows *rows,
                              sv_error *error);

/* compose.c */

/* Reads one of the input rows that belong to buckets, refined if the model is. */
sv_status sv_model_read_ngram_row(const sv_model *model, uint32_t row, float *values,
                                  sv_error *error);

/* A word's vector from its bag, which has its own row unless `id` is SV_NO_WORD. */
sv_status sv_model_compose(const sv_model *model, sv_word word, uint32_t id, float *vector,
                           sv_error *error);

/* Writes the sum of a bag, and the number to divide it by for the mean. */
sv_status sv_model_sum_bag(const sv_model *model, sv_word word, uint32_t id, float *sum,
                           float *divisor, sv_error *error);

/* Applies the model's refinement, if any, to vectors that are each a sum of `summed` rows. */
sv_status sv_model_refine_ngrams(const sv_model *model, float *vectors, size_t count, size_t summed,
                                 sv_error *error);

/* matrices.c */

/* Like sv_model_rows, but without checking the arguments. */
sv_status sv_model_read(const sv_model *model, sv_matrix matrix, size_t first, size_t count,
                        float *rows, sv_error *error);
sv_status sv_model_check_matrix(const sv_model *model, sv_matrix matrix, sv_error *error);

/* line_reader.c: a classifier's sentence vector. */
sv_status sv_model_average_features(const sv_model *model, sv_word line, bool is_ended,
                                    float *vector, sv_error *error);

/*
 * spelling.c: blends the vectors of known words that are spelt nearly like `word` into its vector,
 * if there are any. Unless `has_ngrams` is true, the incoming vector is ignored.
 */
sv_status sv_model_blend_spellings(const sv_model *model, sv_word word, float *vector,
                                   bool has_ngrams, bool *blended, sv_error *error);

/* sentences.c */

/* The vector of a text by this formula. To a classifier, the text is one whole line. */
sv_status sv_model_embed_line(const sv_model *model, int64_t formula, sv_wording *wording,
                              sv_word text, float *vector, sv_error *error);

/* What smooth inverse frequency needs. */
typedef struct sv_sif {
    float *weights;   /* by word */
    float *direction; /* the unit vector that all sentences have in common, or zeros */
} sv_sif;

/* The caller frees both arrays, even after a failure. */
sv_status sv_sif_make(sv_sif *sif, const sv_model *model, sv_error *error);

/* lookup.c */

/* The vector of an unseen word that has been normalised. `origin` may be NULL. */
sv_status sv_model_guess_vector(const sv_model *model, sv_word form, float *vector,
                                sv_origin *origin, sv_error *error);

/*
 * Finds the id and the vector of a query's word. Pass a NULL `origin` if it is not needed: under
 * strict spelling, that saves building the n-grams' fingerprints.
 */
sv_status sv_model_look_up(const sv_model *model, sv_wording *wording, sv_word word, float *vector,
                           uint32_t *id, sv_origin *origin, sv_error *error);

/* The same for a query that sv_wording_of_word has been through. */
sv_status sv_model_look_up_term(const sv_model *model, sv_term term, float *vector,
                                sv_origin *origin, sv_error *error);

/* The same for one word that has been normalised already. */
sv_status sv_model_look_up_form(const sv_model *model, sv_word form, float *vector, uint32_t *id,
                                sv_origin *origin, sv_error *error);

/* A query's word as a unit vector. A word that has no vector gives SV_ERROR_NOT_FOUND. */
sv_status sv_model_read_unit(const sv_model *model, sv_word word, float *unit, sv_error *error);

sv_status sv_model_fail_unknown(sv_word word, sv_error *error);

/* derived.c: what is worked out from a model the first time that any thread needs it. */

struct sv_derived *sv_derived_create(void);
void sv_derived_destroy(struct sv_derived *derived);

/* The words' vectors as a matrix: the stored one, or else one that is composed from their bags. */
sv_status sv_model_word_rows(const sv_model *model, uint32_t threads, const sv_rows **rows,
                             sv_error *error);
sv_status sv_model_sketch(const sv_model *model, uint32_t threads, const sv_sketch **sketch,
                          sv_error *error);
sv_status sv_model_fingerprints(const sv_model *model, const sv_fingerprints **set,
                                sv_error *error);
sv_status sv_model_spelling_index(const sv_model *model, const sv_spelling_index **index,
                                  sv_error *error);
sv_status sv_model_sif(const sv_model *model, const sv_sif **sif, sv_error *error);

/*
 * For a model with output vectors that has only its refined word vectors, as a .bin does: an
 * estimate of the mean that refining took from those. For any other, NULL.
 */
sv_status sv_model_lost_mean(const sv_model *model, const float **mean, sv_error *error);
sv_status sv_model_tree(const sv_model *model, const sv_tree **tree, sv_error *error);

/* A classifier's input rows: decoded, if they are quantised and few enough. */
sv_status sv_model_feature_rows(const sv_model *model, const sv_rows **rows, sv_error *error);
sv_status sv_model_label_scorer(const sv_model *model, const sv_label_scorer **scorer,
                                sv_error *error);

/* The pool of line readers that are not in use. Taking from an empty pool gives NULL. */
struct sv_line_reader *sv_model_take_idle_reader(const sv_model *model);
void sv_model_keep_idle_reader(const sv_model *model, struct sv_line_reader *reader);

#endif
