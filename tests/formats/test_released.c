/*
 * Files that a release wrote must open in every later one. Those in released/ are never rewritten:
 * a release that writes anything new adds a folder. Each has a .vec of what it answered, unseen
 * words included.
 */
#include "support.h"

enum {
    DIM = 6
};

static const char *path_of(const char *name, const char *extension)
{
    static char path[4096];
    (void)snprintf(path, sizeof path, "%s/formats/released/%s%s", TESTS_FOLDER, name, extension);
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

static sv_model *open_released(const char *name, bool map)
{
    sv_model *model = nullptr;
    OK(sv_model_open(path_of(name, ".sv"), options_of("map %s", map ? "true" : "false"), &model,
                     &error));
    assert_answers_as_it_did(model, name, 1e-4);
    return model;
}

TEST(every_storage_gives_the_same_vectors)
{
    static const char *const names[] = {"1/float", "1/half", "1/int8", "1/pq", "1/checkpoint"};
    for (size_t i = 0; i < 2 * SV_COUNT_OF(names); i++) {
        sv_model *model = open_released(names[i / 2], i % 2);
        assert_int_not_equal(id_of(sv_model_vocab(model), "Hà Nội"), SV_NO_WORD);
        sv_model_destroy(model);
    }
}

TEST(a_classifier_gives_the_same_label)
{
    sv_model *model = open_released("1.1/classifier", true);
    const sv_labelling labelling = {.size = sizeof labelling, .k = 1};
    sv_match best;
    OK(sv_model_classify(model, "king crown", (size_t[]){0, 10}, 1, &labelling, &best, 1, &error));
    assert_int_equal(best.id, id_of(sv_model_labels(model), "__label__king"));
    sv_model_destroy(model);
}

TEST(documents_are_still_found_through_their_index)
{
    constexpr size_t k = 10;
    sv_model *words = open_released("1.1/refined", true);
    sv_model *documents = open_released("1.1/documents", true);
    sv_match found[2][k];
    for (uint32_t approximate = 0; approximate < 2; approximate++) {
        const sv_search search = {
            .size = sizeof search, .k = k, .approximate = approximate, .recall = 0.999F};
        OK(sv_model_search_texts(documents, words, "king crown", (size_t[]){0, 10}, 1, &search,
                                 found[approximate], k, &error));
    }
    assert_memory_equal(found[0], found[1], sizeof found[0]);
    assert_int_equal(found[1][0].id % 3, 1); /* Every third document is about kings. */
    sv_model_destroy(words);
    sv_model_destroy(documents);
}

/* Each was written after 20 epochs of 40. */
static void resume(const char *checkpoint, const char *text, const char *settings)
{
    const sv_options *options =
        options_of("dim %d bucket 64 t 0 epoch 40 thread 1 refine none %s", DIM, settings);
    sv_corpus *corpus = nullptr;
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;
    OK(sv_corpus_create(options, &corpus, &error));
    OK(sv_corpus_add_file(corpus, path_of(text, ".txt"), &error));
    OK(sv_corpus_finish(corpus, nullptr, &error));
    OK(sv_trainer_create(corpus, nullptr, options, &trainer, &error));
    OK(sv_trainer_restore(trainer, path_of(checkpoint, ".sv"), &error));
    assert_int_equal(sv_trainer_epochs_left(trainer), 20);
    OK(sv_trainer_snapshot(trainer, &model, &error));
    assert_answers_as_it_did(model, checkpoint, 1e-4);
    OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
    assert_int_equal(sv_trainer_epochs_left(trainer), 0);
    sv_model_destroy(model);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
}

TEST(checkpoints_still_resume)
{
    resume("1/checkpoint", "1/corpus", "minCount 2 lowercase true phrases 1 spelling strict");
    resume("1.1/checkpoint", "1.1/corpus", "minCount 1 label __label__");
}

RUN_TESTS(T(every_storage_gives_the_same_vectors), T(a_classifier_gives_the_same_label),
          T(documents_are_still_found_through_their_index), T(checkpoints_still_resume))
