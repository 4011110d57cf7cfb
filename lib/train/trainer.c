/* Setting up a trainer, and handing over its model. */
#include "base/error.h"
#include "base/number.h"
#include "train/matrices.h"
#include "train/worker.h"

static sv_status adopt_vocab(sv_trainer *trainer, const sv_corpus *corpus, const sv_vocab *given,
                             sv_error *error)
{
    sv_model *model = trainer->model;
    if (given)
        SV_TRY(sv_vocab_copy(given, &model->vocab, error));
    else
        SV_TRY(sv_vocab_create(corpus, &model->options, &model->vocab, error));
    SV_TRY(sv_replay_init(&trainer->replay, corpus, model->vocab, model->options.subsampling, error));
    if (corpus->tokens == corpus->sentences)
        return sv_fail(error, SV_ERROR_DATA,
                       "every line of the corpus is a single word, so no word has any context");
    for (uint32_t id = 0; id < sv_vocab_size(model->vocab); id++)
        if (model->vocab->counts[id] == 0)
            model->vocab->counts[id] = trainer->replay.counts[id];
    return SV_OK;
}

static sv_status hire_workers(sv_trainer *trainer, sv_error *error)
{
    trainer->workers = sv_allocate(trainer->plan.threads, sizeof(sv_worker *));
    if (!trainer->workers)
        return sv_fail_memory(error, "the training threads");
    for (uint32_t i = 0; i < trainer->plan.threads; i++) {
        trainer->workers[i] = sv_worker_create(trainer);
        if (!trainer->workers[i])
            return sv_fail_memory(error, "the training threads");
    }
    return SV_OK;
}

static sv_status set_up(sv_trainer *trainer, const sv_corpus *corpus, const sv_vocab *vocab,
                        sv_options options, sv_error *error)
{
    SV_TRY(sv_plan_settle_options(&options, error));
    SV_TRY(sv_corpus_check_whole(corpus, error));
    SV_TRY(sv_model_create(&options, &trainer->model, error));
    SV_TRY(adopt_vocab(trainer, corpus, vocab, error));

    sv_model *model = trainer->model;
    const sv_replay *replay = &trainer->replay;
    const uint32_t word_count = sv_vocab_size(model->vocab);
    trainer->plan =
        sv_plan_make(&options, &model->kernels, replay->length, word_count, replay->top_share);
    const sv_plan *plan = &trainer->plan;
    SV_TRY(sv_sampler_init(&trainer->sampler, replay->counts, word_count, options.negative_power,
                           error));
    if (plan->subwords)
        SV_TRY(sv_bags_init(&trainer->bags, model, plan->threads, error));
    if (plan->subwords && plan->tiled)
        SV_TRY(sv_cache_init(&trainer->cache, model, replay->uses, error));
    SV_TRY(sv_matrices_start(trainer, error));
    SV_TRY(sv_matrices_load_cache(trainer, error));
    return hire_workers(trainer, error);
}

sv_status sv_trainer_create(const sv_corpus *corpus, const sv_vocab *vocab,
                            const sv_options *options, sv_trainer **trainer, sv_error *error)
{
    SV_REQUIRE(trainer, error);
    *trainer = NULL;
    SV_REQUIRE(corpus, error);
    sv_trainer *made = sv_allocate(1, sizeof *made);
    if (!made)
        return sv_fail_memory(error, "a trainer");
    const sv_status status = set_up(made, corpus, vocab, sv_options_or_defaults(options), error);
    if (status == SV_OK)
        *trainer = made;
    else
        sv_trainer_destroy(made);
    return status;
}

static void release_parts(sv_trainer *trainer)
{
    for (uint32_t i = 0; trainer->workers && i < trainer->plan.threads; i++)
        sv_worker_destroy(trainer->workers[i]);
    free(trainer->workers);
    sv_cache_release(&trainer->cache);
    sv_bags_release(&trainer->bags);
    sv_sampler_release(&trainer->sampler);
    sv_replay_release(&trainer->replay);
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

sv_status sv_trainer_finish(sv_trainer *trainer, sv_model **model, sv_error *error)
{
    SV_REQUIRE(model, error);
    *model = NULL;
    SV_REQUIRE(trainer, error);
    SV_TRY(sv_trainer_check_usable(trainer, error));
    const sv_status status = sv_matrices_finish(trainer, error);
    if (status == SV_OK) {
        *model = trainer->model;
        trainer->model = NULL;
    }
    release_parts(trainer);
    return status;
}
