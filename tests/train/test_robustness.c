/*
 * The short cuts must cost no quality, on text that is hard enough to show it. The floors lie a
 * little below what is scored today, and each test but the first fails without the guard it names.
 * tests/bench/sweep.py uses real text.
 */
#include "planted.h"
#include "train/trainer.h"

#include <time.h>

static const planting USUAL = {
    .topics = 30, .words_per_topic = 40, .sentences = 5000, .is_noisy = true};
static const planting LARGE = {
    .topics = 100, .words_per_topic = 40, .sentences = 20000, .is_noisy = true};
static const planting TINY = {
    .topics = 4, .words_per_topic = 5, .sentences = 2500, .is_noisy = true};

/* A floor for each mode. A mode with none is not tried. */
typedef struct floors {
    double skipgram_words;
    double cbow_words;
    double skipgram_subwords;
    double cbow_subwords;
} floors;

static void assert_reaches(floors floors, planting planting, const char *settings)
{
    const double by_mode[] = {floors.skipgram_words, floors.cbow_words, floors.skipgram_subwords,
                              floors.cbow_subwords};
    char *text = planted_text(planting);
    sv_corpus *corpus = corpus_of(text, nullptr);
    for (size_t mode = 0; mode < SV_COUNT_OF(by_mode); mode++) {
        if (by_mode[mode] == 0)
            continue;
        sv_model *model = train_on_corpus(
            corpus, options_of("dim 16 epoch 3 t 0 minCount 1 thread 1 model %s maxn %d %s",
                               mode & 1 ? "cbow" : "skipgram", mode & 2 ? 6 : 0, settings));
        const double score = planted_score(model, planting);
        if (score < by_mode[mode])
            fail_msg("mode %zu, %s: %.3f is below %.3f", mode, settings, score, by_mode[mode]);
        sv_model_destroy(model);
    }
    sv_corpus_destroy(corpus);
    free(text);
}

static planting arranged(arrangement arrangement)
{
    planting planting = USUAL;
    planting.arrangement = arrangement;
    return planting;
}

TEST(both_schedules_reach_the_same_floors)
{
    const floors by_default = {0.97, 0.83, 0.97, 0.95};
    const floors at_a_high_rate = {0.955, 0.92, 0.96, 0.945};
    assert_reaches(by_default, USUAL, "schedule single");
    assert_reaches(by_default, USUAL, "schedule tiled");
    assert_reaches(at_a_high_rate, USUAL, "schedule single lr 0.25");
    assert_reaches(at_a_high_rate, USUAL, "schedule tiled lr 0.25");
}

TEST(a_large_step_is_taken_in_passes)
{
    assert_reaches((floors){0.96, 0.92, 0.96, 0.95}, USUAL, "neg 25 lr 0.25");
    assert_reaches((floors){0.92, 0.91, 0.85, 0.78}, arranged(ONE_LINE), "ws 20 lr 0.1");
    assert_reaches((floors){0.98, 0.98, 0.98, 0.98}, TINY, "kernels openblas neg 25 lr 0.25");
}

TEST(the_gain_of_a_row_of_dashes_is_limited)
{
    assert_reaches((floors){.cbow_subwords = 0.87}, arranged(RULED), "loss hs lr 0.25");
}

/* With words drawn at random, the best loss is that of guessing 1 in 21 for every pair. */
TEST(a_few_words_get_no_baseline)
{
    sv_buffer text = {};
    sv_random random = {1};
    for (int i = 1; i <= 40000; i++)
        append(&text, "%s%c", sv_random_below(&random, 2) ? "yes" : "no", i % 40 ? ' ' : '\n');
    sv_corpus *corpus = corpus_of(text.bytes, nullptr);
    sv_trainer *trainer = nullptr;
    OK(sv_trainer_create(corpus, nullptr,
                         options_of("t 0 maxn 0 dim 32 epoch 3 thread 1 neg 20 lr 0.3"), &trainer,
                         &error));
    OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
    NEAR(sv_loss_total_mean(trainer->position.epoch_loss), log(21) + 20 * log(21.0 / 20), 0.05);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    free(text.bytes);
}

TEST(the_root_of_the_tree_is_stepped_in_passes)
{
    assert_reaches((floors){.skipgram_words = 0.9, .skipgram_subwords = 0.9}, USUAL,
                   "loss hs lr 0.25 dim 64");
}

TEST(cbows_steps_are_limited)
{
    assert_reaches((floors){.cbow_words = 0.85, .cbow_subwords = 0.89}, USUAL,
                   "loss hs lr 0.25 dim 64");
}

TEST(the_softmax_takes_few_examples_at_once_at_a_high_rate)
{
    assert_reaches((floors){0.98, 0.98, 0.98, 0.98}, TINY, "loss softmax lr 0.6 dim 64");
}

TEST(the_cache_holds_back_what_other_words_have_done)
{
    assert_reaches((floors){.skipgram_subwords = 0.95}, arranged(RULED), "lr 0.25");
    assert_reaches((floors){.skipgram_subwords = 0.95}, LARGE, "epoch 1 lr 0.25");
}

TEST(hot_rows_hold_back_what_other_threads_have_done)
{
    assert_reaches((floors){0.98, 0.98, 0.98, 0.98}, TINY, "thread 4 neg 25 lr 0.25");
    assert_reaches((floors){0.92, 0.88, 0.94, 0.94}, LARGE, "thread 32 epoch 1 lr 0.25");
}

TEST(sorted_text_is_visited_in_a_scattered_order)
{
    assert_reaches((floors){0.95, 0.93, 0.87, 0.74}, arranged(SORTED), "lr 0.15");
}

TEST(a_short_run_takes_few_threads)
{
    assert_reaches((floors){0.96, 0.94, 0.96, 0.88}, USUAL,
                   "thread 200 lr 0.15 deterministic true");
}

TEST(many_copies_hold_back_what_the_others_have_done)
{
    assert_reaches((floors){.skipgram_words = 0.97}, LARGE, "thread 48 epoch 7 deterministic true");
}

typedef struct race {
    _Atomic uint64_t furthest;
    uint64_t lead; /* of the others, when the first chunk's thread wakes */
} race;

static sv_status sleep_in_the_first_chunk(void *context, uint32_t, uint64_t chunk, sv_loss_total *,
                                          sv_error *)
{
    race *race = context;
    if (chunk > 0) {
        race->furthest = chunk;
        return SV_OK;
    }
    (void)nanosleep(&(struct timespec){.tv_nsec = 100000000}, nullptr);
    race->lead = race->furthest;
    return SV_OK;
}

static sv_stop go_on(void *, const sv_position *)
{
    return SV_CONTINUE;
}

TEST(no_thread_runs_far_ahead_of_one_that_has_lost_its_processor)
{
    char *text = planted_text(LARGE);
    sv_corpus *corpus = corpus_of(text, nullptr);
    sv_trainer *trainer = nullptr;
    OK(sv_trainer_create(corpus, nullptr, options_of("dim 4 maxn 0 thread 2"), &trainer, &error));
    race race = {};
    const sv_sync_job job = {.context = &race, .train = sleep_in_the_first_chunk, .poll = go_on};
    OK(sv_sync_run(trainer->sync, &job, &trainer->position, &error));
    assert_true(race.lead < trainer->plan.steps_per_epoch / 10);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    free(text);
}

RUN_TESTS(T(both_schedules_reach_the_same_floors), T(a_large_step_is_taken_in_passes),
          T(the_gain_of_a_row_of_dashes_is_limited), T(a_few_words_get_no_baseline),
          T(the_root_of_the_tree_is_stepped_in_passes), T(cbows_steps_are_limited),
          T(the_softmax_takes_few_examples_at_once_at_a_high_rate),

          T(the_cache_holds_back_what_other_words_have_done),
          T(hot_rows_hold_back_what_other_threads_have_done),
          T(sorted_text_is_visited_in_a_scattered_order), T(a_short_run_takes_few_threads),
          T(many_copies_hold_back_what_the_others_have_done),
          T(no_thread_runs_far_ahead_of_one_that_has_lost_its_processor))
