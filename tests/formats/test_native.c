/* .sv files: they hold everything, and damage never becomes a wrong answer. */
#include "planted.h"

#include <unistd.h>

enum {
    DIM = 9
};

static sv_model *train(const char *settings)
{
    char *text = planted_text((planting){3, 12, 200, SHUFFLED});
    sv_model *model =
        train_on(text, options_of("dim %d bucket 3000 thread 1 t 0 %s", DIM, settings));
    free(text);
    return model;
}

static void assert_same_unseen(const sv_model *a, const sv_model *b)
{
    float vectors[2][DIM];
    vector_of(a, "bakeding", vectors[0]);
    vector_of(b, "bakeding", vectors[1]);
    assert_memory_equal(vectors[0], vectors[1], sizeof vectors[0]);
}

TEST(everything_survives_read_or_mapped)
{
    static const char *const kinds[] = {"", "maxn 0", "exact true",
                                        "loss hs model cbow lowercase true"};
    for (size_t i = 0; i < 2 * SV_COUNT_OF(kinds); i++) {
        sv_model *model = train(kinds[i / 2]);
        sv_model *opened = reopen(model, "m.sv", options_of("map %s", i % 2 ? "true" : "false"));
        for (sv_matrix matrix = SV_MATRIX_WORDS; matrix <= SV_MATRIX_OUTPUT; matrix++)
            assert_true(same_matrix(model, opened, matrix));
        assert_same_unseen(model, opened);
        sv_model_destroy(reopen(opened, "again.sv", nullptr));
        sv_buffer first = read_file("m.sv");
        sv_buffer second = read_file("again.sv");
        assert_int_equal(first.length, second.length);
        assert_memory_equal(first.bytes, second.bytes, first.length);
        free(first.bytes);
        free(second.bytes);
        sv_model_destroy(opened);
        sv_model_destroy(model);
    }
}

TEST(a_query_only_file_answers_the_same_but_cannot_predict)
{
    sv_model *model = train("");
    sv_model *opened = reopen(model, "m.sv", options_of("queryOnly true"));
    assert_true(same_matrix(model, opened, SV_MATRIX_WORDS));
    assert_same_unseen(model, opened);
    float rows[2][DIM];
    OK(sv_model_rows(model, SV_MATRIX_INPUT, 3, 1, rows[0], DIM, &error));
    OK(sv_model_rows(opened, SV_MATRIX_INPUT, 3, 1, rows[1], DIM, &error));
    for (size_t d = 0; d < DIM; d++)
        NEAR(rows[1][d], rows[0][d], 1e-4);
    FAILS(SV_ERROR_UNSUPPORTED, "no output",
          sv_model_rows(opened, SV_MATRIX_OUTPUT, 0, 1, rows[0], DIM, &error));
    sv_model_destroy(opened);
    sv_model_destroy(model);
}

TEST(the_first_words_can_be_opened_alone)
{
    static const char *const paths[] = {"m.sv", "m.bin", "m.vec", "m.w2v", "m.glove"};
    sv_model *model = train("");
    float *all = matrix_of(model, SV_MATRIX_WORDS);
    for (size_t i = 0; i < SV_COUNT_OF(paths); i++) {
        sv_model *first = reopen(model, paths[i], options_of("firstWords 5"));
        sv_model *again = reopen(first, "first.sv", nullptr);
        assert_int_equal(sv_vocab_size(sv_model_vocab(again)), 5);
        float *some = matrix_of(again, SV_MATRIX_WORDS);
        for (size_t at = 0; at < (size_t)5 * DIM; at++)
            NEAR(some[at], all[at], 1e-4);
        free(some);
        sv_model_destroy(again);
        sv_model_destroy(first);
    }
    free(all);
    sv_model_destroy(model);
}

/* Each answer must be an error or be right. Returns whether there was an error. */
static bool answers_or_fails(const sv_model *model, const sv_model *original)
{
    bool failed = false;
    for (uint32_t id = 0; id <= sv_vocab_size(sv_model_vocab(original)); id++) {
        const char *word = "bakeding";
        size_t length = strlen(word);
        float vectors[2][DIM];
        sv_origin origins[2];
        (void)sv_vocab_word(sv_model_vocab(original), id, &word, &length, nullptr);
        OK(sv_model_word_vector(original, word, length, vectors[0], DIM, &origins[0], &error));
        const bool answered = sv_model_word_vector(model, word, length, vectors[1], DIM,
                                                   &origins[1], nullptr) == SV_OK;
        if (answered) {
            assert_memory_equal(vectors[0], vectors[1], sizeof vectors[0]);
            assert_int_equal(origins[0], origins[1]);
        }
        failed |= !answered;
    }
    return failed;
}

TEST(damage_to_any_byte_is_an_error_and_never_a_wrong_vector)
{
    sv_model *model = train("");
    OK(sv_model_save(model, "m.sv", nullptr, &error));
    sv_buffer file = read_file("m.sv");
    int failed_late = 0;
    for (size_t at = 0; at < file.length; at += at < 600 || at + 100 > file.length ? 1 : 7) {
        sv_model *opened = nullptr;
        ((uint8_t *)file.bytes)[at] ^= (uint8_t)(1U << at % 8);
        assert_int_not_equal(
            sv_model_open_memory(file.bytes, file.length, nullptr, &opened, nullptr), SV_OK);
        (void)unlink("bad.sv");
        write_file("bad.sv", file.bytes, file.length);
        if (sv_model_open("bad.sv", options_of("map true"), &opened, nullptr) == SV_OK)
            failed_late += answers_or_fails(opened, model);
        sv_model_destroy(opened);
        ((uint8_t *)file.bytes)[at] ^= (uint8_t)(1U << at % 8);
    }
    assert_true(failed_late > 100);
    FAILS(
        SV_ERROR_DATA, "cut off",
        sv_model_open_memory(file.bytes, file.length - 8, nullptr, &(sv_model *){nullptr}, &error));
    file.bytes[8] = 2;
    FAILS(SV_ERROR_DATA, "version 2",
          sv_model_open_memory(file.bytes, file.length, nullptr, &(sv_model *){nullptr}, &error));
    free(file.bytes);
    sv_model_destroy(model);
}

TEST(saving_over_a_mapped_model_does_not_disturb_it)
{
    sv_model *model = train("");
    sv_model *other = train("seed 1 maxn 0");
    sv_model *mapped = reopen(model, "m.sv", options_of("map true"));
    sv_model *whole = reopen(model, "whole.sv", nullptr);
    OK(sv_model_save(other, "m.sv", nullptr, &error));
    assert_int_equal(truncate("whole.sv", 0), 0);
    assert_false(answers_or_fails(mapped, model));
    assert_false(answers_or_fails(whole, model));
    sv_model_destroy(whole);
    sv_model_destroy(mapped);
    sv_model_destroy(other);
    sv_model_destroy(model);
}

RUN_TESTS(T(everything_survives_read_or_mapped),
          T(a_query_only_file_answers_the_same_but_cannot_predict),
          T(the_first_words_can_be_opened_alone),
          T(damage_to_any_byte_is_an_error_and_never_a_wrong_vector),
          T(saving_over_a_mapped_model_does_not_disturb_it))
