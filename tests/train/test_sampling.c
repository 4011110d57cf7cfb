/* Which words reach the trainer, and which are drawn against them. */
#include "support.h"
#include "train/examples/replay.h"
#include "train/loss/sampler.h"

/* The weights are what the counts below come to, in proportion, and `total` is their sum. */
static void assert_draws(double power, const double weights[6], double total)
{
    constexpr int DRAWS = 400000;
    static const uint64_t counts[] = {10000, 16, 0, 625, 1, 81};
    sv_sampler sampler;
    OK(sv_sampler_init(&sampler, counts, SV_COUNT_OF(counts), power, &error));
    sv_random random = {1};
    double drawn[SV_COUNT_OF(counts)] = {};
    for (int i = 0; i < DRAWS; i++)
        drawn[sv_sampler_at(&sampler, sv_random_next(&random))]++;
    for (size_t word = 0; word < SV_COUNT_OF(counts); word++) {
        const double expected = DRAWS * weights[word] / total;
        NEAR(drawn[word], expected, 4 * sqrt(expected));
    }
    sv_sampler_release(&sampler);
}

TEST(negatives_follow_a_power_of_the_counts)
{
    assert_draws(0.75, (double[]){1000, 8, 0, 125, 1, 27}, 1161);
    assert_draws(-0.25, (double[]){3, 15, 0, 6, 30, 10}, 64);
}

TEST(a_power_of_minus_one_is_not_taken_for_auto)
{
    sv_model *model = train_on("a b c a b a", options_of("negPower -1 minCount 1 dim 2 maxn 0"));
    sv_model *opened = reopen(model, "model.sv", nullptr);
    char value[64];
    OK(sv_options_get(sv_model_options(opened), "negPower", value, sizeof value, &error));
    assert_string_equal(value, "-1");
    sv_model_destroy(opened);
    sv_model_destroy(model);
}

/* The caller frees the chunk's words, and the rest goes with them. */
static sv_chunk replay_some(const char *text, double subsampling, const sv_passages *passages)
{
    sv_corpus *corpus = corpus_of(text, nullptr);
    sv_vocab *vocab = nullptr;
    sv_replay replay;
    OK(sv_vocab_create(corpus, options_of("minCount 2"), &vocab, &error));
    OK(sv_replay_init(&replay, corpus, vocab, options_of("t %g", subsampling), &error));
    int32_t *arrays = allocate(3 * replay.length, sizeof *arrays);
    sv_chunk chunk = {(uint32_t *)arrays, arrays + replay.length, arrays + 2 * replay.length};
    const sv_passages whole = {.length = replay.length, .count = 1};
    OK(sv_replay_read(&replay, passages ? *passages : whole, &(sv_random){1}, &chunk, &error));
    sv_replay_release(&replay);
    sv_vocab_destroy(vocab);
    sv_corpus_destroy(corpus);
    return chunk;
}

static sv_chunk replay_all(const char *text, double subsampling)
{
    return replay_some(text, subsampling, nullptr);
}

TEST(rare_words_vanish_and_line_ends_bound_the_window)
{
    const sv_chunk chunk = replay_all("a rare b a\nb\na b", 0);
    assert_int_equal(chunk.count, 6);
    assert_memory_equal(chunk.words, ((uint32_t[]){0, 1, 0, 1, 0, 1}), 6 * sizeof(uint32_t));
    assert_memory_equal(chunk.before, ((int32_t[]){0, 1, 2, 0, 0, 1}), 6 * sizeof(int32_t));
    assert_memory_equal(chunk.after, ((int32_t[]){2, 1, 0, 0, 1, 0}), 6 * sizeof(int32_t));
    free(chunk.words);
}

TEST(subsampling_keeps_the_stated_share)
{
    sv_buffer text = {};
    for (int i = 0; i < 100000; i++)
        append(&text, i % 100 ? "the " : "cat ");
    const sv_chunk chunk = replay_all(text.bytes, 0.01);
    double kept[2] = {};
    for (size_t i = 0; i < chunk.count; i++)
        kept[chunk.words[i]]++;
    NEAR(kept[0], 99000 * (sqrt(0.01 / 0.99) + 0.01 / 0.99), 400);
    NEAR(kept[1], 1000, 0);
    free(chunk.words);
    free(text.bytes);
}

/* Option t alone would keep one of these words in fifty. */
TEST(a_tiny_corpus_is_not_thinned_to_nothing)
{
    const sv_chunk chunk = replay_all("a b c d a b c d", 0.0001);
    assert_int_equal(chunk.count, 8);
    free(chunk.words);
}

TEST(passages_bound_the_window_and_stop_at_the_end_of_the_corpus)
{
    const sv_passages passages = {.first_code = 1, .spacing = 4, .length = 2, .count = 3};
    const sv_chunk chunk = replay_some("a b c d a d c b", 0, &passages);
    assert_int_equal(chunk.count, 4);
    assert_memory_equal(chunk.words, ((uint32_t[]){1, 2, 3, 2}), 4 * sizeof(uint32_t));
    assert_memory_equal(chunk.before, ((int32_t[]){0, 1, 0, 1}), 4 * sizeof(int32_t));
    assert_memory_equal(chunk.after, ((int32_t[]){1, 0, 1, 0}), 4 * sizeof(int32_t));
    free(chunk.words);
}

RUN_TESTS(T(a_power_of_minus_one_is_not_taken_for_auto), T(a_tiny_corpus_is_not_thinned_to_nothing),
          T(passages_bound_the_window_and_stop_at_the_end_of_the_corpus),
          T(negatives_follow_a_power_of_the_counts),
          T(rare_words_vanish_and_line_ends_bound_the_window),
          T(subsampling_keeps_the_stated_share))
