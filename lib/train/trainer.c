/*
 * Creating and destroying a trainer. This file settles the options, the vocabulary and the corpus's
 * statistics. parts.c then builds the four parts from them.
 */
#include "train/trainer.h"

#include "base/error.h"
#include "base/number.h"
#include "train/classifier.h"
#include "train/defaults.h"
#include "train/vocabulary.h"
#include "transform/refine.h"

#include <xxhash.h>

/* Where the words come from: the corpus alone, a given list, or the corpus and a model. */
typedef struct origins {
    const sv_corpus *corpus;
    const sv_vocab *given;
    const sv_model *parent;
    const sv_model *plain_parent;
} origins;

static sv_status settle_options(sv_trainer *trainer, const sv_model *parent, sv_error *error)
{
    sv_options *options = &trainer->model->options;
    const bool has_chosen_ngrams = options->given[SV_OPTION_AT_min_ngram] ||
                                   options->given[SV_OPTION_AT_max_ngram] ||
                                   options->given[SV_OPTION_AT_buckets];
    trainer->chose_rate = options->learning_rate == SV_AUTO_REAL;
    trainer->chose_negative_power = options->negative_power == SV_AUTO_REAL;
    SV_TRY(sv_choose_defaults(options, trainer->model->vocab, parent, !has_chosen_ngrams, error));
    sv_options_adopt(options, options, SV_ROLE_STORED);

    /*
     * Option refine says what has been done to a model's vectors. The trainer's own model is saved
     * as a checkpoint without being refined, so the wish to refine is kept in `refines`.
     */
    const bool has_plain = parent && sv_model_keeps_plain_vectors(parent);
    const bool starts_refined = parent && parent->options.refine == SV_REFINE_FULL && !has_plain;
    trainer->refines = options->refine == SV_REFINE_FULL && !starts_refined &&
                       (has_plain || sv_model_can_be_refined(trainer->model));
    options->refine = starts_refined ? SV_REFINE_FULL : SV_REFINE_NONE;
    return SV_OK;
}

static sv_status count_corpus(sv_trainer *trainer, const sv_corpus *corpus, sv_error *error)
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

static sv_status prepare_for_words(sv_trainer *trainer, origins origins, sv_error *error)
{
    sv_parent *parent = &trainer->parent;
    parent->model = origins.plain_parent;
    SV_TRY(
        sv_choose_vocabulary(trainer->model, origins.corpus, origins.given, origins.parent, error));
    SV_TRY(settle_options(trainer, origins.parent, error));
    SV_TRY(count_corpus(trainer, origins.corpus, error));
    if (origins.parent)
        SV_TRY(sv_parent_init(parent, trainer->model, trainer->replay.counts, error));
    if (origins.parent && trainer->refines)
        SV_TRY(sv_parent_keep_refined(parent, origins.parent, error));
    SV_TRY(join_cluster(trainer, error));
    return origins.parent ? sv_parent_pass_on_counts(parent, trainer->model->vocab, error) : SV_OK;
}

/*
 * A classifier only starts from its parent's rows, and is not held near them, so it needs no
 * sv_parent.
 */
static sv_status prepare_for_labels(sv_trainer *trainer, origins origins, sv_error *error)
{
    sv_model *model = trainer->model;
    if (origins.given)
        SV_TRY(sv_choose_vocabulary(trainer->model, origins.corpus, origins.given, origins.parent,
                                    error));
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
    SV_TRY(sv_combine_options(&options, origins.corpus, origins.parent, error));
    SV_TRY(sv_choose_method(&options, error));
    SV_TRY(sv_corpus_check_ready(origins.corpus, error));
    SV_TRY(sv_model_create(&options, &trainer->model, error));
    if (sv_trainer_has_labels(trainer))
        SV_TRY(prepare_for_labels(trainer, origins, error));
    else
        SV_TRY(prepare_for_words(trainer, origins, error));
    SV_TRY(sv_trainer_make_parts(trainer, origins.parent, error));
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
    sv_trainer_release_parts(trainer);
    if (trainer->comm)
        sv_comm_release(trainer->comm);
    free(trainer->comm);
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
