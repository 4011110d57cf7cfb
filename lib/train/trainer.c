/* Setting up a trainer, and handing over its model. */
#include "base/error.h"
#include "base/number.h"
#include "train/matrices.h"
#include "train/merger.h"
#include "train/worker.h"

#include <xxhash.h>

/* Where the words come from: the corpus alone, a given list, or the corpus and a model. */
typedef struct origins {
    const sv_corpus *corpus;
    const sv_vocab *given;
    const sv_model *parent;
} origins;

static sv_status settle_options(sv_options *options, origins origins, sv_error *error)
{
    sv_options corpus_options = origins.corpus->options;
    sv_options_adopt(&corpus_options, &corpus_options, SV_ROLE_TEXT);
    if (origins.parent) {
        SV_TRY(sv_options_inherit(options, &origins.parent->options, error));
        const sv_options *old = &origins.parent->options;
        if (old->max_ngram > 0 && !sv_options_have_subwords(old)) /* as gensim can leave them */
            options->max_ngram = 0;
        options->text = corpus_options.text; /* Old words are found as they stand under either. */
    } else if (options->freeze) {
        return sv_fail(error, SV_ERROR_OPTION, "option freeze needs a model to go on from");
    }
    SV_TRY(sv_options_check_ranges(options, error));
    SV_TRY(sv_options_compare(options, &corpus_options, SV_ROLE_TEXT, "the corpus", error));
    sv_options_adopt(options, &corpus_options, SV_ROLE_TEXT);
    sv_options_adopt(options, options, SV_ROLE_STORED);
    return sv_plan_settle_options(options, origins.corpus, !origins.parent, error);
}

/* Old words that the new text could never spell would be stranded beside their new forms. */
static sv_status check_wording(const sv_corpus *corpus, const sv_vocab *old, sv_error *error)
{
    if (old->phrases && corpus->phrases && !corpus->has_parents_phrases)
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
        return sv_corpus_rank(origins.corpus, &model->options, NULL, &model->vocab, error);
    SV_TRY(check_wording(origins.corpus, origins.parent->vocab, error));
    sv_vocab *fresh = NULL;
    SV_TRY(sv_corpus_rank(origins.corpus, &model->options, origins.parent->vocab, &fresh, error));
    const sv_status status = sv_vocab_merge(origins.parent->vocab, fresh, &model->vocab, error);
    sv_vocab_destroy(fresh);
    SV_TRY(status);
    model->tokens = origins.parent->tokens;
    return sv_parent_init(&trainer->parent, origins.parent, model->vocab, error);
}

static sv_status study_corpus(sv_trainer *trainer, const sv_corpus *corpus, sv_error *error)
{
    sv_model *model = trainer->model;
    SV_TRY(
        sv_replay_init(&trainer->replay, corpus, model->vocab, model->options.subsampling, error));
    if (sv_corpus_total_tokens(corpus) == sv_corpus_total_sentences(corpus))
        return sv_fail(error, SV_ERROR_DATA,
                       "every line of the corpus is a single word, so no word has any context");
    model->tokens += sv_corpus_total_tokens(corpus);
    for (uint32_t id = 0; id < sv_vocab_size(model->vocab); id++)
        if (model->vocab->counts[id] == 0)
            model->vocab->counts[id] = trainer->replay.counts[id];
    return SV_OK;
}

/* The ranks must agree on the options, the words and the number of rounds. */
static sv_status count_steps(sv_trainer *trainer, sv_error *error)
{
    const sv_corpus *corpus = trainer->replay.corpus;
    const sv_vocab *vocab = trainer->model->vocab;
    const uint64_t words = trainer->parent.checksum +
                           XXH3_64bits(vocab->words.text.bytes, vocab->words.text.length) +
                           XXH3_64bits(vocab->counts, vocab->words.count * sizeof *vocab->counts);
    trainer->steps_per_epoch =
        sv_divide_up(trainer->plan.range_count, trainer->plan.ranges_per_step);
    trainer->text_checksum = words + corpus->checksum;
    if (!corpus->is_shared)
        return SV_OK;

    trainer->comm = sv_allocate(1, sizeof *trainer->comm);
    SV_TRY(sv_check_memory(trainer->comm, "messages", error));
    SV_TRY(sv_comm_init(trainer->comm, &corpus->comm.cluster, error));
    SV_TRY(sv_options_agree(&trainer->model->options, trainer->comm, error));
    const uint32_t ranks = trainer->comm->cluster.ranks;
    double sums[] = {(uint32_t)words, (uint32_t)corpus->checksum, (double)trainer->steps_per_epoch,
                     trainer->plan.copies};
    SV_TRY(sv_comm_sum(trainer->comm, sums, SV_COUNT_OF(sums), error));
    if (sums[0] != (double)(uint32_t)words * ranks)
        return sv_fail(error, SV_ERROR_DATA,
                       "the ranks have different vocabularies, or go on from different models");
    trainer->text_checksum = words + (uint64_t)sums[1];
    trainer->steps_per_epoch = sv_divide_up((size_t)sums[2], ranks);
    trainer->all_copies = (uint64_t)sums[3];
    return SV_OK;
}

static sv_status hire_workers(sv_trainer *trainer, sv_error *error)
{
    trainer->workers = sv_allocate(trainer->plan.threads, sizeof(sv_worker *));
    SV_TRY(sv_check_memory(trainer->workers, "the training threads", error));
    for (uint32_t i = 0; i < trainer->plan.threads; i++) {
        trainer->workers[i] =
            sv_worker_create(trainer, &trainer->weights[trainer->plan.copies > 1 ? i : 0]);
        SV_TRY(sv_check_memory(trainer->workers[i], "the training threads", error));
    }
    return SV_OK;
}

static sv_status set_up(sv_trainer *trainer, origins origins, sv_options options, sv_error *error)
{
    SV_TRY(settle_options(&options, origins, error));
    SV_TRY(sv_corpus_check_ready(origins.corpus, error));
    SV_TRY(sv_model_create(&options, &trainer->model, error));
    SV_TRY(choose_words(trainer, origins, error));
    SV_TRY(study_corpus(trainer, origins.corpus, error));

    sv_model *model = trainer->model;
    const sv_replay *replay = &trainer->replay;
    const uint32_t word_count = sv_vocab_size(model->vocab);
    trainer->plan =
        sv_plan_make(&options, &model->kernels, origins.corpus, word_count, replay->top_share);
    const sv_plan *plan = &trainer->plan;
    trainer->all_copies = plan->copies;
    SV_TRY(count_steps(trainer, error));
    SV_TRY(sv_loss_prepare(trainer, error));
    if (plan->subwords)
        SV_TRY(sv_bags_init(&trainer->bags, model, &trainer->parent, plan->threads, error));
    const size_t copies = sv_trainer_is_a_pair(trainer) ? 1 : sv_max(trainer->all_copies, 1);
    if (plan->subwords && plan->tiled)
        SV_TRY(sv_cache_init(&trainer->cache, word_count, replay->uses, copies, error));
    SV_TRY(sv_matrices_start(trainer, error));
    if (origins.parent)
        SV_TRY(sv_parent_hand_down(trainer, error));
    if (origins.parent)
        SV_TRY(sv_model_check_mapping(origins.parent, error));
    SV_TRY(sv_matrices_allocate_weights(trainer, error));
    sv_matrices_load_weights(trainer);
    if (plan->copies > 0)
        SV_TRY(sv_merger_create(trainer, error));
    return hire_workers(trainer, error);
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
    *trainer = NULL;
    return create((origins){corpus, .given = vocab}, options, trainer, error);
}

sv_status sv_trainer_create_from(const sv_corpus *corpus, const sv_model *parent,
                                 const sv_options *options, sv_trainer **trainer, sv_error *error)
{
    SV_REQUIRE(trainer, error);
    *trainer = NULL;
    SV_REQUIRE(parent, error);
    return create((origins){corpus, .parent = parent}, options, trainer, error);
}

static void release_parts(sv_trainer *trainer)
{
    for (uint32_t i = 0; trainer->workers && i < trainer->plan.threads; i++)
        sv_worker_destroy(trainer->workers[i]);
    free(trainer->workers);
    if (trainer->comm)
        sv_comm_release(trainer->comm);
    free(trainer->comm);
    sv_merger_destroy(trainer->merger);
    sv_matrices_release_weights(trainer);
    sv_cache_release(&trainer->cache);
    sv_bags_release(&trainer->bags);
    free(trainer->output_uses);
    sv_sampler_release(&trainer->sampler);
    sv_replay_release(&trainer->replay);
    sv_parent_release(&trainer->parent);
    sv_model_destroy(trainer->model);
    *trainer = (sv_trainer){0};
}

void sv_trainer_destroy(sv_trainer *trainer)
{
    if (trainer)
        release_parts(trainer);
    free(trainer);
}

sv_status sv_trainer_check_usable(const sv_trainer *trainer, sv_error *error)
{
    if (!trainer->model)
        return sv_fail(error, SV_ERROR_STATE, "the trainer has already finished");
    if (trainer->failure != SV_OK)
        return sv_fail(error, SV_ERROR_STATE, "training failed earlier: %s",
                       sv_status_text(trainer->failure));
    return SV_OK;
}

sv_status sv_trainer_fail_diverged(const sv_trainer *trainer, sv_error *error)
{
    char rate[SV_FLOAT_ROOM];
    sv_format_double(rate, trainer->model->options.learning_rate);
    return sv_fail(error, SV_ERROR_DIVERGED, "training diverged: option lr (%s) is too high", rate);
}

static sv_status copy_rows(const sv_rows *rows, sv_rows *copy, sv_error *error)
{
    SV_TRY(sv_rows_allocate(copy, rows->count, rows->dim, error));
    memcpy(copy->owned, rows->bytes, rows->count * rows->stride);
    return SV_OK;
}

static sv_status copy_model(const sv_model *model, sv_model *copy, sv_error *error)
{
    copy->tokens = model->tokens;
    copy->has_own_rows = true;
    SV_TRY(sv_vocab_copy(model->vocab, SIZE_MAX, &copy->vocab, error));
    SV_TRY(copy_rows(&model->input, &copy->input, error));
    SV_TRY(copy_rows(&model->output, &copy->output, error));
    if (!model->buckets.groups)
        return SV_OK;
    sv_buckets *buckets = &copy->buckets;
    *buckets = model->buckets;
    buckets->groups = sv_duplicate(buckets->groups, buckets->group_count, sizeof *buckets->groups);
    buckets->rows = sv_duplicate(buckets->rows, buckets->used_count, sizeof *buckets->rows);
    return sv_check_memory(buckets->groups && buckets->rows, "the n-gram buckets", error);
}

sv_status sv_trainer_snapshot(const sv_trainer *trainer, sv_model **model, sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = NULL;
    SV_REQUIRE(trainer, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    SV_TRY(sv_model_create(&trainer->model->options, model, error));
    SV_TRY(sv_model_keep_if_whole(copy_model(trainer->model, *model, error), model));
    return sv_model_keep_if_whole(sv_matrices_finish(trainer, *model, error), model);
}

sv_status sv_trainer_finish(sv_trainer *trainer, sv_model **model, sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = NULL;
    SV_REQUIRE(trainer, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    const sv_status status = sv_matrices_finish(trainer, trainer->model, error);
    if (status == SV_ERROR_MEMORY) /* Nothing has changed, so the run is not lost. */
        return status;
    if (status == SV_OK) {
        *model = trainer->model;
        trainer->model = NULL;
    }
    release_parts(trainer);
    return status;
}
