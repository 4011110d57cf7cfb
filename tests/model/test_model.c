#include "planted.h"

enum {
    DIM = 10
};

static const char TEXT[] = "banana bandana cabana\nthe banana and the cabana\n";

typedef struct bag_sum {
    double sum[DIM];
    int size;
} bag_sum;

static int32_t add_row(void *user, const char *, size_t, uint32_t, const float *vector)
{
    bag_sum *bag = user;
    for (size_t d = 0; d < DIM; d++)
        bag->sum[d] += vector[d];
    bag->size++;
    return 0;
}

static void assert_composed(const sv_model *model, const char *word, int size, bool summed)
{
    bag_sum bag = {};
    float vector[DIM];
    const uint32_t id = id_of(sv_model_vocab(model), word);
    if (id != SV_NO_WORD) {
        OK(sv_model_rows(model, SV_MATRIX_INPUT, id, 1, vector, DIM, &error));
        add_row(&bag, nullptr, 0, 0, vector);
    }
    OK(sv_model_visit_ngrams(model, S(word), add_row, &bag, &error));
    assert_int_equal(bag.size, size);
    vector_of(model, word, vector);
    assert_true(fabsf(vector[0]) > 0);
    for (size_t d = 0; d < DIM; d++)
        NEAR(vector[d], bag.sum[d] / (summed ? 1 : size), 1e-5);
}

TEST(a_vector_is_the_mean_or_sum_of_its_bag)
{
    for (int summed = 0; summed < 2; summed++) {
        sv_model *model =
            train_on(TEXT, options_of("dim %d minCount 1 t 0 epoch 50 spelling strict rule %s", DIM,
                                      summed ? "textbook" : "fasttext"));
        assert_composed(model, "banana", 19, summed);
        assert_composed(model, "bananas", 22, summed);
        sv_model_destroy(model);
    }
}

TEST(without_subwords_an_unseen_word_is_zero)
{
    sv_model *model = train_on(TEXT, options_of("dim %d minCount 1 maxn 0 spelling strict", DIM));
    float vector[DIM] = {1};
    vector_of(model, "bananas", vector);
    assert_memory_equal(vector, (float[DIM]){0}, sizeof vector);
    assert_composed(model, "banana", 1, false);
    sv_model_destroy(model);
}

TEST(rows_out_of_range_are_refused)
{
    sv_model *model = train_on(TEXT, options_of("dim %d minCount 1", DIM));
    float rows[2 * DIM];
    FAILS(SV_ERROR_ARGUMENT, "past the 5 words",
          sv_model_rows(model, SV_MATRIX_OUTPUT, 4, 2, rows, SV_COUNT_OF(rows), &error));
    FAILS(SV_ERROR_ARGUMENT, "needs 30",
          sv_model_rows(model, SV_MATRIX_WORDS, 0, 3, rows, SV_COUNT_OF(rows), &error));
    FAILS(SV_ERROR_ARGUMENT, "no matrix", sv_model_rows(model, 9, 0, 1, rows, DIM, &error));
    sv_model_destroy(model);
}

RUN_TESTS(T(a_vector_is_the_mean_or_sum_of_its_bag), T(without_subwords_an_unseen_word_is_zero),
          T(rows_out_of_range_are_refused))
