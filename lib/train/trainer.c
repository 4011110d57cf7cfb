/* Setting up a trainer: its options, its words, and then its four parts. */
#include "train/trainer.h"

#include "base/error.h"
#include "base/number.h"
#include "base/parallel.h"
#include "train/classifier.h"
#include "train/defaults.h"
#include "train/inherit.h"
#include "train/precision.h"
#include "train/start.h"
#include "transform/refine.h"

#include <math.h>

#include <xxhash.h>

/* Where the words come from: the corpus alone, a given list, or the corpus and a model. */
typedef struct origins {
    const sv_corpus *corpus;
    const sv_vocab *given;
    const sv_model *parent;
    const sv_model *plain_parent;
} origins;

static sv_status combine_options(sv_options *options, origins origins, sv_error *error)
{
    sv_options corpus_options = origins.corpus->options;
    sv_options_adopt(&corpus_options, &corpus_options, SV_ROLE_TEXT);
    if ((options->model == SV_CLASSIFIER) != (corpus_options.model == SV_CLASSIFIER))
        return sv_fail(
            error, SV_ERROR_OPTION,
            "option model must be supervised for both the corpus and the trainer, or for neither");
    if (origins.parent) {
        SV_TRY(sv_options_inherit(options, &origins.parent->options, error));
        const sv_options *old = &origins.parent->options;
        if (options->model != SV_CLASSIFIER && old->max_ngram > 0 &&
            !sv_options_have_subwords(old)) /* as gensim can leave them */
            options->max_ngram = 0;
        options->text = corpus_options.text; /* Old words are found as they stand under either. */
    } else if (options->freeze || options->keep_ids || options->old_weight != 1) {
        return sv_fail(error, SV_ERROR_OPTION, "option %s needs a model to go on from",
                       options->freeze     ? "freeze"
                       : options->keep_ids ? "keepIds"
                                           : "oldWeight");
    }
    SV_TRY(sv_options_check_ranges(options, error));
    SV_TRY(sv_options_compare(options, &corpus_options, SV_ROLE_TEXT, "the corpus", error));
    sv_options_adopt(options, &corpus_options, SV_ROLE_TEXT);
    if (options->model == SV_CLASSIFIER)
        memcpy(options->label_prefix, corpus_options.label_prefix, sizeof options->label_prefix);
    return SV_OK;
}

/* Old words that the new text could never spell would be stranded beside their new forms. */
static sv_status check_wording(const sv_corpus *corpus, const sv_vocab *old, sv_error *error)
{
    bool has_listed = false;
    SV_TRY(sv_vocab_has_listed(old->phrases, &has_listed, error));
    if (old->phrases && (corpus->phrases || has_listed) && !corpus->has_parents_phrases)
        return sv_fail(
            error, SV_ERROR_STATE,
            "the corpus lacks the model's phrases: give its vocabulary to sv_corpus_finish");
    for (uint32_t id = 0; corpus->rules.lowercase && !old->rules.lowercase && id < old->words.count;
         id++) {
        sv_word word;
        SV_TRY(sv_vocab_at(old, id, &word, error));
        if (sv_text_has_capital(word))
            return sv_fail(error, SV_ERROR_OPTION,
                           "option lowercase would strand the model's word %s",
                           sv_quote(word.bytes, word.length).text);
    }
    return SV_OK;
}

static sv_status choose_words(sv_trainer *trainer, origins origins, sv_error *error)
{
    sv_model *model = trainer->model;
    if (origins.given) {
        SV_TRY(sv_vocab_copy(origins.given, SIZE_MAX, &model->vocab, error));
        return sv_vocab_copy_wording(model->vocab, origins.corpus->rules, origins.corpus->phrases,
                                     error);
    }
    if (!origins.parent)
        return sv_corpus_rank(origins.corpus, &model->options, nullptr, &model->vocab, error);
    SV_TRY(check_wording(origins.corpus, origins.parent->vocab, error));
    sv_vocab *fresh = nullptr;
    SV_TRY(sv_corpus_rank(origins.corpus, &model->options, origins.parent->vocab, &fresh, error));
    const sv_status status =
        sv_vocab_merge(origins.parent->vocab, fresh, model->options.keep_ids, &model->vocab, error);
    sv_vocab_destroy(fresh);
    model->tokens = origins.parent->tokens;
    return status;
}

static sv_status settle_options(sv_trainer *trainer, const sv_model *parent, sv_error *error)
{
    sv_options *options = &trainer->model->options;
    const bool has_chosen_ngrams = options->given[SV_INDEX_OF_min_ngram] ||
                                   options->given[SV_INDEX_OF_max_ngram] ||
                                   options->given[SV_INDEX_OF_buckets];
    trainer->chose_rate = options->learning_rate == SV_AUTO_REAL;
    trainer->chose_negative_power = options->negative_power == SV_AUTO_REAL;
    SV_TRY(sv_choose_defaults(options, trainer->model->vocab, parent, !has_chosen_ngrams, error));
    sv_options_adopt(options, options, SV_ROLE_STORED);

    /* A model records what has been done to its vectors, and a checkpoint is not refined. */
    const bool has_plain = parent && sv_model_keeps_plain_vectors(parent);
    const bool starts_refined = parent && parent->options.refine == SV_REFINE_FULL && !has_plain;
    trainer->refines = options->refine == SV_REFINE_FULL && !starts_refined &&
                       (has_plain || sv_model_can_be_refined(trainer->model));
    options->refine = starts_refined ? SV_REFINE_FULL : SV_REFINE_NONE;
    return SV_OK;
}

static sv_status study_corpus(sv_trainer *trainer, const sv_corpus *corpus, sv_error *error)
{
    sv_model *model = trainer->model;
    SV_TRY(sv_replay_init(&trainer->replay, corpus, model->vocab, &model->options, error));
    if (sv_corpus_total_tokens(corpus) == sv_corpus_total_sentences(corpus))
        return sv_fail(error, SV_ERROR_DATA,
                       "every line of the corpus is a single word, so no word has any context");
    model->tokens += sv_corpus_total_tokens(corpus);
    for (uint32_t id = 0; id < sv_vocab_size(model->vocab); id++)
        if (model->vocab->counts[id] == 0)
            model->vocab->counts[id] = trainer->replay.counts[id];
    return sv_example_shape_find(&model->options, sv_trainer_source(trainer), &trainer->examples,
                                 error);
}

/* The ranks must agree on the options and on the words. */
static sv_status join_cluster(sv_trainer *trainer, sv_error *error)
{
    const sv_corpus *corpus = trainer->replay.corpus;
    const sv_vocab *vocab = trainer->model->vocab;
    const uint64_t words = trainer->parent.checksum +
                           XXH3_64bits(vocab->words.text.bytes, vocab->words.text.length) +
                           XXH3_64bits(vocab->counts, vocab->words.count * sizeof *vocab->counts);
    trainer->text_checksum = words + corpus->checksum;
    if (!corpus->is_shared)
        return SV_OK;

    trainer->comm = sv_allocate(1, sizeof *trainer->comm);
    SV_TRY(sv_check_memory(trainer->comm, "messages", error));
    SV_TRY(sv_comm_init(trainer->comm, &corpus->comm.cluster, error));
    SV_TRY(sv_options_agree(&trainer->model->options, trainer->comm, error));
    double sums[] = {(uint32_t)words, (uint32_t)corpus->checksum};
    SV_TRY(sv_comm_sum(trainer->comm, sums, SV_COUNT_OF(sums), error));
    if (sums[0] != (double)(uint32_t)words * trainer->comm->cluster.ranks)
        return sv_fail(error, SV_ERROR_DATA,
                       "the ranks have different vocabularies, or go on from different models");
    trainer->text_checksum = words + (uint64_t)sums[1];
    return SV_OK;
}

/* ---- The parts ---- */

static sv_status make_loss(sv_trainer *trainer, sv_row_shape shape, sv_error *error)
{
    const bool has_labels = sv_trainer_has_labels(trainer);
    const sv_loss_setup setup = {
        .model = trainer->model,
        .shape = shape,
        .word_counts = has_labels ? trainer->labelled.label_counts : trainer->replay.counts,
        .word_uses = has_labels ? trainer->labelled.label_uses : trainer->replay.uses,
        .top_share = has_labels ? trainer->labelled.top_share : trainer->replay.top_share,
        .predictions = trainer->examples.predictions,
    };
    SV_TRY(sv_loss_init(&trainer->loss, &setup, error));
    if (!trainer->examples.averages_inputs)
        trainer->examples.lightest_target =
            (float)(trainer->loss.thinning *
                    fmin(trainer->examples.predictions, SV_MOST_THINNED_PREDICTIONS));
    return SV_OK;
}

static sv_status make_plan(sv_trainer *trainer, sv_error *error)
{
    const sv_options *options = &trainer->model->options;
    const size_t rows = trainer->loss.rows_per_word + 2 * trainer->examples.reach;
    return sv_plan_make(&trainer->plan, options, trainer->replay.corpus,
                        (double)(rows * trainer->loss.shape.width), trainer->comm, error);
}

static void take_output_table(sv_trainer *trainer)
{
    trainer->tables[SV_OUTPUT_ROWS] = trainer->loss.table;
    trainer->tables[SV_OUTPUT_ROWS].kind = SV_OUTPUTS;
    trainer->tables[SV_OUTPUT_ROWS].rows = trainer->model->output.owned;
}

static sv_status fill_some(void *context, size_t first, size_t end, uint32_t, sv_error *)
{
    const sv_trainer *trainer = context;
    sv_row_map maps[SV_PARAMETERS_COUNT];
    sv_trainer_direct_maps(trainer, maps);
    sv_input_fill_cache(&trainer->input, maps, first, end);
    return SV_OK;
}

sv_status sv_trainer_fill_cache(sv_trainer *trainer, sv_error *error)
{
    return sv_parallel_for(trainer->plan.threads, trainer->input.cache.count,
                           sv_rows_per_task(trainer->input.shape), fill_some, trainer, error);
}

static sv_status make_input(sv_trainer *trainer, sv_error *error)
{
    const bool has_labels = sv_trainer_has_labels(trainer);
    const sv_input_setup setup = {.model = trainer->model,
                                  .shape = trainer->loss.shape,
                                  .parent = &trainer->parent,
                                  .input_count = has_labels ? trainer->labelled.row_count
                                                            : sv_vocab_size(trainer->model->vocab),
                                  .word_uses = has_labels ? trainer->labelled.row_uses
                                                          : trainer->replay.uses,
                                  .threads = trainer->plan.threads,
                                  .copies = trainer->plan.all_copies};
    sv_parameters *rows = &trainer->tables[SV_INPUT_ROWS];
    SV_TRY(sv_input_init(&trainer->input, &setup, trainer->tables, error));
    /* A parent's rows are taken as floats, and may turn out to fit in fixed point. */
    const bool has_parent = trainer->parent.model != nullptr;
    const sv_row_shape first_shape = sv_first_shape(trainer);
    if (!has_parent)
        sv_precision_declare(trainer, first_shape);
    SV_TRY(
        sv_start_rows(trainer->model, rows->count, &trainer->input, trainer->plan.threads, error));
    if (has_parent)
        SV_TRY(sv_inherit_rows(trainer->model, &trainer->input, &trainer->parent,
                               trainer->plan.threads, error));
    if (has_parent && trainer->input.has_bags)
        SV_TRY(sv_bags_stiffen(&trainer->input.bags, &trainer->parent,
                               sv_vocab_size(trainer->model->vocab), error));
    rows->rows = trainer->model->input.owned;
    take_output_table(trainer);
    SV_TRY(sv_trainer_fill_cache(trainer, error));
    if (has_parent && sv_shape_is_fixed(first_shape))
        sv_precision_narrow_if_exact(trainer, first_shape.units);
    return SV_OK;
}

static sv_status make_workers(sv_trainer *trainer, sv_error *error)
{
    const sv_sync_setup setup = {
        .plan = trainer->plan,
        .shape = trainer->input.shape,
        .tables = trainer->tables,
        .predictions = trainer->examples.predictions,
        .tokens = sv_corpus_total_tokens(trainer->replay.corpus),
        .comm = trainer->comm,
    };
    SV_TRY(sv_sync_create(&setup, &trainer->sync, error));
    trainer->workers = sv_allocate(trainer->plan.threads, sizeof(sv_worker *));
    SV_TRY(sv_check_memory(trainer->workers, "the training threads", error));
    for (uint32_t i = 0; i < trainer->plan.threads; i++) {
        trainer->workers[i] =
            sv_worker_create(sv_trainer_layers(trainer), sv_sync_maps(trainer->sync, i),
                             sv_sync_peaks(trainer->sync, i), trainer->plan.chunk_length);
        SV_TRY(sv_check_memory(trainer->workers[i], "the training threads", error));
    }
    return SV_OK;
}

static void release_workers(sv_trainer *trainer)
{
    for (uint32_t i = 0; trainer->workers && i < trainer->plan.threads; i++)
        sv_worker_destroy(trainer->workers[i]);
    free(trainer->workers);
    sv_sync_destroy(trainer->sync);
    trainer->workers = nullptr;
    trainer->sync = nullptr;
}

sv_status sv_trainer_restart(sv_trainer *trainer, sv_error *error)
{
    release_workers(trainer);
    sv_loss_release(&trainer->loss);
    trainer->plan.rate = (float)trainer->model->options.learning_rate;
    SV_TRY(make_loss(trainer, trainer->input.shape, error));
    take_output_table(trainer);
    return make_workers(trainer, error);
}

static sv_status study_for_words(sv_trainer *trainer, origins origins, sv_error *error)
{
    sv_parent *parent = &trainer->parent;
    parent->model = origins.plain_parent;
    SV_TRY(choose_words(trainer, origins, error));
    SV_TRY(settle_options(trainer, origins.parent, error));
    SV_TRY(study_corpus(trainer, origins.corpus, error));
    if (origins.parent)
        SV_TRY(sv_parent_init(parent, trainer->model, trainer->replay.counts, error));
    if (origins.parent && trainer->refines)
        SV_TRY(sv_parent_keep_refined(parent, origins.parent, error));
    SV_TRY(join_cluster(trainer, error));
    return origins.parent ? sv_parent_pass_on_counts(parent, trainer->model->vocab, error) : SV_OK;
}

/* A classifier's rows move freely from where its parent had them, so it has no sv_parent. */
static sv_status study_for_labels(sv_trainer *trainer, origins origins, sv_error *error)
{
    sv_model *model = trainer->model;
    if (origins.given)
        SV_TRY(choose_words(trainer, origins, error));
    SV_TRY(sv_classifier_choose_words(model, origins.corpus, origins.parent, error));
    SV_TRY(settle_options(trainer, nullptr, error));
    trainer->replay =
        (sv_replay){.corpus = origins.corpus, .length = sv_corpus_length(origins.corpus)};
    model->tokens = origins.corpus->tokens;
    SV_TRY(
        sv_classifier_list_lines(&trainer->labelled, model, origins.corpus, origins.parent, error));
    SV_TRY(sv_example_shape_find(&model->options, sv_trainer_source(trainer), &trainer->examples,
                                 error));
    return join_cluster(trainer, error);
}

static sv_status set_up(sv_trainer *trainer, origins origins, sv_options options, sv_error *error)
{
    trainer->parent.scale = 1;
    SV_TRY(combine_options(&options, origins, error));
    SV_TRY(sv_choose_method(&options, error));
    SV_TRY(sv_corpus_check_ready(origins.corpus, error));
    SV_TRY(sv_model_create(&options, &trainer->model, error));
    const bool has_labels = sv_trainer_has_labels(trainer);
    SV_TRY((has_labels ? study_for_labels : study_for_words)(trainer, origins, error));

    SV_TRY(make_loss(trainer, sv_float_shape(trainer), error));
    SV_TRY(sv_precision_choose(trainer, error));
    SV_TRY(make_plan(trainer, error));
    SV_TRY(make_input(trainer, error));
    if (has_labels && origins.parent)
        SV_TRY(sv_classifier_inherit_rows(trainer->model, origins.parent, error));
    SV_TRY(make_workers(trainer, error));
    return origins.parent ? sv_trainer_sample_loss(trainer, &trainer->parents_loss, error) : SV_OK;
}

static sv_status create(origins origins, const sv_options *options, sv_trainer **trainer,
                        sv_error *error)
{
    SV_REQUIRE(origins.corpus, error);
    sv_trainer *made = sv_allocate(1, sizeof *made);
    SV_TRY(sv_check_memory(made, "a trainer", error));
    const sv_status status = set_up(made, origins, sv_options_or_defaults(options), error);
    if (status == SV_OK)
        *trainer = made;
    else
        sv_trainer_destroy(made);
    return status;
}

sv_status sv_trainer_create(const sv_corpus *corpus, const sv_vocab *vocab,
                            const sv_options *options, sv_trainer **trainer, sv_error *error)
{
    SV_REQUIRE(trainer, error);
    *trainer = nullptr;
    return create((origins){.corpus = corpus, .given = vocab}, options, trainer, error);
}

sv_status sv_trainer_create_from(const sv_corpus *corpus, const sv_model *parent,
                                 const sv_options *options, sv_trainer **trainer, sv_error *error)
{
    SV_REQUIRE(trainer, error);
    *trainer = nullptr;
    SV_REQUIRE(parent, error);
    SV_TRY(sv_model_check_magnitudes(parent, error));
    const sv_model plain = sv_model_plain_view(parent);
    return create((origins){.corpus = corpus, .parent = parent, .plain_parent = &plain}, options,
                  trainer, error);
}

void sv_trainer_release(sv_trainer *trainer)
{
    release_workers(trainer);
    if (trainer->comm)
        sv_comm_release(trainer->comm);
    free(trainer->comm);
    sv_loss_release(&trainer->loss);
    sv_input_release(&trainer->input);
    sv_replay_release(&trainer->replay);
    sv_labelled_release(&trainer->labelled);
    sv_parent_release(&trainer->parent);
    sv_model_destroy(trainer->model);
    *trainer = (sv_trainer){};
}

void sv_trainer_destroy(sv_trainer *trainer)
{
    if (trainer)
        sv_trainer_release(trainer);
    free(trainer);
}

sv_status sv_trainer_check_usable(const sv_trainer *trainer, sv_error *error)
{
    if (!trainer->model)
        return sv_fail(error, SV_ERROR_STATE, "the trainer has already finished");
    if (trainer->position.failure != SV_OK)
        return sv_fail(error, SV_ERROR_STATE, "training failed earlier: %s",
                       sv_status_text(trainer->position.failure));
    return SV_OK;
}

sv_status sv_trainer_fail_diverged(const sv_trainer *trainer, sv_error *error)
{
    char rate[SV_FLOAT_ROOM];
    sv_format_double(rate, trainer->model->options.learning_rate);
    return sv_fail(error, SV_ERROR_DIVERGED, "training diverged: option lr (%s) is too high", rate);
}
