/* Whole runs, through the public interface. */
#include "planted.h"

#include <pthread.h>

static const planting GARDEN = {5, 12, 2500, SHUFFLED};

static sv_corpus *garden(void)
{
    char *text = planted_text(GARDEN);
    sv_corpus *corpus = corpus_of(text, nullptr);
    free(text);
    return corpus;
}

static double score(const sv_corpus *corpus, const sv_options *options)
{
    sv_model *model = train_on_corpus(corpus, options);
    const double result = planted_score(model, GARDEN);
    sv_model_destroy(model);
    return result;
}

TEST(every_mode_learns_the_topics)
{
    static const char *const methods[] = {
        "",           "loss softmax",     "loss hs",          "deterministic true",
        "exact true", "kernels openblas", "kernels reference"};
    sv_corpus *corpus = garden();
    for (size_t i = 0; i < 4 * SV_COUNT_OF(methods); i++)
        NEAR(score(corpus, options_of("dim 12 t 0 epoch 3 thread 2 model %s maxn %d %s",
                                      i & 1 ? "cbow" : "skipgram", i & 2 ? 6 : 0, methods[i / 4])),
             1, 0.04);
    sv_corpus_destroy(corpus);
}

TEST(extreme_shapes_give_finite_vectors)
{
    static const char *const shapes[] = {
        "dim 1",          "dim 4096",        "ws 100 dim 7",
        "ws 1 neg 1",     "neg 1000 dim 3",  "bucket 1",
        "minn 1 maxn 64", "minn 30 maxn 30", "ws 100 exact true lr 0.001"};
    char *text = planted_text((planting){3, 5, 30, ONE_LINE});
    for (size_t i = 0; i < 2 * SV_COUNT_OF(shapes); i++) {
        sv_model *model = train_on(text, options_of("t 0 epoch 2 model %s %s",
                                                    i & 1 ? "cbow" : "skipgram", shapes[i / 2]));
        float *words = matrix_of(model, SV_MATRIX_WORDS);
        NEAR(cosine(words, words, (size_t)sv_model_dim(model) * 10), 1, 1e-9);
        free(words);
        sv_model_destroy(model);
    }
    free(text);
}

TEST(one_thread_and_one_seed_give_the_same_bits)
{
    sv_corpus *corpus = garden();
    sv_model *models[3];
    for (int i = 0; i < 3; i++)
        models[i] = train_on_corpus(corpus, options_of("dim 20 t 0.01 thread 1 seed %d", i / 2));
    assert_true(same_matrix(models[0], models[1], SV_MATRIX_WORDS));
    assert_true(same_matrix(models[0], models[1], SV_MATRIX_OUTPUT));
    assert_false(same_matrix(models[0], models[2], SV_MATRIX_WORDS));
    for (int i = 0; i < 3; i++)
        sv_model_destroy(models[i]);
    sv_corpus_destroy(corpus);
}

typedef struct watcher {
    pthread_t thread;
    sv_progress last;
    double cancel_at;
} watcher;

static int32_t watch(void *user, const sv_progress *progress)
{
    watcher *watcher = user;
    assert_true(pthread_equal(watcher->thread, pthread_self()));
    assert_true(progress->fraction >= watcher->last.fraction && progress->words_per_second > 0);
    watcher->last = *progress;
    return progress->fraction >= watcher->cancel_at;
}

static sv_progress last_progress(const sv_corpus *corpus, const sv_options *options)
{
    sv_trainer *trainer = nullptr;
    watcher watcher = {pthread_self(), .cancel_at = 2};
    OK(sv_trainer_create(corpus, nullptr, options, &trainer, &error));
    OK(sv_trainer_run(trainer, watch, &watcher, &error));
    sv_trainer_destroy(trainer);
    return watcher.last;
}

TEST(progress_gives_the_true_mean_loss)
{
    sv_corpus *corpus = garden();
    /* Output rows start at zero, so with no learning every word is as likely as any other. */
    const sv_progress last = last_progress(corpus, options_of("lr 1e-9 thread 3 t 0 dim 8"));
    NEAR(last.loss, 6 * log(2), 1e-3);
    NEAR(last.fraction, 1, 0);
    NEAR(last.seconds_left, 0, 0);
    NEAR(last_progress(corpus, options_of("lr 1e-9 loss softmax model cbow")).loss, log(60), 1e-3);
    sv_corpus_destroy(corpus);
}

/* Giving every word the same small chance would cost about 1 + log(words). */
TEST(one_vs_all_is_stable_at_the_default_rate)
{
    char *text = planted_text((planting){10, 60, 300, SHUFFLED});
    sv_corpus *corpus = corpus_of(text, nullptr);
    const sv_options *options = options_of("loss ova dim 8 t 0 minCount 1 epoch 2 thread 1");
    assert_true(last_progress(corpus, options).loss < 1 + log(600));
    sv_corpus_destroy(corpus);
    free(text);
}

TEST(a_cancelled_run_goes_on_to_the_same_bits)
{
    sv_corpus *corpus = garden();
    const sv_options *options = options_of("dim 8 t 0.01 thread 1");
    sv_trainer *trainer = nullptr;
    sv_model *resumed = nullptr;
    watcher watcher = {pthread_self(), .cancel_at = 0.3};
    OK(sv_trainer_create(corpus, nullptr, options, &trainer, &error));
    FAILS(SV_ERROR_CANCELLED, "cancelled", sv_trainer_run(trainer, watch, &watcher, &error));
    assert_true(watcher.last.fraction < 0.5);
    OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
    OK(sv_trainer_finish(trainer, &resumed, &error));
    FAILS(SV_ERROR_STATE, "finished", sv_trainer_run(trainer, nullptr, nullptr, &error));

    sv_model *undisturbed = train_on_corpus(corpus, options);
    assert_true(same_matrix(resumed, undisturbed, SV_MATRIX_WORDS));
    sv_model_destroy(resumed);
    sv_model_destroy(undisturbed);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
}

TEST(divergence_is_an_error_and_yields_no_model)
{
    static const char *const runs[] = {"lr 1000", "lr 50 model cbow", "lr 5 exact true",
                                       "lr 100 loss softmax maxn 0"};
    sv_corpus *corpus = garden();
    for (size_t i = 0; i < SV_COUNT_OF(runs); i++) {
        sv_trainer *trainer = nullptr;
        sv_model *model = nullptr;
        OK(sv_trainer_create(corpus, nullptr, options_of("dim 8 t 0 epoch 1 %s", runs[i]), &trainer,
                             &error));
        FAILS(SV_ERROR_DIVERGED, "option lr", sv_trainer_run(trainer, nullptr, nullptr, &error));
        FAILS(SV_ERROR_STATE, "diverged", sv_trainer_finish(trainer, &model, &error));
        sv_trainer_destroy(trainer);
    }
    sv_corpus_destroy(corpus);
}

static sv_status try_trainer(const char *text, const char *settings)
{
    sv_corpus *corpus = corpus_of(text, nullptr);
    sv_trainer *trainer = nullptr;
    const sv_status status =
        sv_trainer_create(corpus, nullptr, options_of("%s", settings), &trainer, &error);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    return status;
}

TEST(hopeless_runs_are_refused)
{
    FAILS(SV_ERROR_DATA, "empty", try_trainer(" \n\n", ""));
    FAILS(SV_ERROR_DATA, "minCount 5: the highest count is 2", try_trainer("a b a", ""));
    FAILS(SV_ERROR_DATA, "at least two words", try_trainer("a a a a a b", ""));
    FAILS(SV_ERROR_DATA, "no word has any context", try_trainer("a\nb\n", "minCount 1"));
    FAILS(SV_ERROR_OPTION, "minn (7) is above", try_trainer("a b", "minn 7"));
    FAILS(SV_ERROR_OPTION, "bucket", try_trainer("a b", "bucket 0"));
    FAILS(SV_ERROR_OPTION, "contradicts", try_trainer("a b", "exact true schedule tiled"));
}

RUN_TESTS(T(every_mode_learns_the_topics), T(extreme_shapes_give_finite_vectors),
          T(one_thread_and_one_seed_give_the_same_bits), T(progress_gives_the_true_mean_loss),
          T(one_vs_all_is_stable_at_the_default_rate), T(a_cancelled_run_goes_on_to_the_same_bits),
          T(divergence_is_an_error_and_yields_no_model), T(hopeless_runs_are_refused))
