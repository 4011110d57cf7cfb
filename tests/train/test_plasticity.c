/* Training on moves a word in proportion to the new evidence for it. */
#include "planted.h"

constexpr size_t DIM = 16;

static const planting OLD = {6, 20, 6000, SHUFFLED};
/* The same words fall into other topics, and a tenth as much is said of them. */
static const planting CONTRARY = {5, 20, 600, SHUFFLED};
static const planting WIDER = {6, 30, 1500, SHUFFLED};

static sv_model *train_parent(const char *settings)
{
    char *text = planted_text(OLD);
    sv_model *model = train_on(text, options_of("dim %zu t 0 thread 1 %s", DIM, settings));
    free(text);
    return model;
}

static sv_model *train_child(const sv_model *parent, planting planting, const char *settings)
{
    char *text = planted_text(planting);
    sv_corpus *corpus = corpus_of(text, nullptr);
    sv_trainer *trainer = nullptr;
    sv_model *child = nullptr;
    OK(sv_trainer_create_from(corpus, parent, options_of("t 0 thread 1 %s", settings), &trainer,
                              &error));
    OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
    OK(sv_trainer_finish(trainer, &child, &error));
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    free(text);
    return child;
}

/* The model's words as a text file of vectors, with every number scaled. */
static sv_model *bare(const sv_model *model, double scale)
{
    float *rows = matrix_of(model, SV_MATRIX_WORDS);
    sv_buffer text = {};
    for (uint32_t id = 0; id < sv_vocab_size(sv_model_vocab(model)); id++) {
        const char *word = nullptr;
        size_t length = 0;
        OK(sv_vocab_word(sv_model_vocab(model), id, &word, &length, &error));
        append(&text, "%.*s", (int)length, word);
        for (size_t d = 0; d < DIM; d++)
            append(&text, " %.9g", scale * rows[id * DIM + d]);
        append(&text, "\n");
    }
    sv_model *opened = model_from(text.bytes);
    free(text.bytes);
    free(rows);
    return opened;
}

static const char *const KINDS[] = {"bucket 20000", "model cbow maxn 0", "maxn 0 refine none"};

TEST(a_little_contrary_text_does_not_undo_much_old_text)
{
    for (size_t i = 0; i < SV_COUNT_OF(KINDS); i++) {
        sv_model *parent = train_parent(KINDS[i]);
        sv_model *held = train_child(parent, CONTRARY, "");
        sv_model *loose = train_child(parent, CONTRARY, "oldWeight 0");
        NEAR(planted_score(held, OLD), 1, 0.03);
        assert_true(planted_score(loose, OLD) < 0.92);
        sv_model_destroy(loose);
        sv_model_destroy(held);
        sv_model_destroy(parent);
    }
}

TEST(a_word_that_the_new_text_lacks_stays_where_it_is_and_can_keep_its_id)
{
    for (size_t i = 0; i < SV_COUNT_OF(KINDS); i++) {
        sv_model *parent = train_parent(KINDS[i]);
        sv_model *child = train_child(parent, CONTRARY, "keepIds true");
        float *before = matrix_of(parent, SV_MATRIX_WORDS);
        float *after = matrix_of(child, SV_MATRIX_WORDS);
        size_t absent = 0;
        for (uint32_t id = 0; id < sv_vocab_size(sv_model_vocab(parent)); id++) {
            const char *word = nullptr;
            size_t length = 0;
            uint32_t new_id = 0;
            uint64_t counts[2];
            OK(sv_vocab_word(sv_model_vocab(parent), id, &word, &length, &error));
            OK(sv_vocab_find(sv_model_vocab(child), word, length, &new_id, &error));
            OK(sv_vocab_count(sv_model_vocab(parent), id, &counts[0], &error));
            OK(sv_vocab_count(sv_model_vocab(child), id, &counts[1], &error));
            assert_int_equal(new_id, id);
            assert_int_equal(before[id * DIM] == after[id * DIM], counts[0] == counts[1]);
            absent += counts[0] == counts[1];
        }
        assert_int_equal(absent, 20);
        free(before);
        free(after);
        sv_model_destroy(child);
        sv_model_destroy(parent);
    }
}

TEST(bare_vectors_of_any_length_learn_new_words_alike)
{
    sv_model *trained = train_parent("bucket 20000");
    for (int subwords = 0; subwords < 2; subwords++) {
        float *rows[2];
        for (int shortened = 0; shortened < 2; shortened++) {
            sv_model *parent = bare(trained, shortened ? 1.0 / 128 : 1);
            sv_model *child = train_child(parent, WIDER, subwords ? "bucket 20000" : "maxn 0");
            NEAR(planted_score(child, WIDER), 1, 0.02);
            rows[shortened] = matrix_of(child, SV_MATRIX_WORDS);
            sv_model_destroy(child);
            sv_model_destroy(parent);
        }
        for (size_t at = 0; at < DIM * WIDER.topics * WIDER.words_per_topic; at++)
            NEAR(128 * rows[1][at], rows[0][at], 1e-4);
        free(rows[0]);
        free(rows[1]);
    }
    sv_model_destroy(trained);
}

TEST(ngrams_are_fitted_to_bare_vectors)
{
    sv_model *parent = model_from("walk 3 1\nwalked 3 0\nsing 0 3\nsings 1 3\n");
    sv_corpus *corpus = corpus_of("walk sing", nullptr);
    sv_trainer *trainer = nullptr;
    sv_model *child = nullptr;
    OK(sv_trainer_create_from(corpus, parent, options_of("spelling strict"), &trainer, &error));
    OK(sv_trainer_finish(trainer, &child, &error));
    float unseen[2];
    vector_of(child, "walking", unseen);
    assert_true(cosine(unseen, (float[]){3, 0.5F}, 2) > 0.9);
    vector_of(child, "singer", unseen);
    assert_true(cosine(unseen, (float[]){0.5F, 3}, 2) > 0.9);
    sv_model_destroy(child);
    sv_trainer_destroy(trainer);
    FAILS(SV_ERROR_OPTION, "option refine would move",
          sv_trainer_create_from(corpus, parent, options_of("freeze true refine full"), &trainer,
                                 &error));
    FAILS(SV_ERROR_OPTION, "keepIds needs a model",
          sv_trainer_create(corpus, nullptr, options_of("keepIds true"), &trainer, &error));
    sv_corpus_destroy(corpus);
    sv_model_destroy(parent);
}

RUN_TESTS(T(a_little_contrary_text_does_not_undo_much_old_text),
          T(a_word_that_the_new_text_lacks_stays_where_it_is_and_can_keep_its_id),
          T(bare_vectors_of_any_length_learn_new_words_alike), T(ngrams_are_fitted_to_bare_vectors))
