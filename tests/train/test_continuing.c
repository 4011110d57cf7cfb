/* Training on from a model, epoch by epoch, and from checkpoints. */
#include "planted.h"

enum {
    DIM = 12
};

static const planting OLD = {5, 12, 1500, SHUFFLED};
static const planting NEW = {5, 20, 2500, SHUFFLED}; /* the same words and topics, and more words */

static sv_corpus *corpus_for(planting planting)
{
    char *text = planted_text(planting);
    sv_corpus *corpus = corpus_of(text, nullptr);
    free(text);
    return corpus;
}

static bool keeps_old_vectors(const sv_model *child, const sv_model *parent)
{
    bool same = true;
    for (uint32_t id = 0; id < sv_vocab_size(sv_model_vocab(parent)); id++) {
        const char *word = nullptr;
        size_t length = 0;
        float vectors[2][DIM];
        OK(sv_vocab_word(sv_model_vocab(parent), id, &word, &length, &error));
        OK(sv_model_word_vector(parent, word, length, vectors[0], DIM, nullptr, &error));
        OK(sv_model_word_vector(child, word, length, vectors[1], DIM, nullptr, &error));
        for (size_t d = 0; d < DIM; d++)
            same &= vectors[0][d] == vectors[1][d];
    }
    return same;
}

/* A .bin holds only the rows, so this shows that the bags agree with the stored vectors. */
static void assert_bags_agree(const sv_model *model)
{
    sv_model *recomposed = reopen(model, "bags.bin", nullptr);
    float *stored = matrix_of(model, SV_MATRIX_WORDS);
    float *composed = matrix_of(recomposed, SV_MATRIX_WORDS);
    for (size_t at = 0; at < (size_t)sv_vocab_size(sv_model_vocab(model)) * DIM; at++)
        NEAR(composed[at], stored[at], 1e-5);
    free(stored);
    free(composed);
    sv_model_destroy(recomposed);
}

static void continue_from(const sv_model *parent, const sv_corpus *corpus, const char *settings)
{
    for (int frozen = 0; frozen < 2; frozen++) {
        sv_trainer *trainer = nullptr;
        sv_model *start = nullptr;
        sv_model *end = nullptr;
        OK(sv_trainer_create_from(
            corpus, parent,
            options_of("t 0 epoch 3 thread 2 freeze %s %s", frozen ? "true" : "false", settings),
            &trainer, &error));
        OK(sv_trainer_snapshot(trainer, &start, &error));
        OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
        OK(sv_trainer_finish(trainer, &end, &error));
        assert_true(keeps_old_vectors(start, parent));
        assert_int_equal(keeps_old_vectors(end, parent), frozen);
        assert_bags_agree(start);
        assert_bags_agree(end);
        assert_int_equal(sv_vocab_size(sv_model_vocab(end)), 100);
        assert_true(planted_score(start, NEW) < 0.85);
        NEAR(planted_score(end, NEW), 1, 0.05);
        sv_model_destroy(start);
        sv_model_destroy(end);
        sv_trainer_destroy(trainer);
    }
}

TEST(any_model_can_be_trained_on)
{
    static const char *const kinds[] = {"bucket 5000", "maxn 0 model cbow", "bucket 5000 loss hs"};
    sv_corpus *old = corpus_for(OLD);
    sv_corpus *new = corpus_for(NEW);
    for (size_t i = 0; i < SV_COUNT_OF(kinds); i++) {
        sv_model *parents[5] = {
            train_on_corpus(old, options_of("dim %d t 0 thread 1 %s", DIM, kinds[i]))};
        parents[1] = reopen(parents[0], "m.bin", options_of("map true"));
        parents[2] = reopen(parents[0], "m.sv", options_of("queryOnly true"));
        parents[3] = reopen(parents[0], "m.vec", nullptr);
        OK(sv_model_shrink(parents[0], nullptr, nullptr, nullptr, &parents[4], nullptr, &error));
        for (size_t j = 0; j < (i == 0 ? 5 : 2); j++)
            continue_from(parents[j], new, j == 3 ? "bucket 5000" : "");
        if (i == 1)
            continue_from(parents[3], new, "maxn 0 schedule single");
        for (size_t j = 0; j < 5; j++)
            sv_model_destroy(parents[j]);
    }
    sv_corpus_destroy(old);
    sv_corpus_destroy(new);
}

TEST(counts_merge_and_new_words_start_from_their_ngrams)
{
    sv_model *parent = train_on("walk walk talk talking",
                                options_of("dim %d minCount 1 t 0 epoch 50 spelling strict", DIM));
    sv_corpus *corpus = corpus_of("walking walking talk rare", nullptr);
    sv_trainer *trainer = nullptr;
    sv_model *child = nullptr;
    FAILS(SV_ERROR_OPTION, "option dim is 5, but",
          sv_trainer_create_from(corpus, parent, options_of("dim 5"), &trainer, &error));
    FAILS(SV_ERROR_OPTION, "freeze",
          sv_trainer_create(corpus, nullptr, options_of("freeze true"), &trainer, &error));
    OK(sv_trainer_create_from(corpus, parent, options_of("minCount 2"), &trainer, &error));
    OK(sv_trainer_finish(trainer, &child, &error));
    const sv_vocab *vocab = sv_model_vocab(child);
    assert_true(count_of(vocab, "talk") == 2 && count_of(vocab, "walking") == 2 &&
                count_of(vocab, "rare") == 0);
    float vectors[2][DIM];
    vector_of(parent, "walking", vectors[0]);
    vector_of(child, "walking", vectors[1]);
    for (size_t d = 0; d < DIM; d++)
        NEAR(vectors[1][d], vectors[0][d], 1e-3);
    assert_true(fabsf(vectors[0][0]) > 1e-5);
    sv_model_destroy(child);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
    sv_model_destroy(parent);
}

/* The parent predicts this text far worse than no model would, and a low rate hardly mends that. */
TEST(text_that_is_foreign_to_the_parent_is_not_divergence)
{
    sv_buffer text = {};
    for (int i = 0; i < 4000; i++)
        append(&text, "w%d w%d w%d w%d\n", i % 50, i % 50 + 50, i % 50 + 100, i % 50 + 150);
    sv_model *parent = train_on(text.bytes, options_of("dim %d maxn 0 t 0 thread 1", DIM));
    text.length = 0;
    for (int i = 0; i < 200; i++)
        append(&text, "w%d ", i);
    sv_corpus *corpus = corpus_of(text.bytes, nullptr);
    for (int wild = 0; wild < 2; wild++) {
        sv_trainer *trainer = nullptr;
        OK(sv_trainer_create_from(
            corpus, parent, options_of("neg 1 lr %s", wild ? "1000" : "0.001"), &trainer, &error));
        assert_int_equal(sv_trainer_run(trainer, nullptr, nullptr, &error),
                         wild ? SV_ERROR_DIVERGED : SV_OK);
        sv_trainer_destroy(trainer);
    }
    sv_corpus_destroy(corpus);
    sv_model_destroy(parent);
    free(text.bytes);
}

static sv_trainer *trainer_for(const sv_corpus *corpus, const char *settings)
{
    sv_trainer *trainer = nullptr;
    OK(sv_trainer_create(corpus, nullptr,
                         options_of("dim %d t 0.01 epoch 3 thread 1 %s", DIM, settings), &trainer,
                         &error));
    return trainer;
}

static sv_model *run_out(sv_trainer *trainer)
{
    sv_model *model = nullptr;
    OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
    OK(sv_trainer_finish(trainer, &model, &error));
    sv_trainer_destroy(trainer);
    return model;
}

static void assert_refines_to(const char *checkpoint, const sv_model *snapshot)
{
    sv_model *plain = nullptr;
    sv_model *opened = nullptr;
    OK(sv_model_open(checkpoint, nullptr, &plain, &error));
    OK(sv_model_refine(plain, nullptr, &opened, &error));
    sv_model_destroy(plain);
    float *expected = matrix_of(opened, SV_MATRIX_WORDS);
    float *actual = matrix_of(snapshot, SV_MATRIX_WORDS);
    for (size_t at = 0; at < (size_t)sv_vocab_size(sv_model_vocab(opened)) * DIM; at++)
        NEAR(actual[at], expected[at], 1e-4);
    free(expected);
    free(actual);
    sv_model_destroy(opened);
}

TEST(checkpoints_and_snapshots_leave_the_bits_as_they_would_be)
{
    static const char *const kinds[] = {"", "model cbow maxn 0", "loss hs",
                                        "deterministic true thread 3"};
    sv_corpus *corpus = corpus_for(NEW);
    for (size_t i = 0; i < SV_COUNT_OF(kinds); i++) {
        sv_trainer *trainer = trainer_for(corpus, kinds[i]);
        sv_model *models[4];
        OK(sv_trainer_run_epoch(trainer, nullptr, nullptr, &error));
        assert_int_equal(sv_trainer_epochs_left(trainer), 2);
        OK(sv_trainer_save(trainer, "checkpoint", &error));
        OK(sv_trainer_snapshot(trainer, &models[0], &error));
        assert_refines_to("checkpoint", models[0]);
        models[1] = run_out(trainer);
        models[2] = run_out(trainer_for(corpus, kinds[i]));
        trainer = trainer_for(corpus, kinds[i]);
        OK(sv_trainer_restore(trainer, "checkpoint", &error));
        assert_int_equal(sv_trainer_epochs_left(trainer), 2);
        models[3] = run_out(trainer);
        for (size_t j = 0; j < 3; j++) {
            assert_int_equal(same_matrix(models[j], models[3], SV_MATRIX_WORDS), j > 0);
            sv_model_destroy(models[j]);
        }
        sv_model_destroy(models[3]);
    }
    sv_corpus_destroy(corpus);
}

static sv_status try_restore(const char *text, const char *settings, const char *path)
{
    sv_corpus *corpus = corpus_of(text, nullptr);
    sv_trainer *trainer = trainer_for(corpus, settings);
    const sv_status status = path ? sv_trainer_restore(trainer, path, &error)
                                  : sv_trainer_save(trainer, "checkpoint", &error);
    sv_model *model = run_out(trainer);
    const sv_status saved = sv_model_save(model, "model.sv", nullptr, nullptr);
    assert_int_equal(saved, SV_OK);
    sv_model_destroy(model);
    sv_corpus_destroy(corpus);
    return status;
}

TEST(another_runs_checkpoint_is_refused)
{
    OK(try_restore("a b c a", "minCount 1", nullptr));
    OK(try_restore("a b c a", "minCount 1 thread 2", "checkpoint"));
    FAILS(SV_ERROR_DATA, "another corpus", try_restore("a b a c", "minCount 1", "checkpoint"));
    FAILS(SV_ERROR_DATA, "another corpus", try_restore("a b d a", "minCount 1", "checkpoint"));
    FAILS(SV_ERROR_OPTION, "option ws is 3, but the checkpoint has 5",
          try_restore("a b c a", "minCount 1 ws 3", "checkpoint"));
    FAILS(SV_ERROR_DATA, "not a checkpoint", try_restore("a b c a", "minCount 1", "model.sv"));
}

/* The rows of short vectors are scaled while they train, and those of centred ones are shifted. */
TEST(a_run_from_bare_vectors_resumes_bit_for_bit)
{
    sv_corpus *corpus = corpus_for(NEW);
    sv_model *parent = model_from("babanation 0.01 -0.02\nother -0.01 0.02\n");
    sv_model *models[2];
    for (int resumes = 0; resumes < 2; resumes++) {
        sv_trainer *trainer = nullptr;
        OK(sv_trainer_create_from(corpus, parent, options_of("thread 1 epoch 2 bucket 999"),
                                  &trainer, &error));
        if (resumes) {
            OK(sv_trainer_restore(trainer, "checkpoint", &error));
        } else {
            OK(sv_trainer_run_epoch(trainer, nullptr, nullptr, &error));
            OK(sv_trainer_save(trainer, "checkpoint", &error));
        }
        models[resumes] = run_out(trainer);
    }
    for (sv_matrix matrix = SV_MATRIX_WORDS; matrix <= SV_MATRIX_OUTPUT; matrix++)
        assert_true(same_matrix(models[0], models[1], matrix));
    sv_model_destroy(models[0]);
    sv_model_destroy(models[1]);
    sv_model_destroy(parent);
    sv_corpus_destroy(corpus);
}

TEST(a_checkpoint_knows_which_model_it_went_on_from)
{
    sv_corpus *corpus = corpus_of("a b a b", nullptr);
    for (int i = 0; i < 2; i++) {
        sv_model *parent = model_from(i ? "a 1 2\nb 3 5\n" : "a 1 2\nb 3 4\n");
        sv_trainer *trainer = nullptr;
        OK(sv_trainer_create_from(corpus, parent, nullptr, &trainer, &error));
        if (i == 0)
            OK(sv_trainer_save(trainer, "checkpoint", &error));
        else
            FAILS(SV_ERROR_DATA, "another model",
                  sv_trainer_restore(trainer, "checkpoint", &error));
        sv_trainer_destroy(trainer);
        sv_model_destroy(parent);
    }
    sv_corpus_destroy(corpus);
}

RUN_TESTS(T(any_model_can_be_trained_on), T(counts_merge_and_new_words_start_from_their_ngrams),
          T(text_that_is_foreign_to_the_parent_is_not_divergence),
          T(checkpoints_and_snapshots_leave_the_bits_as_they_would_be),
          T(another_runs_checkpoint_is_refused), T(a_run_from_bare_vectors_resumes_bit_for_bit),
          T(a_checkpoint_knows_which_model_it_went_on_from))
