/* Null arguments, short buffers and calls in the wrong order, for every public call. */
#include "digest.h"

/* Makes the call without an sv_error, and then with one. */
#define GIVES(status, call, ...)                                                                   \
    (assert_int_equal(call(__VA_ARGS__, nullptr), status), error.message[0] = '\0',                \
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

static int64_t read_too_much(void *, void *, size_t capacity)
{
    return (int64_t)capacity + 1;
}

static int32_t next_null(void *, const char **text, const size_t **offsets, size_t *count)
{
    *text = nullptr;
    *offsets = nullptr;
    *count = 1;
    return 1;
}

static int32_t never_exchange(void *, const void *const *, const size_t *, void *const *,
                              const size_t *)
{
    return 1;
}

static int32_t never_visit(void *, const char *, size_t, uint32_t, const float *)
{
    return 1;
}

static int32_t never_report(void *, const sv_score *)
{
    return 1;
}

TEST(calls_that_cannot_fail_accept_null)
{
    sv_options_destroy(nullptr);
    sv_corpus_destroy(nullptr);
    sv_vocab_destroy(nullptr);
    sv_trainer_destroy(nullptr);
    sv_model_destroy(nullptr);
    assert_true(sv_options_threads(nullptr) >= 1);
    assert_int_equal(
        sv_vocab_size(nullptr) + sv_trainer_epochs_left(nullptr) + sv_model_dim(nullptr), 0);
    assert_true(!sv_model_vocab(nullptr) && !sv_model_labels(nullptr) &&
                !sv_model_options(nullptr));
    assert_true(*sv_status_text(-1) && *sv_status_text(INT32_MAX));
}

TEST(an_error_of_unknown_size_is_not_written_past)
{
    sv_error unsized = {};
    assert_int_equal(sv_model_open("absent", nullptr, &(sv_model *){nullptr}, &unsized),
                     SV_ERROR_IO);
    assert_memory_equal(&unsized, &(sv_error){}, sizeof unsized);
}

TEST(options)
{
    sv_options *options = nullptr;
    char text[ROOM];
    size_t length = 0;
    OK(sv_options_create(&options, &error));
    REFUSED(sv_options_create, nullptr);
    REFUSED(sv_option_describe, 0, nullptr);
    REFUSED(sv_option_describe, 0, &(sv_option_info){});
    REFUSED(sv_option_describe, sv_option_count(), &(sv_option_info){sizeof(sv_option_info)});
    REFUSED(sv_options_set, nullptr, "dim", "1");
    REFUSED(sv_options_set, options, nullptr, "1");
    REFUSED(sv_options_set, options, "dim", nullptr);
    REFUSED(sv_options_get, options, nullptr, text, ROOM);
    REFUSED(sv_options_get, options, "dim", nullptr, ROOM);
    REFUSED(sv_options_get, options, "dim", text, strlen("100"));
    REFUSED(sv_options_inherit, nullptr, options);
    REFUSED(sv_options_inherit, options, nullptr);
    REFUSED(sv_options_check_save, options, nullptr);
    REFUSED(sv_vector_format, nullptr, 1, 5, text, ROOM, &length);
    REFUSED(sv_vector_format, floats, 1, 5, nullptr, ROOM, &length);
    REFUSED(sv_vector_format, floats, 1, 5, text, ROOM, nullptr);
    REFUSED(sv_vector_format, floats, 1, 5, text, 47, &length);
    REFUSED(sv_vector_format, floats, 1, 0, text, ROOM, &length);
    REFUSED(sv_vector_format, floats, SIZE_MAX / 16 + 1, 5, text, ROOM, &length);
    sv_options_destroy(options);
}

TEST(corpora)
{
    sv_corpus *corpus = corpus_of(SMALL_TEXT, options_of("phrases 1"));
    const sv_cluster cluster = {sizeof cluster, 0, 2, never_exchange};
    REFUSED(sv_corpus_create, nullptr, nullptr);
    REFUSED(sv_corpus_add_file, nullptr, "text");
    REFUSED(sv_corpus_add_file, corpus, nullptr);
    REFUSED(sv_corpus_add_memory, nullptr, S("a"));
    REFUSED(sv_corpus_add_memory, corpus, nullptr, 1);
    REFUSED(sv_corpus_add_stream, nullptr, read_too_much, nullptr);
    REFUSED(sv_corpus_add_stream, corpus, nullptr, nullptr);
    REFUSED(sv_corpus_add_sentences, nullptr, next_null, nullptr);
    REFUSED(sv_corpus_add_sentences, corpus, nullptr, nullptr);
    REFUSED(sv_corpus_add_phrases, nullptr, "a b", (size_t[]){0, 3}, 1);
    REFUSED(sv_corpus_add_phrases, corpus, nullptr, (size_t[]){0, 3}, 1);
    REFUSED(sv_corpus_add_phrases, corpus, "a b", (size_t[]){3, 0}, 1);
    REFUSED(sv_corpus_add_phrase_file, nullptr, "text");
    REFUSED(sv_corpus_add_phrase_file, corpus, nullptr);
    REFUSED(sv_corpus_finish, nullptr, nullptr);
    REFUSED(sv_corpus_describe, nullptr, &(sv_corpus_info){sizeof(sv_corpus_info)});
    REFUSED(sv_corpus_describe, corpus, nullptr);
    REFUSED(sv_corpus_describe, corpus, &(sv_corpus_info){});
    REFUSED(sv_corpus_share, nullptr, &cluster);
    REFUSED(sv_corpus_share, corpus, nullptr);
    REFUSED(sv_corpus_share, corpus, &(sv_cluster){sizeof cluster, 0, 2, nullptr});
    REFUSED(sv_corpus_share, corpus, &(sv_cluster){sizeof cluster, 2, 2, never_exchange});
    REFUSED(sv_corpus_share, corpus, &(sv_cluster){0, 0, 2, never_exchange});

    OUT_OF_ORDER(sv_corpus_share, corpus, &cluster);
    OUT_OF_ORDER(sv_vocab_create, corpus, nullptr, &(sv_vocab *){nullptr});
    OUT_OF_ORDER(sv_trainer_create, corpus, nullptr, nullptr, &(sv_trainer *){nullptr});
    OK(sv_corpus_finish(corpus, nullptr, &error));
    OUT_OF_ORDER(sv_corpus_finish, corpus, nullptr);
    OUT_OF_ORDER(sv_corpus_add_phrases, corpus, "a b", (size_t[]){0, 3}, 1);
    OUT_OF_ORDER(sv_corpus_add_phrase_file, corpus, ".");
    OUT_OF_ORDER(sv_corpus_add_file, corpus, ".");
    OUT_OF_ORDER(sv_corpus_add_memory, corpus, S("a"));
    OUT_OF_ORDER(sv_corpus_add_stream, corpus, read_too_much, nullptr);
    OUT_OF_ORDER(sv_corpus_add_sentences, corpus, next_null, nullptr);
    sv_corpus_destroy(corpus);

    for (int source = 0; source < 2; source++) {
        corpus = corpus_of(SMALL_TEXT, nullptr);
        if (source == 0)
            FAILS(SV_ERROR_CALLBACK, "",
                  sv_corpus_add_stream(corpus, read_too_much, nullptr, &error));
        else
            FAILS(SV_ERROR_ARGUMENT, "",
                  sv_corpus_add_sentences(corpus, next_null, nullptr, &error));
        OUT_OF_ORDER(sv_corpus_add_memory, corpus, S("a"));
        OUT_OF_ORDER(sv_corpus_finish, corpus, nullptr);
        OUT_OF_ORDER(sv_trainer_create, corpus, nullptr, nullptr, &(sv_trainer *){nullptr});
        sv_corpus_destroy(corpus);
    }
}

TEST(vocabularies)
{
    sv_corpus *corpus = corpus_of(SMALL_TEXT, nullptr);
    sv_vocab *vocab = nullptr;
    const char *word = nullptr;
    size_t length = 0;
    REFUSED(sv_vocab_create, nullptr, nullptr, &vocab);
    REFUSED(sv_vocab_create, corpus, nullptr, nullptr);
    REFUSED(sv_vocab_create_from_words, nullptr, OFFSETS, nullptr, 3, nullptr, &vocab);
    REFUSED(sv_vocab_create_from_words, WORDS, nullptr, nullptr, 3, nullptr, &vocab);
    REFUSED(sv_vocab_create_from_words, WORDS, BACKWARDS, nullptr, 3, nullptr, &vocab);
    REFUSED(sv_vocab_create_from_words, WORDS, OFFSETS, nullptr, 3, nullptr, nullptr);
    OK(sv_vocab_create_from_words(WORDS, OFFSETS, nullptr, 3, nullptr, &vocab, &error));
    REFUSED(sv_vocab_find, nullptr, S("a"), &(uint32_t){0});
    REFUSED(sv_vocab_find, vocab, nullptr, 1, &(uint32_t){0});
    REFUSED(sv_vocab_find, vocab, S("a"), nullptr);
    REFUSED(sv_vocab_word, nullptr, 0, &word, &length);
    REFUSED(sv_vocab_word, vocab, 3, &word, &length);
    REFUSED(sv_vocab_word, vocab, 0, nullptr, &length);
    REFUSED(sv_vocab_word, vocab, 0, &word, nullptr);
    REFUSED(sv_vocab_count, nullptr, 0, &(uint64_t){0});
    REFUSED(sv_vocab_count, vocab, SV_NO_WORD, &(uint64_t){0});
    REFUSED(sv_vocab_count, vocab, 0, nullptr);
    sv_vocab_destroy(vocab);
    sv_corpus_destroy(corpus);
}

TEST(trainers)
{
    const sv_options *options = options_of(SMALL);
    sv_corpus *corpus = corpus_of(SMALL_TEXT, options);
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;
    REFUSED(sv_trainer_create, nullptr, nullptr, options, &trainer);
    REFUSED(sv_trainer_create, corpus, nullptr, options, nullptr);
    OK(sv_trainer_create(corpus, nullptr, options, &trainer, &error));
    REFUSED(sv_trainer_run, nullptr, nullptr, nullptr);
    REFUSED(sv_trainer_run_epoch, nullptr, nullptr, nullptr);
    REFUSED(sv_trainer_snapshot, nullptr, &model);
    REFUSED(sv_trainer_snapshot, trainer, nullptr);
    REFUSED(sv_trainer_finish, nullptr, &model);
    REFUSED(sv_trainer_finish, trainer, nullptr);
    REFUSED(sv_trainer_save, nullptr, "checkpoint");
    REFUSED(sv_trainer_save, trainer, nullptr);
    REFUSED(sv_trainer_restore, nullptr, "checkpoint");
    REFUSED(sv_trainer_restore, trainer, nullptr);

    OK(sv_trainer_save(trainer, "checkpoint", &error));
    OK(sv_trainer_finish(trainer, &model, &error));
    OUT_OF_ORDER(sv_trainer_run, trainer, nullptr, nullptr);
    OUT_OF_ORDER(sv_trainer_run_epoch, trainer, nullptr, nullptr);
    OUT_OF_ORDER(sv_trainer_snapshot, trainer, &(sv_model *){nullptr});
    OUT_OF_ORDER(sv_trainer_finish, trainer, &(sv_model *){nullptr});
    OUT_OF_ORDER(sv_trainer_save, trainer, "checkpoint");
    OUT_OF_ORDER(sv_trainer_restore, trainer, "checkpoint");
    assert_int_equal(sv_trainer_epochs_left(trainer), 0);
    sv_trainer_destroy(trainer);

    REFUSED(sv_trainer_create_from, nullptr, model, options, &trainer);
    REFUSED(sv_trainer_create_from, corpus, nullptr, options, &trainer);
    REFUSED(sv_trainer_create_from, corpus, model, options, nullptr);
    assert_null(trainer);
    sv_model_destroy(model);
    sv_corpus_destroy(corpus);
}

TEST(models)
{
    sv_model *model = train_on(SMALL_TEXT, options_of(SMALL));
    sv_model *other = model;
    const uint32_t words = sv_vocab_size(sv_model_vocab(model));
    REFUSED(sv_model_open, nullptr, nullptr, &other);
    assert_null(other);
    REFUSED(sv_model_open, "model.sv", nullptr, nullptr);
    REFUSED(sv_model_open_memory, nullptr, 1, nullptr, &other);
    REFUSED(sv_model_open_memory, S("a 1\n"), nullptr, nullptr);
    REFUSED(sv_model_open_stream, nullptr, nullptr, nullptr, &other);
    REFUSED(sv_model_open_stream, read_too_much, nullptr, nullptr, nullptr);
    REFUSED(sv_model_save, nullptr, "model.sv", nullptr);
    REFUSED(sv_model_save, model, nullptr, nullptr);
    REFUSED(sv_model_describe, nullptr, &(sv_model_info){sizeof(sv_model_info)});
    REFUSED(sv_model_describe, model, nullptr);
    REFUSED(sv_model_describe, model, &(sv_model_info){});
    REFUSED(sv_model_rows, nullptr, SV_MATRIX_WORDS, 0, 1, floats, ROOM);
    REFUSED(sv_model_rows, model, -1, 0, 1, floats, ROOM);
    REFUSED(sv_model_rows, model, SV_MATRIX_WORDS, words, 1, floats, ROOM);
    REFUSED(sv_model_rows, model, SV_MATRIX_BUCKETS, UINT32_MAX, 2, floats, ROOM);
    REFUSED(sv_model_rows, model, SV_MATRIX_WORDS, 0, 1, nullptr, ROOM);
    REFUSED(sv_model_rows, model, SV_MATRIX_WORDS, 0, 2, floats, 2 * DIM - 1);
    REFUSED(sv_model_visit_ngrams, nullptr, S("cat"), never_visit, nullptr);
    REFUSED(sv_model_visit_ngrams, model, nullptr, 1, never_visit, nullptr);
    REFUSED(sv_model_visit_ngrams, model, S("cat"), nullptr, nullptr);
    REFUSED(sv_model_refine, nullptr, nullptr, &other);
    REFUSED(sv_model_refine, model, nullptr, nullptr);
    REFUSED(sv_model_shrink, nullptr, nullptr, nullptr, nullptr, &other, nullptr);
    REFUSED(sv_model_shrink, model, nullptr, nullptr, nullptr, nullptr, nullptr);
    REFUSED(sv_model_shrink, model, nullptr, nullptr, nullptr, &other, &(sv_shrink_info){});
    assert_null(other);
    REFUSED(sv_model_evaluate, nullptr, "pairs", nullptr, never_report, nullptr);
    REFUSED(sv_model_evaluate, model, nullptr, nullptr, never_report, nullptr);
    REFUSED(sv_model_evaluate, model, "pairs", nullptr, nullptr, nullptr);
    sv_model_destroy(model);
}

/* The batch calls differ only in their last few arguments. */
#define REFUSES_BAD_LISTS(call, ...)                                                               \
    (REFUSED(call, nullptr, WORDS, OFFSETS, 1, __VA_ARGS__),                                       \
     REFUSED(call, model, nullptr, OFFSETS, 1, __VA_ARGS__),                                       \
     REFUSED(call, model, WORDS, nullptr, 1, __VA_ARGS__),                                         \
     REFUSED(call, model, WORDS, BACKWARDS, 1, __VA_ARGS__))

TEST(vectors)
{
    sv_model *model = train_on(SMALL_TEXT, options_of(SMALL));
    REFUSED(sv_model_word_vector, nullptr, S("cat"), floats, ROOM, nullptr);
    REFUSED(sv_model_word_vector, model, nullptr, 1, floats, ROOM, nullptr);
    REFUSED(sv_model_word_vector, model, S("cat"), nullptr, ROOM, nullptr);
    REFUSED(sv_model_word_vector, model, S("cat"), floats, DIM - 1, nullptr);
    REFUSES_BAD_LISTS(sv_model_word_vectors, floats, ROOM, nullptr);
    REFUSED(sv_model_word_vectors, model, WORDS, OFFSETS, 1, nullptr, ROOM, nullptr);
    REFUSED(sv_model_word_vectors, model, WORDS, OFFSETS, 3, floats, 3 * DIM - 1, nullptr);
    REFUSED(sv_model_sentence_vector, nullptr, S("cat"), floats, ROOM);
    REFUSED(sv_model_sentence_vector, model, nullptr, 1, floats, ROOM);
    REFUSED(sv_model_sentence_vector, model, S("cat"), nullptr, ROOM);
    REFUSED(sv_model_sentence_vector, model, S("cat"), floats, DIM - 1);
    REFUSES_BAD_LISTS(sv_model_sentence_vectors, floats, ROOM);
    REFUSED(sv_model_sentence_vectors, model, WORDS, OFFSETS, 1, nullptr, ROOM);
    REFUSED(sv_model_sentence_vectors, model, WORDS, OFFSETS, 3, floats, 3 * DIM - 1);
    REFUSED(sv_model_similarity, nullptr, S("cat"), S("dog"), floats);
    REFUSED(sv_model_similarity, model, nullptr, 1, S("dog"), floats);
    REFUSED(sv_model_similarity, model, S("cat"), nullptr, 1, floats);
    REFUSED(sv_model_similarity, model, S("cat"), S("dog"), nullptr);
    REFUSES_BAD_LISTS(sv_model_similarities, floats, ROOM, nullptr);
    REFUSED(sv_model_similarities, model, WORDS, OFFSETS, 1, nullptr, ROOM, nullptr);
    REFUSED(sv_model_similarities, model, WORDS, OFFSETS, 1, floats, 0, nullptr);
    REFUSED(sv_model_similarities, model, WORDS, OFFSETS, SIZE_MAX / 2 + 1, floats, ROOM, nullptr);
    REFUSES_BAD_LISTS(sv_model_project, floats, ROOM);
    REFUSED(sv_model_project, model, WORDS, OFFSETS, 3, nullptr, ROOM);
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
    REFUSED(sv_model_search_texts, model, model, WORDS, OFFSETS, 1, search, found, capacity);
    REFUSED(sv_model_search_sums, model,
            &(sv_sums){sizeof(sv_sums), 1, (size_t[]){0, 2}, WORDS, OFFSETS}, search, found,
            capacity);
}

TEST(searches)
{
    sv_model *model = train_on(SMALL_TEXT, options_of(SMALL));
    check_searches(nullptr, &SEARCH, matches, ROOM);
    check_searches(model, nullptr, matches, ROOM);
    check_searches(model, &SEARCH, nullptr, ROOM);
    check_searches(model, &SEARCH, matches, SEARCH.k - 1);
    check_searches(model, &(sv_search){0, 2}, matches, ROOM);
    check_searches(model, &(sv_search){sizeof SEARCH, 2, .analogy = 2}, matches, ROOM);
    check_searches(model, &(sv_search){sizeof SEARCH, 2, .excluded_count = 1}, matches, ROOM);
    check_searches(model, &(sv_search){sizeof SEARCH, 2, .recall = NAN}, matches, ROOM);
    REFUSES_BAD_LISTS(sv_model_odd_one_out, &(size_t){});
    REFUSES_BAD_LISTS(sv_model_search_words, &SEARCH, matches, ROOM);
    REFUSES_BAD_LISTS(sv_model_search_analogies, &SEARCH, matches, ROOM);
    REFUSES_BAD_LISTS(sv_model_predict, &SEARCH, matches, ROOM);
    REFUSED(sv_model_neighbours, model, nullptr, 1, &SEARCH, matches, ROOM);
    REFUSED(sv_model_search_vectors, model, nullptr, 1, &SEARCH, matches, ROOM);
    REFUSED(sv_model_search_vectors, model, (float[DIM]){NAN}, 1, &SEARCH, matches, ROOM);
    REFUSED(sv_model_search_vectors, model, floats, SIZE_MAX / 2 + 1, &SEARCH, matches, ROOM);
    sv_model_destroy(model);
}

static int32_t ignore_pairs(void *, const sv_pair *, size_t)
{
    return 0;
}

TEST(own_vectors_and_documents)
{
    sv_model *model = nullptr;
    sv_model *made = nullptr;
    REFUSED(sv_model_create_from_vectors, nullptr, OFFSETS, floats, 3, 2, nullptr, &model);
    REFUSED(sv_model_create_from_vectors, WORDS, OFFSETS, nullptr, 3, 2, nullptr, &model);
    REFUSED(sv_model_create_from_vectors, WORDS, OFFSETS, floats, 0, 2, nullptr, &model);
    REFUSED(sv_model_create_from_vectors, WORDS, OFFSETS, floats, 3, 4097, nullptr, &model);
    REFUSED(sv_model_create_from_vectors, WORDS, OFFSETS, floats, 3, 2, nullptr, nullptr);
    FAILS(SV_ERROR_DATA, "row 1: the key 'cat'",
          sv_model_create_from_vectors("catcat", OFFSETS, floats, 2, 2, nullptr, &model, &error));
    FAILS(SV_ERROR_DATA, "'dog' is not finite",
          sv_model_create_from_vectors(WORDS, OFFSETS, (float[]){1, INFINITY}, 2, 1, nullptr,
                                       &model, &error));
    OK(sv_model_create_from_vectors(WORDS, OFFSETS, (float[]){1, 2, 3}, 3, 1, nullptr, &model,
                                    &error));

    const float *vectors = nullptr;
    const uint64_t *numbers = nullptr;
    REFUSED(sv_model_view_vectors, nullptr, &vectors, &(size_t){});
    REFUSED(sv_model_view_vectors, model, &vectors, nullptr);
    REFUSED(sv_vocab_view, nullptr, &(const char *){}, &numbers, &numbers);
    REFUSED(sv_vocab_view, sv_model_vocab(model), nullptr, &numbers, &numbers);
    REFUSED(sv_model_ngram_bucket, model, nullptr, 1, &(uint32_t){});
    GIVES(SV_ERROR_UNSUPPORTED, sv_model_ngram_bucket, model, S("<ca"), &(uint32_t){});

    const sv_sums bad_sums[] = {
        {sizeof(sv_sums), 1},
        {sizeof(sv_sums), 1, BACKWARDS, WORDS, OFFSETS},
        {sizeof(sv_sums), 1, OFFSETS, WORDS, BACKWARDS},
        {sizeof(sv_sums), 1, OFFSETS, WORDS, OFFSETS, (float[]){1, NAN, 1}}};
    for (size_t i = 0; i < SV_COUNT_OF(bad_sums); i++)
        REFUSED(sv_model_search_sums, model, &bad_sums[i], &SEARCH, matches, ROOM);
    const sv_documents bad_documents[] = {
        {sizeof(sv_documents), 1},
        {sizeof(sv_documents), 1, (const char *[]){nullptr}},
        {sizeof(sv_documents), 1, nullptr, WORDS, OFFSETS, nullptr, OFFSETS}};
    for (size_t i = 0; i < SV_COUNT_OF(bad_documents); i++)
        REFUSED(sv_model_embed, model, &bad_documents[i], nullptr, nullptr, nullptr, &made);
    REFUSED(sv_model_embed, model, nullptr, nullptr, nullptr, nullptr, &made);
    REFUSED(sv_model_search_texts, model, nullptr, WORDS, OFFSETS, 1, &SEARCH, matches, ROOM);
    REFUSED(sv_model_odd_one_out, model, WORDS, OFFSETS, 0, &(size_t){});
    REFUSED(sv_model_build_index, nullptr, nullptr, nullptr, nullptr);
    const sv_pairing pairing = {sizeof pairing, 0.5F};
    REFUSED(sv_model_find_pairs, nullptr, &pairing, ignore_pairs, nullptr, nullptr);
    REFUSED(sv_model_find_pairs, model, &pairing, nullptr, nullptr, nullptr);
    REFUSED(sv_model_find_pairs, model, &(sv_pairing){sizeof pairing}, ignore_pairs, nullptr,
            nullptr);
    sv_model_destroy(model);
}

static int32_t ignore_verdicts(void *, const sv_verdicts *)
{
    return 0;
}

TEST(classifiers)
{
    const sv_labelling one = {.size = sizeof one, .k = 1};
    const sv_options *options = options_of("model supervised dim 4");
    sv_corpus *corpus = corpus_of("__label__a cat\n__label__b dog\n", options);
    sv_model *model = train_on_corpus(corpus, options);
    sv_model *made = nullptr;
    sv_label_tally tallies[2];
    uint64_t count = 0;
    REFUSED(sv_model_classify, nullptr, WORDS, OFFSETS, 3, &one, matches, ROOM);
    REFUSED(sv_model_classify, model, nullptr, OFFSETS, 3, &one, matches, ROOM);
    REFUSED(sv_model_classify, model, WORDS, BACKWARDS, 3, &one, matches, ROOM);
    REFUSED(sv_model_classify, model, WORDS, OFFSETS, 3, nullptr, matches, ROOM);
    REFUSED(sv_model_classify, model, WORDS, OFFSETS, 3, &(sv_labelling){sizeof one}, matches,
            ROOM);
    REFUSED(sv_model_classify, model, WORDS, OFFSETS, 3, &one, nullptr, ROOM);
    REFUSED(sv_model_classify, model, WORDS, OFFSETS, 3, &one, matches, 2);
    REFUSED(sv_model_classify_file, nullptr, "text", nullptr, &one, ignore_verdicts, nullptr);
    REFUSED(sv_model_classify_file, model, nullptr, nullptr, &one, ignore_verdicts, nullptr);
    REFUSED(sv_model_classify_file, model, "text", nullptr, &one, nullptr, nullptr);
    REFUSED(sv_model_classify_stream, model, nullptr, nullptr, nullptr, &one, ignore_verdicts,
            nullptr);
    REFUSED(sv_model_classify_stream, model, read_too_much, nullptr, nullptr, &one, nullptr,
            nullptr);
    REFUSED(sv_model_test, nullptr, "text", nullptr, &one, &count, tallies, 2);
    REFUSED(sv_model_test, model, "text", nullptr, &one, nullptr, tallies, 2);
    REFUSED(sv_model_test, model, "text", nullptr, &one, &count, nullptr, 2);
    REFUSED(sv_model_test, model, "text", nullptr, &one, &count, tallies, 1);
    REFUSED(sv_model_quantize, nullptr, nullptr, nullptr, nullptr, nullptr, &made);
    REFUSED(sv_model_quantize, model, nullptr, nullptr, nullptr, nullptr, nullptr);
    REFUSED(sv_corpus_autotune, nullptr, nullptr, ".", nullptr, nullptr, nullptr, &made, nullptr);
    REFUSED(sv_corpus_autotune, corpus, nullptr, nullptr, nullptr, nullptr, nullptr, &made,
            nullptr);
    REFUSED(sv_corpus_autotune, corpus, nullptr, ".", nullptr, nullptr, nullptr, nullptr, nullptr);
    GIVES(SV_ERROR_OPTION, sv_trainer_create, corpus, nullptr, nullptr, &(sv_trainer *){});
    sv_model_destroy(model);
    sv_corpus_destroy(corpus);
}

RUN_TESTS(T(classifiers), T(calls_that_cannot_fail_accept_null),
          T(an_error_of_unknown_size_is_not_written_past), T(options), T(corpora), T(vocabularies),
          T(trainers), T(models), T(vectors), T(searches), T(own_vectors_and_documents))
