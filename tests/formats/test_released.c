/*
 * Files that a release wrote must open in every later one. Those in released/ are never rewritten:
 * a new format version adds a folder. Each has a .vec of what it answered, unseen words included.
 */
#include "support.h"

enum {
    DIM = 6
};

static const char *path_of(const char *name, const char *extension)
{
    static char path[4096];
    (void)snprintf(path, sizeof path, "%s/formats/released/1/%s%s", TESTS_FOLDER, name, extension);
    return path;
}

static void assert_answers_as_it_did(const sv_model *model, const char *name, double tolerance)
{
    sv_model *answers = nullptr;
    OK(sv_model_open(path_of(name, ".vec"), nullptr, &answers, &error));
    float *expected = matrix_of(answers, SV_MATRIX_WORDS);
    assert_int_equal(sv_vocab_size(sv_model_vocab(answers)), 6);
    for (uint32_t id = 0; id < 6; id++) {
        const char *word = nullptr;
        size_t length = 0;
        float vector[DIM];
        OK(sv_vocab_word(sv_model_vocab(answers), id, &word, &length, &error));
        OK(sv_model_word_vector(model, word, length, vector, DIM, nullptr, &error));
        for (size_t d = 0; d < DIM; d++)
            NEAR(vector[d], expected[(size_t)id * DIM + d], tolerance);
    }
    free(expected);
    sv_model_destroy(answers);
}

TEST(every_storage_gives_the_same_vectors)
{
    static const char *const names[] = {"float", "half", "int8", "pq", "checkpoint"};
    for (size_t i = 0; i < 2 * SV_COUNT_OF(names); i++) {
        sv_model *model = nullptr;
        OK(sv_model_open(path_of(names[i / 2], ".sv"),
                         options_of("map %s", i % 2 ? "true" : "false"), &model, &error));
        assert_answers_as_it_did(model, names[i / 2], 1e-4);
        assert_int_not_equal(id_of(sv_model_vocab(model), "Hà Nội"), SV_NO_WORD);
        sv_model_destroy(model);
    }
}

TEST(the_checkpoint_still_resumes)
{
    const sv_options *options = options_of(
        "dim %d bucket 64 t 0 minCount 2 epoch 40 thread 1 lowercase true phrases 1 refine none "
        "spelling strict",
        DIM);
    sv_corpus *corpus = nullptr;
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;
    OK(sv_corpus_create(options, &corpus, &error));
    OK(sv_corpus_add_file(corpus, path_of("corpus", ".txt"), &error));
    OK(sv_corpus_finish(corpus, nullptr, &error));
    OK(sv_trainer_create(corpus, nullptr, options, &trainer, &error));
    OK(sv_trainer_restore(trainer, path_of("checkpoint", ".sv"), &error));
    assert_int_equal(sv_trainer_epochs_left(trainer), 20);
    OK(sv_trainer_snapshot(trainer, &model, &error));
    assert_answers_as_it_did(model, "checkpoint", 1e-4);
    OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
    assert_int_equal(sv_trainer_epochs_left(trainer), 0);
    sv_model_destroy(model);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
}

RUN_TESTS(T(every_storage_gives_the_same_vectors), T(the_checkpoint_still_resumes))
