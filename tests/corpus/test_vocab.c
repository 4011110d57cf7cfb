#include "support.h"

static const char TEXT[] = "pear fig apple fig\nplum pear fig apples apple kiwi\n";

static void assert_words(const sv_vocab *vocab, const char *expected)
{
    sv_buffer listed = {};
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++) {
        const char *word = nullptr;
        size_t length = 0;
        uint64_t count = 0;
        uint32_t found = 0;
        OK(sv_vocab_word(vocab, id, &word, &length, &error));
        OK(sv_vocab_count(vocab, id, &count, &error));
        OK(sv_vocab_find(vocab, word, length, &found, &error));
        assert_int_equal(found, id);
        append(&listed, "%.*s:%d ", (int)length, word, (int)count);
    }
    assert_string_equal(listed.bytes, expected);
    free(listed.bytes);
}

static void assert_vocab(const char *settings, const char *expected)
{
    sv_corpus *corpus = corpus_of(TEXT, nullptr);
    sv_vocab *vocab = nullptr;
    OK(sv_vocab_create(corpus, options_of("%s", settings), &vocab, &error));
    assert_words(vocab, expected);
    assert_int_equal(id_of(vocab, "figs"), SV_NO_WORD);
    FAILS(SV_ERROR_ARGUMENT, "no id 6", sv_vocab_count(vocab, 6, &(uint64_t){0}, &error));
    sv_vocab_destroy(vocab);
    sv_corpus_destroy(corpus);
}

TEST(words_go_by_count_and_then_by_bytes)
{
    assert_vocab("minCount 1", "fig:3 apple:2 pear:2 apples:1 kiwi:1 plum:1 ");
    assert_vocab("minCount 2", "fig:3 apple:2 pear:2 ");
    assert_vocab("minCount 1 maxVocab 2", "fig:3 apple:2 ");
}

TEST(a_given_vocabulary_is_kept_in_its_order)
{
    sv_corpus *corpus = corpus_of(TEXT, nullptr);
    sv_vocab *vocab = nullptr;
    sv_trainer *trainer = nullptr;
    sv_model *model = nullptr;
    OK(sv_vocab_create_from_words("kiwiabsentfig", (size_t[]){0, 4, 10, 13}, nullptr, 3, nullptr,
                                  &vocab, &error));
    OK(sv_trainer_create(corpus, vocab, nullptr, &trainer, &error));
    sv_vocab_destroy(vocab);
    OK(sv_trainer_run(trainer, nullptr, nullptr, &error));
    OK(sv_trainer_finish(trainer, &model, &error));
    assert_words(sv_model_vocab(model), "kiwi:1 absent:0 fig:3 ");
    sv_model_destroy(model);
    sv_trainer_destroy(trainer);
    sv_corpus_destroy(corpus);
}

TEST(a_bad_list_is_refused)
{
    sv_vocab *vocab = nullptr;
    FAILS(
        SV_ERROR_ARGUMENT, "word 1 of the list, 'a', is a repeat",
        sv_vocab_create_from_words("aa", (size_t[]){0, 1, 2}, nullptr, 2, nullptr, &vocab, &error));
    FAILS(
        SV_ERROR_ARGUMENT, "ends before it starts",
        sv_vocab_create_from_words("ab", (size_t[]){0, 2, 1}, nullptr, 2, nullptr, &vocab, &error));
    assert_null(vocab);
}

RUN_TESTS(T(words_go_by_count_and_then_by_bytes), T(a_given_vocabulary_is_kept_in_its_order),
          T(a_bad_list_is_refused))
