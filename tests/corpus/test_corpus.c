#include "corpus/corpus.h"
#include "planted.h"

#include <sys/stat.h>

static const char SMALL[] = "dim 8 minCount 1 thread 1 epoch 1 bucket 1000 t 0";

static sv_corpus_info describe(const sv_corpus *corpus)
{
    sv_corpus_info info = {.size = sizeof info};
    OK(sv_corpus_describe(corpus, &info, &error));
    return info;
}

/* Takes both corpora. */
static void assert_train_alike(sv_corpus *a, sv_corpus *b)
{
    sv_model *from_a = train_on_corpus(a, options_of(SMALL));
    sv_model *from_b = train_on_corpus(b, options_of(SMALL));
    assert_true(same_matrix(from_a, from_b, SV_MATRIX_WORDS));
    sv_model_destroy(from_a);
    sv_model_destroy(from_b);
    sv_corpus_destroy(a);
    sv_corpus_destroy(b);
}

static sv_corpus *empty_corpus(const sv_options *options)
{
    sv_corpus *corpus = nullptr;
    OK(sv_corpus_create(options, &corpus, &error));
    return corpus;
}

TEST(line_ends_bound_sentences_and_are_not_words)
{
    sv_corpus *corpus = corpus_of("a b\tc\r\n\r\n  \nb c\rc", nullptr);
    assert_int_equal(describe(corpus).tokens, 6);
    assert_int_equal(describe(corpus).sentences, 3);
    assert_int_equal(describe(corpus).distinct_words, 3);
    assert_train_alike(corpus, corpus_of("a b c\nb c\nc\n", nullptr));
}

static int64_t read_bytewise(void *user, void *buffer, size_t capacity)
{
    const char **next = user;
    assert_true(capacity > 0);
    if (**next == '!')
        return -7;
    *(char *)buffer = **next;
    return *(*next)++ != '\0';
}

static int32_t next_sentence(void *user, const char **text, const size_t **offsets, size_t *count)
{
    static const size_t places[] = {0, 3, 6, 11, 14};
    int *given = user;
    *text = "onetwothreeone";
    *offsets = places + (size_t)2 * (size_t)(*given % 2);
    *count = 2;
    return *given == 9 ? -1 : (*given)++ < 2;
}

TEST(every_kind_of_source_gives_the_same_corpus)
{
    const char *const text = "one two\nthree one";
    write_file("text", S(text));
    sv_corpus *corpus = empty_corpus(nullptr);
    OK(sv_corpus_add_file(corpus, "text", &error));
    assert_train_alike(corpus, corpus_of(text, nullptr));

    corpus = empty_corpus(nullptr);
    OK(sv_corpus_add_stream(corpus, read_bytewise, &(const char *){text}, &error));
    assert_train_alike(corpus, corpus_of(text, nullptr));

    corpus = empty_corpus(nullptr);
    OK(sv_corpus_add_sentences(corpus, next_sentence, &(int){0}, &error));
    assert_train_alike(corpus, corpus_of(text, nullptr));

    corpus = corpus_of("one two", nullptr);
    OK(sv_corpus_add_memory(corpus, S("three one"), &error));
    assert_train_alike(corpus, corpus_of(text, nullptr));
}

TEST(a_failed_source_spoils_the_corpus)
{
    sv_corpus *corpus = corpus_of("a b", nullptr);
    FAILS(SV_ERROR_IO, "'missing'", sv_corpus_add_file(corpus, "missing", &error));
    FAILS(SV_ERROR_CALLBACK, "returned -7 after byte 4",
          sv_corpus_add_stream(corpus, read_bytewise, &(const char *){"c d !"}, &error));
    sv_trainer *trainer = nullptr;
    FAILS(SV_ERROR_STATE, "incomplete",
          sv_trainer_create(corpus, nullptr, nullptr, &trainer, &error));
    sv_corpus_destroy(corpus);

    corpus = empty_corpus(nullptr);
    FAILS(SV_ERROR_CALLBACK, "sentence 1",
          sv_corpus_add_sentences(corpus, next_sentence, &(int){9}, &error));
    sv_corpus_destroy(corpus);
}

TEST(a_long_line_loses_nothing_on_any_number_of_threads)
{
    char *text = planted_text((planting){10, 50, 30000, ONE_LINE});
    assert_true(strlen(text) > 3 << 20);
    sv_corpus *corpus = corpus_of(text, options_of("thread 5"));
    assert_int_equal(describe(corpus).tokens, 12 * 30000);
    assert_int_equal(describe(corpus).sentences, 1);
    assert_int_equal(describe(corpus).distinct_words, 500);
    assert_train_alike(corpus, corpus_of(text, options_of("thread 1")));
    free(text);
}

TEST(ids_past_the_budget_go_to_a_nameless_file)
{
    char *text = planted_text((planting){10, 50, 30000, SHUFFLED});
    assert_int_equal(mkdir("temporary", 0700) | setenv("TMPDIR", "temporary", 1), 0);
    sv_corpus *corpus = corpus_of(text, options_of("corpusMemory 1"));
    assert_int_equal(describe(corpus).spilled_bytes, 4 * 13 * 30000 - (1 << 20));
    assert_int_equal(count_files("temporary"), 0);
    assert_train_alike(corpus, corpus_of(text, nullptr));

    assert_int_equal(setenv("TMPDIR", "missing", 1), 0);
    corpus = empty_corpus(options_of("corpusMemory 0"));
    FAILS(SV_ERROR_IO, "temporary file in 'missing'",
          sv_corpus_add_memory(corpus, S(text), &error));
    sv_corpus_destroy(corpus);
    free(text);
}

TEST(endless_distinct_words_are_counted_in_bounded_memory)
{
    enum {
        RARE = 600000
    };
    sv_buffer text = {};
    for (int i = 0; i < RARE; i++)
        append(&text, "common rare%d\n", i);
    sv_corpus *corpus = corpus_of(text.bytes, options_of("vocabMemory 1"));
    assert_true(corpus->tally.code_count < RARE / 5);
    assert_int_equal(describe(corpus).forgotten_tokens + describe(corpus).distinct_words, RARE + 1);

    /* A code that was given out again must not turn an old word into a new one. */
    const size_t length = sv_corpus_length(corpus);
    uint32_t *codes = allocate(length, sizeof *codes);
    uint64_t *uses = allocate(corpus->tally.code_count, sizeof *uses);
    OK(sv_corpus_read(corpus, 0, length, codes, &error));
    for (size_t i = 0; i < length; i++)
        uses[codes[i]]++;
    assert_int_equal(uses[codes[0]], RARE);
    for (uint32_t i = 0; i < corpus->tally.words.count; i++)
        assert_int_equal(uses[corpus->tally.entries[i].code], corpus->tally.entries[i].count);
    free(uses);
    free(codes);
    free(text.bytes);
    sv_corpus_destroy(corpus);
}

static void append_repeated(sv_buffer *text, const char *piece, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += strlen(piece))
        require(sv_buffer_append(text, piece, strlen(piece)));
}

TEST(a_word_past_the_limit_is_skipped_whole_and_counted)
{
    static const char *const AROUND[][2] = {
        {"a b\nc d e\nf ", " g\nh i"},
        {"\n{\"text\":\"a b\\nc d e\"}\n{\"text\":\"f ", " g\\nh i\"}"},
        {"id,text\n1,a b\n2,\"c d e\nf ", " g\nh i\""}};
    static const size_t LENGTHS[] = {SV_MOST_WORD_BYTES + 4, 2 * SV_MOST_WORD_BYTES + 40};
    for (size_t i = 0; i < SV_COUNT_OF(AROUND) * SV_COUNT_OF(LENGTHS); i++) {
        sv_buffer text = {};
        append(&text, "%s", AROUND[i / 2][0]);
        append_repeated(&text, "iVB+", LENGTHS[i % 2]);
        append(&text, "%s", AROUND[i / 2][1]);
        sv_corpus *corpus = corpus_of(text.bytes, nullptr);
        assert_int_equal(describe(corpus).overlong_tokens, 1);
        assert_int_equal(describe(corpus).first_overlong_line, 3);
        assert_string_equal(describe(corpus).first_overlong_source, "the text");
        assert_train_alike(corpus, corpus_of("a b\nc d e\nf g\nh i", nullptr));
        free(text.bytes);
    }
}

static sv_status finish_text(const sv_buffer *text, const char *options)
{
    sv_corpus *corpus = empty_corpus(options_of("%s", options));
    OK(sv_corpus_add_memory(corpus, text->bytes, text->length, &error));
    const sv_status status = sv_corpus_finish(corpus, nullptr, &error);
    sv_corpus_destroy(corpus);
    return status;
}

TEST(text_that_is_mostly_not_split_into_words_is_refused_with_the_remedy)
{
    static const char *const ENDINGS[] = {"，", "。\n"};
    for (size_t i = 0; i < SV_COUNT_OF(ENDINGS); i++) {
        sv_buffer text = {};
        append_repeated(&text, "word ", 500000);
        append(&text, "\n");
        OK(finish_text(&text, ""));
        while (text.length < (i == 0 ? 2500000 : 1000000))
            append(&text, "长江是亚洲最长的河流它发源于青藏高原最后流入东海%s", ENDINGS[i]);
        FAILS(SV_ERROR_LIMIT, "line 2: here and in much of the text", finish_text(&text, ""));
        assert_non_null(strstr(error.message, "splitHan"));
        if (i > 0) {
            OK(finish_text(&text, "splitHan true"));
            OK(finish_text(&text, "text bytes"));
        }
        free(text.bytes);
    }
}

RUN_TESTS(T(line_ends_bound_sentences_and_are_not_words),
          T(every_kind_of_source_gives_the_same_corpus), T(a_failed_source_spoils_the_corpus),
          T(a_long_line_loses_nothing_on_any_number_of_threads),
          T(ids_past_the_budget_go_to_a_nameless_file),
          T(endless_distinct_words_are_counted_in_bounded_memory),
          T(a_word_past_the_limit_is_skipped_whole_and_counted),
          T(text_that_is_mostly_not_split_into_words_is_refused_with_the_remedy))
