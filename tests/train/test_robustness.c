/*
 * The short cuts must cost no quality. Wherever training one pair at a time finds the planted
 * topics, the default schedule must find them as well. bench/sweep.py does this on real text.
 */
#include "planted.h"

static const planting USUAL = {10, 30, 2500, SHUFFLED};

static sv_model *try_on_corpus(const sv_corpus *corpus, const sv_options *options)
{
    sv_trainer *trainer = NULL;
    sv_model *model = NULL;
    OK(sv_trainer_create(corpus, NULL, options, &trainer, &error));
    if (sv_trainer_run(trainer, NULL, NULL, &error) == SV_OK)
        OK(sv_trainer_finish(trainer, &model, &error));
    sv_trainer_destroy(trainer);
    return model;
}

/* With `threads` in each of the four modes, against one thread of the single schedule. */
static void assert_level(planting planting, int threads, const char *settings)
{
    char *text = planted_text(planting);
    sv_corpus *corpus = corpus_of(text, NULL);
    for (int mode = 0; mode < 4; mode++) {
        double scores[2];
        for (int tiled = 0; tiled < 2; tiled++) {
            sv_model *model = try_on_corpus(
                corpus, options_of("dim 16 epoch 3 t 0 model %s maxn %d thread %d schedule %s %s",
                                   mode & 1 ? "cbow" : "skipgram", mode & 2 ? 6 : 0,
                                   tiled ? threads : 1, tiled ? "tiled" : "single", settings));
            scores[tiled] = !model ? 0 : planted_score(model, planting);
            sv_model_destroy(model);
        }
        if (scores[1] < scores[0] - 0.03)
            fail_msg("mode %d, %s: %.3f against %.3f", mode, settings, scores[1], scores[0]);
    }
    sv_corpus_destroy(corpus);
    free(text);
}

TEST(learning_rates)
{
    assert_level(USUAL, 2, "lr 0.01 epoch 12");
    assert_level(USUAL, 2, "lr 0.25");
}

TEST(negatives_and_windows)
{
    assert_level(USUAL, 2, "neg 1");
    assert_level(USUAL, 2, "neg 25 lr 0.25");
    assert_level((planting){10, 30, 1500, ONE_LINE}, 2, "ws 20 lr 0.1");
}

TEST(many_threads)
{
    assert_level((planting){10, 30, 22000, SHUFFLED}, 32, "epoch 1 lr 0.25");
}

TEST(twenty_words)
{
    const planting tiny = {4, 5, 2500, SHUFFLED};
    assert_level(tiny, 2, "");
    assert_level(tiny, 4, "neg 25 lr 0.25");
    assert_level(tiny, 2, "loss softmax lr 0.25");
    assert_level(tiny, 2, "kernels openblas neg 25 lr 0.25");
}

TEST(awkward_texts)
{
    for (arrangement arrangement = SORTED; arrangement <= ONE_LINE; arrangement++)
        assert_level((planting){10, 30, 6000, arrangement}, 4, "epoch 2 lr 0.15");
}

RUN_TESTS(T(learning_rates), T(negatives_and_windows), T(many_threads), T(twenty_words),
          T(awkward_texts))
