/* The options that bear on queries, spelling and sentence, on cases worked by hand. */
#include "planted.h"

static sv_model *open_text(const char *text, const char *settings)
{
    sv_model *model = nullptr;
    OK(sv_model_open_memory(S(text), options_of("%s", settings), &model, &error));
    return model;
}

static void assert_word(const sv_model *model, const char *word, sv_origin origin, double x,
                        double y)
{
    float vector[2];
    sv_origin found = 0;
    OK(sv_model_word_vector(model, S(word), vector, 2, &found, &error));
    assert_int_equal(found, origin);
    NEAR(vector[0], x, 1e-3);
    NEAR(vector[1], y, 1e-3);
}

static const char BARE[] = "cart 2 0\ncast 0 2\nгосударство 3 4\n图书馆 4 3\nox 1 1\nb52s 1 1\n";

TEST(an_imported_model_is_strict_unless_asked)
{
    sv_model *model = open_text(BARE, "");
    assert_word(model, "государтсво", SV_ORIGIN_NOTHING, 0, 0);
    sv_model_destroy(model);

    sv_model *asked = open_text(BARE, "spelling tolerant");
    model = reopen(asked, "asked.sv", nullptr);
    assert_word(model, "государтсво", SV_ORIGIN_COMPOSED, 3, 4);
    assert_word(model, "госсударрство", SV_ORIGIN_COMPOSED, 3, 4);
    assert_word(model, "图馆书", SV_ORIGIN_COMPOSED, 4, 3);
    /* Either could be meant, and by their ranks the first is 2.7 / 1.7 times as frequent. */
    assert_word(model, "cat", SV_ORIGIN_COMPOSED, 2 * 2.7 / hypot(2.7, 1.7),
                2 * 1.7 / hypot(2.7, 1.7));
    static const char *const TOO_FAR[] = {"oy", "corp", "curt", "b52x", "bs"};
    for (size_t i = 0; i < SV_COUNT_OF(TOO_FAR); i++)
        assert_word(model, TOO_FAR[i], SV_ORIGIN_NOTHING, 0, 0);
    sv_model_destroy(model);
    sv_model_destroy(asked);

    OK(sv_model_open("asked.sv", options_of("spelling strict"), &model, &error));
    assert_word(model, "cat", SV_ORIGIN_NOTHING, 0, 0);
    sv_model_destroy(model);
}

/* Swaps two letters in the middle of each word, which spoils most of its n-grams. */
static double share_found(const sv_model *model)
{
    const uint32_t count = sv_vocab_size(sv_model_vocab(model));
    uint32_t found = 0;
    for (uint32_t id = 0; id < count; id++) {
        const char *word = nullptr;
        size_t length = 0;
        char typed[16];
        sv_match best;
        OK(sv_vocab_word(sv_model_vocab(model), id, &word, &length, &error));
        memcpy(typed, word, length);
        typed[3] = word[4];
        typed[4] = word[3];
        OK(sv_model_search_words(model, typed, (size_t[]){0, length}, 1,
                                 &(sv_search){.size = sizeof(sv_search), .k = 1}, &best, 1,
                                 &error));
        found += best.id == id;
    }
    return (double)found / count;
}

TEST(a_trained_model_finds_misspelt_words)
{
    char *text = planted_text((planting){20, 15, 4000, SHUFFLED});
    sv_model *model = train_on(text, options_of("dim 40 t 0 epoch 2 bucket 50000 thread 1"));
    sv_model *served = reopen(model, "served.sv", options_of("queryOnly true"));
    sv_model *strict = reopen(model, "strict.sv", options_of("spelling strict"));
    assert_true(share_found(model) > 0.8 && share_found(strict) < 0.3);
    NEAR(share_found(served), share_found(model), 0);
    sv_model_destroy(strict);
    sv_model_destroy(served);
    sv_model_destroy(model);
    free(text);
}

TEST(words_with_nothing_to_go_on_are_left_out_of_sentences)
{
    char *text = planted_text((planting){5, 10, 500, SHUFFLED});
    sv_model *model = train_on(text, options_of("dim 8 t 0 bucket 500 thread 1"));
    sv_model *as_fasttext = reopen(model, "m.sv", options_of("sentence fasttext"));
    text[strcspn(text, "\n")] = '\0';
    sv_buffer padded = {};
    append(&padded, "%s ξένες λέξεις χωρίς νόημα", text);
    for (int i = 0; i < 2; i++) {
        float vectors[2][8];
        OK(sv_model_sentence_vector(i ? as_fasttext : model, S(text), vectors[0], 8, &error));
        OK(sv_model_sentence_vector(i ? as_fasttext : model, S(padded.bytes), vectors[1], 8,
                                    &error));
        assert_int_equal(vectors[0][0] == vectors[1][0], i == 0);
    }
    free(padded.bytes);
    free(text);
    sv_model_destroy(as_fasttext);
    sv_model_destroy(model);
}

TEST(sif_weighs_by_rarity_and_removes_the_common_direction)
{
    sv_model *model = open_text("the 2 0 0\ncat 0 3 0\nemu 0 0 4\n", "sentence sif");
    const double by_rank[] = {1 / 1.7, 1 / 2.7, 1 / 3.7};
    double weights[3];
    double common[3];
    for (size_t i = 0; i < 3; i++) {
        const double share = by_rank[i] / (by_rank[0] + by_rank[1] + by_rank[2]);
        weights[i] = 3e-4 / (3e-4 + share);
        common[i] = share * weights[i];
    }
    const double mean[] = {2 * weights[0] / 3, 0, weights[2] / 3};
    const double along = (mean[0] * common[0] + mean[2] * common[2]) /
                         (pow(common[0], 2) + pow(common[1], 2) + pow(common[2], 2));
    float vector[3];
    OK(sv_model_sentence_vector(model, S("the emu unknown the"), vector, 3, &error));
    for (size_t d = 0; d < 3; d++)
        NEAR(vector[d], mean[d] - along * common[d], 1e-7);
    sv_model_destroy(model);
}

RUN_TESTS(T(an_imported_model_is_strict_unless_asked), T(a_trained_model_finds_misspelt_words),
          T(words_with_nothing_to_go_on_are_left_out_of_sentences),
          T(sif_weighs_by_rarity_and_removes_the_common_direction))
