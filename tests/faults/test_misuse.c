/* Null arguments, short buffers and calls in the wrong order, for every public call. */
#include "digest.h"

/* Makes the call without an sv_error, and then with one. */
#define GIVES(status, call, ...)                                                                   \
    (assert_int_equal(call(__VA_ARGS__, NULL), status), error.message[0] = '\0',                   \
     FAILS(status, " ", call(__VA_ARGS__, &error)))
#define REFUSED(...) GIVES(SV_ERROR_ARGUMENT, __VA_ARGS__)
#define OUT_OF_ORDER(...) GIVES(SV_ERROR_STATE, __VA_ARGS__)

enum {
    DIM = 8,
    ROOM = 64
};

static const char WORDS[] = "catdogold";
static const size_t OFFSETS[] = {0, 3, 6, 9};
static const size_t BACKWARDS[] = {3, 0, 6, 9};
static const sv_search SEARCH = {sizeof SEARCH, 2};
static float floats[ROOM];
static sv_match matches[ROOM];

static int64_t read_too_much(void *user, void *buffer, size_t capacity)
{
    (void)user, (void)buffer;
    return (int64_t)capacity + 1;
}

static int32_t next_null(void *user, const char **text, const size_t **offsets, size_t *count)
{
    (void)user;
    *text = NULL;
    *offsets = NULL;
    *count = 1;
    return 1;
}

static int32_t never_exchange(void *user, const void *const *outgoing, const size_t *outgoing_sizes,
                              void *const *incoming, const size_t *incoming_sizes)
{
    (void)user, (void)outgoing, (void)outgoing_sizes, (void)incoming, (void)incoming_sizes;
    return 1;
}

static int32_t never_visit(void *user, const char *ngram, size_t length, uint32_t bucket,
                           const float *vector)
{
    (void)user, (void)ngram, (void)length, (void)bucket, (void)vector;
    return 1;
}

static int32_t never_report(void *user, const sv_score *score)
{
    (void)user, (void)score;
    return 1;
}

TEST(calls_that_cannot_fail_accept_null)
{
    sv_options_destroy(NULL);
    sv_corpus_destroy(NULL);
    sv_vocab_destroy(NULL);
    sv_trainer_destroy(NULL);
    sv_model_destroy(NULL);
    assert_true(sv_options_threads(NULL) >= 1);
    assert_int_equal(sv_vocab_size(NULL) + sv_trainer_epochs_left(NULL) + sv_model_dim(NULL), 0);
    assert_true(!sv_model_vocab(NULL) && !sv_model_labels(NULL) && !sv_model_options(NULL));
    assert_true(*sv_status_text(-1) && *sv_status_text(INT32_MAX));
}

TEST(an_error_of_unknown_size_is_not_written_past)
{
    sv_error unsized = {0};
    assert_int_equal(sv_model_open("absent", NULL, &(sv_model *){NULL}, &unsized), SV_ERROR_IO);
    assert_memory_equal(&unsized, &(sv_error){0}, sizeof unsized);
}

TEST(options)
{
    sv_options *options = NULL;
    char text[ROOM];
    size_t length = 0;
    OK(sv_options_create(&options, &error));
    REFUSED(sv_options_create, NULL);
    REFUSED(sv_option_describe, 0, NULL);
    REFUSED(sv_option_describe, 0, &(sv_option_info){0});
    REFUSED(sv_option_describe, sv_option_count(), &(sv_option_info){sizeof(sv_option_info)});
    REFUSED(sv_options_set, NULL, "dim", "1");
    REFUSED(sv_options_set, options, NULL, "1");
    REFUSED(sv_options_set, options, "dim", NULL);
    REFUSED(sv_options_get, options, NULL, text, ROOM);
    REFUSED(sv_options_get, options, "dim", NULL, ROOM);
    REFUSED(sv_options_get, options, "dim", text, strlen("100"));
    REFUSED(sv_options_inherit, NULL, options);
    REFUSED(sv_options_inherit, options, NULL);
    REFUSED(sv_options_check_save, options, NULL);
    REFUSED(sv_vector_format, NULL, 1, 5, text, ROOM, &length);
    REFUSED(sv_vector_format, floats, 1, 5, NULL, ROOM, &length);
    REFUSED(sv_vector_format, floats, 1, 5, text, ROOM, NULL);
    REFUSED(sv_vector_format, floats, 1, 5, text, 47, &length);
    REFUSED(sv_vector_format, floats, 1, 0, text, ROOM, &length);
    REFUSED(sv_vector_format, floats, SIZE_MAX / 16 + 1, 5, text, ROOM, &length);
    sv_options_destroy(options);
}

TEST(corpora)
{
    sv_corpus *corpus = corpus_of(SMALL_TEXT, options_of("phrases 1"));
    const sv_cluster cluster = {sizeof cluster, 0, 2, never_exchange};
    REFUSED(sv_corpus_create, NULL, NULL);
    REFUSED(sv_corpus_add_file, NULL, "text");
    REFUSED(sv_corpus_add_file, corpus, NULL);
    REFUSED(sv_corpus_add_memory, NULL, S("a"));
    REFUSED(sv_corpus_add_memory, corpus, NULL, 1);
    REFUSED(sv_corpus_add_stream, NULL, read_too_much, NULL);
    REFUSED(sv_corpus_add_stream, corpus, NULL, NULL);
    REFUSED(sv_corpus_add_sentences, NULL, next_null, NULL);
    REFUSED(sv_corpus_add_sentences, corpus, NULL, NULL);
    REFUSED(sv_corpus_finish, NULL, NULL);
    REFUSED(sv_corpus_describe, NULL, &(sv_corpus_info){sizeof(sv_corpus_info)});
    REFUSED(sv_corpus_describe, corpus, NULL);
    REFUSED(sv_corpus_describe, corpus, &(sv_corpus_info){0});
    REFUSED(sv_corpus_share, NULL, &cluster);
    REFUSED(sv_corpus_share, corpus, NULL);
    REFUSED(sv_corpus_share, corpus, &(sv_cluster){sizeof cluster, 0, 2, NULL});
    REFUSED(sv_corpus_share, corpus, &(sv_cluster){sizeof cluster, 2, 2, never_exchange});
    REFUSED(sv_corpus_share, corpus, &(sv_cluster){0, 0, 2, never_exchange});

    OUT_OF_ORDER(sv_corpus_share, corpus, &cluster);
    OUT_OF_ORDER(sv_vocab_create, corpus, NULL, &(sv_vocab *){NULL});
    OUT_OF_ORDER(sv_trainer_create, corpus, NULL, NULL, &(sv_trainer *){NULL});
    OK(sv_corpus_finish(corpus, NULL, &error));
    OUT_OF_ORDER(sv_corpus_finish, corpus, NULL);
    OUT_OF_ORDER(sv_corpus_add_file, corpus, ".");
    OUT_OF_ORDER(sv_corpus_add_memory, corpus, S("a"));
    OUT_OF_ORDER(sv_corpus_add_stream, corpus, read_too_much, NULL);
    OUT_OF_ORDER(sv_corpus_add_sentences, corpus, next_null, NULL);
    sv_corpus_destroy(corpus);

    for (int source = 0; source < 2; source++) {
        corpus = corpus_of(SMALL_TEXT, NULL);
        if (source == 0)
            FAILS(SV_ERROR_CALLBACK, "", sv_corpus_add_stream(corpus, read_too_much, NULL, &error));
        else
            FAILS(SV_ERROR_ARGUMENT, "", sv_corpus_add_sentences(corpus, next_null, NULL, &error));
        OUT_OF_ORDER(sv_corpus_add_memory, corpus, S("a"));
        OUT_OF_ORDER(sv_corpus_finish, corpus, NULL);
        OUT_OF_ORDER(sv_trainer_create, corpus, NULL, NULL, &(sv_trainer *){NULL});
        sv_corpus_destroy(corpus);
    }
}

TEST(vocabularies)
{
    sv_corpus *corpus = corpus_of(SMALL_TEXT, NULL);
    sv_vocab *vocab = NULL;
    const char *word = NULL;
    size_t length = 0;
    REFUSED(sv_vocab_create, NULL, NULL, &vocab);
    REFUSED(sv_vocab_create, corpus, NULL, NULL);
    REFUSED(sv_vocab_create_from_words, NULL, OFFSETS, NULL, 3, NULL, &vocab);
    REFUSED(sv_vocab_create_from_words, WORDS, NULL, NULL, 3, NULL, &vocab);
    REFUSED(sv_vocab_create_from_words, WORDS, BACKWARDS, NULL, 3, NULL, &vocab);
    REFUSED(sv_vocab_create_from_words, WORDS, OFFSETS, NULL, 3, NULL, NULL);
    OK(sv_vocab_create_from_words(WORDS, OFFSETS, NULL, 3, NULL, &vocab, &error));
    REFUSED(sv_vocab_find, NULL, S("a"), &(uint32_t){0});
    REFUSED(sv_vocab_find, vocab, NULL, 1, &(uint32_t){0});
    REFUSED(sv_vocab_find, vocab, S("a"), NULL);
    REFUSED(sv_vocab_word, NULL, 0, &word, &length);
    REFUSED(sv_vocab_word, vocab, 3, &word, &length);
    REFUSED(sv_vocab_word, vocab, 0, NULL, &length);
    REFUSED(sv_vocab_word, vocab, 0, &word, NULL);
    REFUSED(sv_vocab_count, NULL, 0, &(uint64_t){0});
    REFUSED(sv_vocab_count, vocab, SV_NO_WORD, &(uint64_t){0});
    REFUSED(sv_vocab_count, vocab, 0, NULL);
    sv_vocab_destroy(vocab);
    sv_corpus_destroy(corpus);
}

TEST(trainers)
{
    const sv_options *options = options_of(SMALL);
    sv_corpus *corpus = corpus_of(SMALL_TEXT, options);
    sv_trainer *trainer = NULL;
    sv_model *model = NULL;
    REFUSED(sv_trainer_create, NULL, NULL, options, &trainer);
    REFUSED(sv_trainer_create, corpus, NULL, options, NULL);
    OK(sv_trainer_create(corpus, NULL, options, &trainer, &error));
    REFUSED(sv_trainer_run, NULL, NULL, NULL);
    REFUSED(sv_trainer_run_epoch, NULL, NULL, NULL);
    REFUSED(sv_trainer_snapshot, NULL, &model);
    REFUSED(sv_trainer_snapshot, trainer, NULL);
    REFUSED(sv_trainer_finish, NULL, &model);
    REFUSED(sv_trainer_finish, trainer, NULL);
    REFUSED(sv_trainer_save, NULL, "checkpoint");
    REFUSED(sv_trainer_save, trainer, NULL);
    REFUSED(sv_trainer_restore, NULL, "checkpoint");
    REFUSED(sv_trainer_restore, trainer, NULL);

    OK(sv_trainer_save(trainer, "checkpoint", &error));
    OK(sv_trainer_finish(trainer, &model, &error));
    OUT_OF_ORDER(sv_trainer_run, trainer, NULL, NULL);
    OUT_OF_ORDER(sv_trainer_run_epoch, trainer, NULL, NULL);
    OUT_OF_ORDER(sv_trainer_snapshot, trainer, &(sv_model *){NULL});
    OUT_OF_ORDER(sv_trainer_finish, trainer, &(sv_model *){NULL});
    OUT_OF_ORDER(sv_trainer_save, trainer, "checkpoint");
    OUT_OF_ORDER(sv_trainer_restore, trainer, "checkpoint");
    assert_int_equal(sv_trainer_epochs_left(trainer), 0);
    sv_trainer_destroy(trainer);

    REFUSED(sv_trainer_create_from, NULL, model, options, &trainer);
    REFUSED(sv_trainer_create_from, corpus, NULL, options, &trainer);
    REFUSED(sv_trainer_create_from, corpus, model, options, NULL);
    assert_null(trainer);
    sv_model_destroy(model);
    sv_corpus_destroy(corpus);
}

TEST(models)
{
    sv_model *model = train_on(SMALL_TEXT, options_of(SMALL));
    sv_model *other = model;
    const uint32_t words = sv_vocab_size(sv_model_vocab(model));
    REFUSED(sv_model_open, NULL, NULL, &other);
    assert_null(other);
    REFUSED(sv_model_open, "model.sv", NULL, NULL);
    REFUSED(sv_model_open_memory, NULL, 1, NULL, &other);
    REFUSED(sv_model_open_memory, S("a 1\n"), NULL, NULL);
    REFUSED(sv_model_open_stream, NULL, NULL, NULL, &other);
    REFUSED(sv_model_open_stream, read_too_much, NULL, NULL, NULL);
    REFUSED(sv_model_save, NULL, "model.sv", NULL);
    REFUSED(sv_model_save, model, NULL, NULL);
    REFUSED(sv_model_describe, NULL, &(sv_model_info){sizeof(sv_model_info)});
    REFUSED(sv_model_describe, model, NULL);
    REFUSED(sv_model_describe, model, &(sv_model_info){0});
    REFUSED(sv_model_rows, NULL, SV_MATRIX_WORDS, 0, 1, floats, ROOM);
    REFUSED(sv_model_rows, model, -1, 0, 1, floats, ROOM);
    REFUSED(sv_model_rows, model, SV_MATRIX_WORDS, words, 1, floats, ROOM);
    REFUSED(sv_model_rows, model, SV_MATRIX_BUCKETS, UINT32_MAX, 2, floats, ROOM);
    REFUSED(sv_model_rows, model, SV_MATRIX_WORDS, 0, 1, NULL, ROOM);
    REFUSED(sv_model_rows, model, SV_MATRIX_WORDS, 0, 2, floats, 2 * DIM - 1);
    REFUSED(sv_model_visit_ngrams, NULL, S("cat"), never_visit, NULL);
    REFUSED(sv_model_visit_ngrams, model, NULL, 1, never_visit, NULL);
    REFUSED(sv_model_visit_ngrams, model, S("cat"), NULL, NULL);
    REFUSED(sv_model_shrink, NULL, NULL, NULL, NULL, &other, NULL);
    REFUSED(sv_model_shrink, model, NULL, NULL, NULL, NULL, NULL);
    REFUSED(sv_model_shrink, model, NULL, NULL, NULL, &other, &(sv_shrink_info){0});
    assert_null(other);
    REFUSED(sv_model_evaluate, NULL, "pairs", NULL, never_report, NULL);
    REFUSED(sv_model_evaluate, model, NULL, NULL, never_report, NULL);
    REFUSED(sv_model_evaluate, model, "pairs", NULL, NULL, NULL);
    sv_model_destroy(model);
}

/* The batch calls differ only in their last few arguments. */
#define REFUSES_BAD_LISTS(call, ...)                                                               \
    (REFUSED(call, NULL, WORDS, OFFSETS, 1, __VA_ARGS__),                                          \
     REFUSED(call, model, NULL, OFFSETS, 1, __VA_ARGS__),                                          \
     REFUSED(call, model, WORDS, NULL, 1, __VA_ARGS__),                                            \
     REFUSED(call, model, WORDS, BACKWARDS, 1, __VA_ARGS__))

TEST(vectors)
{
    sv_model *model = train_on(SMALL_TEXT, options_of(SMALL));
    REFUSED(sv_model_word_vector, NULL, S("cat"), floats, ROOM, NULL);
    REFUSED(sv_model_word_vector, model, NULL, 1, floats, ROOM, NULL);
    REFUSED(sv_model_word_vector, model, S("cat"), NULL, ROOM, NULL);
    REFUSED(sv_model_word_vector, model, S("cat"), floats, DIM - 1, NULL);
    REFUSES_BAD_LISTS(sv_model_word_vectors, floats, ROOM, NULL);
    REFUSED(sv_model_word_vectors, model, WORDS, OFFSETS, 1, NULL, ROOM, NULL);
    REFUSED(sv_model_word_vectors, model, WORDS, OFFSETS, 3, floats, 3 * DIM - 1, NULL);
    REFUSED(sv_model_sentence_vector, NULL, S("cat"), floats, ROOM);
    REFUSED(sv_model_sentence_vector, model, NULL, 1, floats, ROOM);
    REFUSED(sv_model_sentence_vector, model, S("cat"), NULL, ROOM);
    REFUSED(sv_model_sentence_vector, model, S("cat"), floats, DIM - 1);
    REFUSES_BAD_LISTS(sv_model_sentence_vectors, floats, ROOM);
    REFUSED(sv_model_sentence_vectors, model, WORDS, OFFSETS, 1, NULL, ROOM);
    REFUSED(sv_model_sentence_vectors, model, WORDS, OFFSETS, 3, floats, 3 * DIM - 1);
    REFUSED(sv_model_similarity, NULL, S("cat"), S("dog"), floats);
    REFUSED(sv_model_similarity, model, NULL, 1, S("dog"), floats);
    REFUSED(sv_model_similarity, model, S("cat"), NULL, 1, floats);
    REFUSED(sv_model_similarity, model, S("cat"), S("dog"), NULL);
    REFUSES_BAD_LISTS(sv_model_similarities, floats, ROOM, NULL);
    REFUSED(sv_model_similarities, model, WORDS, OFFSETS, 1, NULL, ROOM, NULL);
    REFUSED(sv_model_similarities, model, WORDS, OFFSETS, 1, floats, 0, NULL);
    REFUSED(sv_model_similarities, model, WORDS, OFFSETS, SIZE_MAX / 2 + 1, floats, ROOM, NULL);
    REFUSES_BAD_LISTS(sv_model_project, floats, ROOM);
    REFUSED(sv_model_project, model, WORDS, OFFSETS, 3, NULL, ROOM);
    REFUSED(sv_model_project, model, WORDS, OFFSETS, 3, floats, 5);
    sv_model_destroy(model);
}

static void check_searches(const sv_model *model, const sv_search *search, sv_match *found,
                           size_t capacity)
{
    REFUSED(sv_model_neighbours, model, S("cat"), search, found, capacity);
    REFUSED(sv_model_search_vectors, model, floats, 1, search, found, capacity);
    REFUSED(sv_model_search_words, model, WORDS, OFFSETS, 1, search, found, capacity);
    REFUSED(sv_model_search_analogies, model, WORDS, OFFSETS, 1, search, found, capacity);
    REFUSED(sv_model_predict, model, WORDS, OFFSETS, 1, search, found, capacity);
}

TEST(searches)
{
    sv_model *model = train_on(SMALL_TEXT, options_of(SMALL));
    check_searches(NULL, &SEARCH, matches, ROOM);
    check_searches(model, NULL, matches, ROOM);
    check_searches(model, &SEARCH, NULL, ROOM);
    check_searches(model, &SEARCH, matches, SEARCH.k - 1);
    check_searches(model, &(sv_search){0, 2}, matches, ROOM);
    check_searches(model, &(sv_search){sizeof SEARCH, 2, .analogy = 2}, matches, ROOM);
    check_searches(model, &(sv_search){sizeof SEARCH, 2, .excluded_count = 1}, matches, ROOM);
    REFUSES_BAD_LISTS(sv_model_search_words, &SEARCH, matches, ROOM);
    REFUSES_BAD_LISTS(sv_model_search_analogies, &SEARCH, matches, ROOM);
    REFUSES_BAD_LISTS(sv_model_predict, &SEARCH, matches, ROOM);
    REFUSED(sv_model_neighbours, model, NULL, 1, &SEARCH, matches, ROOM);
    REFUSED(sv_model_search_vectors, model, NULL, 1, &SEARCH, matches, ROOM);
    REFUSED(sv_model_search_vectors, model, (float[DIM]){NAN}, 1, &SEARCH, matches, ROOM);
    REFUSED(sv_model_search_vectors, model, floats, SIZE_MAX / 2 + 1, &SEARCH, matches, ROOM);
    sv_model_destroy(model);
}

RUN_TESTS(T(calls_that_cannot_fail_accept_null), T(an_error_of_unknown_size_is_not_written_past),
          T(options), T(corpora), T(vocabularies), T(trainers), T(models), T(vectors), T(searches))
