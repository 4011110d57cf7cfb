#include "planted.h"

#include <sys/stat.h>

static const planting GARDEN = {10, 60, 6000, SHUFFLED};
enum {
    DIM = 21
};

static sv_model *garden(void)
{
    char *text = planted_text(GARDEN);
    sv_model *model =
        train_on(text, options_of("dim %d t 0 epoch 2 minCount 1 bucket 20000 thread 1", DIM));
    free(text);
    return model;
}

/* Through a mapped file, whose size must be the one that was reported. */
static sv_model *shrink(const sv_model *model, const char *settings, sv_shrink_info *info)
{
    sv_model *shrunk = nullptr;
    struct stat file;
    *info = (sv_shrink_info){.size = sizeof *info};
    OK(sv_model_shrink(model, options_of("%s", settings), nullptr, nullptr, &shrunk, info, &error));
    sv_model *mapped = reopen(shrunk, "m.sv", options_of("map true"));
    assert_int_equal(stat("m.sv", &file), 0);
    assert_int_equal(file.st_size, info->bytes);
    sv_model_destroy(shrunk);
    return mapped;
}

TEST(each_storage_is_smaller_and_as_close_as_it_says)
{
    static const struct {
        const char *settings;
        double cosine;
    } steps[] = {
        {"storage float", 0.999999}, {"storage half", 0.999999}, {"", 0.9999}, {"dsub 7", 0.95}};
    sv_model *model = garden();
    float *original = matrix_of(model, SV_MATRIX_WORDS);
    const size_t words = sv_vocab_size(sv_model_vocab(model));
    uint64_t last_size = UINT64_MAX;
    for (size_t i = 0; i < SV_COUNT_OF(steps); i++) {
        sv_shrink_info info;
        sv_model *shrunk = shrink(model, steps[i].settings, &info);
        float *rows = matrix_of(shrunk, SV_MATRIX_WORDS);
        double mean = 0;
        for (size_t id = 0; id < words; id++)
            mean += cosine(rows + id * DIM, original + id * DIM, DIM) / (double)words;
        NEAR(info.mean_cosine, mean, 1e-5);
        assert_true(mean > steps[i].cosine && info.bytes < last_size);
        NEAR(rows[0], original[0], 10 * sqrt(1 - steps[i].cosine));
        last_size = info.bytes;

        float unseen[2][DIM];
        vector_of(model, "bababaning", unseen[0]);
        vector_of(shrunk, "bababaning", unseen[1]);
        assert_true(cosine(unseen[0], unseen[1], DIM) > steps[i].cosine - 0.001);
        free(rows);
        sv_model_destroy(shrunk);
    }
    free(original);
    sv_model_destroy(model);
}

TEST(pruning_and_fewer_dimensions_keep_the_topics)
{
    sv_model *model = garden();
    const double before = planted_score(model, GARDEN);
    sv_shrink_info info;
    sv_model *shrunk = shrink(model, "pca 12 keepWords 100", &info);
    assert_true(sv_model_dim(shrunk) == 12 && sv_vocab_size(sv_model_vocab(shrunk)) == 100);
    assert_true(before > 0.9 && planted_score(shrunk, GARDEN) > before - 0.03 &&
                info.mean_cosine > 0.95);
    sv_model_destroy(shrunk);
    FAILS(SV_ERROR_OPTION, "pca",
          sv_model_shrink(model, options_of("pca 22"), nullptr, nullptr, &shrunk, nullptr, &error));
    sv_model_destroy(model);
}

TEST(a_budget_is_kept_and_used)
{
    sv_model *model = garden();
    for (uint64_t kilobytes = 10; kilobytes <= 160; kilobytes *= 2) {
        char settings[32];
        sv_shrink_info info;
        (void)snprintf(settings, sizeof settings, "size %dkB", (int)kilobytes);
        sv_model_destroy(shrink(model, settings, &info));
        assert_in_range(info.bytes, kilobytes * 600, kilobytes * 1000);
    }
    FAILS(SV_ERROR_OPTION, "even one word",
          sv_model_shrink(model, options_of("size 100"), nullptr, nullptr, &(sv_model *){nullptr},
                          nullptr, &error));
    sv_model_destroy(model);
}

RUN_TESTS(T(each_storage_is_smaller_and_as_close_as_it_says),
          T(pruning_and_fewer_dimensions_keep_the_topics), T(a_budget_is_kept_and_used))
