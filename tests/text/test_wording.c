/* What words a text has under each option, in the corpus and in queries alike. */
#include "corpus/corpus.h"
#include "corpus/wording.h"
#include "support.h"

/* The corpus as it was encoded, with a space between words and a '/' after each sentence. */
static char *spell_out(const sv_corpus *corpus)
{
    sv_buffer text = {};
    append(&text, "%s", "");
    for (uint64_t at = 0; at < sv_corpus_length(corpus); at++) {
        uint32_t code = 0;
        OK(sv_corpus_read(corpus, at, 1, &code, &error));
        sv_word word = {"/", 1};
        for (uint32_t i = 0; i < corpus->tally.words.count; i++)
            if (corpus->tally.entries[i].code == code)
                word = sv_word_table_at(&corpus->tally.words, i);
        append(&text, "%s%.*s", at ? " " : "", (int)word.length, word.bytes);
    }
    return text.bytes;
}

static void assert_query_becomes(const sv_corpus *corpus, const char *text, const char *expected)
{
    sv_vocab *vocab = nullptr;
    sv_wording wording = {};
    sv_clause clause;
    OK(sv_vocab_create(corpus, options_of("minCount 1"), &vocab, &error));
    OK(sv_wording_take_clause(&wording, vocab, &(sv_word){S(text)}, &clause, &error));
    sv_word words = clause.words;
    for (sv_word wanted = {S(expected)}, word; (word = sv_take_token(&wanted)).length > 0;)
        assert_true(sv_word_equals(word, (sv_word){S("/")}) ||
                    sv_word_equals(word, sv_take_token(&words)));
    assert_int_equal(sv_take_token(&words).length, 0);
    sv_wording_release(&wording);
    sv_vocab_destroy(vocab);
}

static void assert_corpus_words(sv_corpus *corpus, const char *text, const char *expected)
{
    char *actual = spell_out(corpus);
    assert_string_equal(actual, expected);
    assert_query_becomes(corpus, text, expected);
    free(actual);
    sv_corpus_destroy(corpus);
}

static void assert_words(const char *settings, const char *text, const char *expected)
{
    assert_corpus_words(corpus_of(text, options_of("%s", settings)), text, expected);
}

TEST(the_default_is_unicode_spaces_and_nfc)
{
    assert_words("", "so\u0302ng s\u00F4ng so\u0302ng", "s\u00F4ng s\u00F4ng s\u00F4ng /");
    assert_words("", "e\u0302\u0323 e\u0323\u0302", "\u1EC7 \u1EC7 /");
    assert_words("", "\u1112\u1161\u11AB \u212B", "\uD55C \u00C5 /");
    assert_words("", "a\u00A0b\u3000\u3000c\u2028d\uFEFFe", "a b c / d e /");
    assert_words("", "Hello, World", "Hello, World /");
    assert_words("text bytes", "so\u0302ng a\u00A0b", "so\u0302ng a\u00A0b /");
}

TEST(lower_case_and_splitting)
{
    assert_words("lowercase true", "HÀ Nội ΟΔΟΣ ПРИВЕТ", "hà nội οδος привет /");
    assert_words("splitPunctuation true", "\"don't,\" l\u2019eau 'tis dogs' a_b",
                 "\" don't , \" l\u2019eau ' tis dogs ' a_b /");
    assert_words("splitPunctuation true", "हिन्दी। x\u0301! 👩\u200D💻!",
                 "हिन्दी । x\u0301 ! 👩\u200D💻 ! /");
    assert_words("splitHan true", "河流abc入海", "河 流 abc 入 海 /");
    sv_corpus *corpus = nullptr;
    FAILS(SV_ERROR_OPTION, "rules out",
          sv_corpus_create(options_of("text bytes lowercase true"), &corpus, &error));
}

TEST(unsegmented_text_may_be_any_length)
{
    enum {
        CHARACTERS = 1200000
    };
    sv_buffer text = {};
    for (int i = 0; i < CHARACTERS / 2; i++)
        assert_true(sv_buffer_append(&text, S("河流")));
    append(&text, "%s", "");
    sv_corpus *corpus = corpus_of(text.bytes, options_of("splitHan true"));
    assert_int_equal(corpus->tokens, CHARACTERS);
    assert_int_equal(corpus->tally.words.count, 2);
    sv_corpus_destroy(corpus);
    free(text.bytes);
}

TEST(invalid_tokens_are_kept_and_counted)
{
    assert_words("lowercase true", "A\nCaf\xE9 B\nCaf\xE9", "a / Caf\xE9 b / Caf\xE9 /");
    sv_corpus *corpus = corpus_of("a\nb\ncaf\xE9 \xFF\ncaf\xE9", nullptr);
    sv_corpus_info info = {.size = sizeof info};
    OK(sv_corpus_describe(corpus, &info, &error));
    assert_int_equal(info.invalid_tokens, 3);
    assert_int_equal(info.first_invalid_line, 3);
    sv_corpus_destroy(corpus);
}

static sv_corpus *with_phrases(int passes, const char *text, const sv_vocab *parent)
{
    sv_corpus *corpus =
        corpus_of(text, options_of("phrases %d minCount 3 splitPunctuation true", passes));
    OK(sv_corpus_finish(corpus, parent, &error));
    return corpus;
}

TEST(phrases_grow_with_each_pass)
{
    sv_buffer text = {};
    for (int i = 0; i < 20; i++)
        append(&text, "a%d new york city b%d\nhà nội!\n", i, i);
    sv_corpus *once = with_phrases(1, text.bytes, nullptr);
    sv_corpus *twice = with_phrases(2, text.bytes, nullptr);
    assert_query_becomes(once, "in new york city, hà nội!", "in new_york city , hà_nội !");
    assert_query_becomes(twice, "new new york city", "new new_york_city");

    sv_vocab *vocab = nullptr;
    OK(sv_vocab_create(twice, nullptr, &vocab, &error));
    assert_int_equal(count_of(vocab, "new_york_city"), 20);
    assert_int_equal(count_of(vocab, "ha\u0300 nội"), 20);
    assert_int_equal(count_of(vocab, "york"), 0);
    sv_corpus *later = with_phrases(3, "to new york city new\nyork\nx y\nx y\nx y", vocab);
    char *words = spell_out(later);
    assert_string_equal(words, "to new_york_city new / york / x_y / x_y / x_y /");
    free(words);
    sv_vocab_destroy(vocab);
    sv_corpus_destroy(later);
    sv_corpus_destroy(twice);
    sv_corpus_destroy(once);

    sv_corpus *unfinished = corpus_of(text.bytes, options_of("phrases 1"));
    FAILS(SV_ERROR_STATE, "sv_corpus_finish", sv_vocab_create(unfinished, nullptr, &vocab, &error));
    sv_corpus_destroy(unfinished);
    free(text.bytes);
}

TEST(han_phrases_have_no_underscore)
{
    sv_buffer text = {};
    for (int i = 0; i < 20; i++)
        append(&text, "a%d 文件夹 b%d\ngnu版\n", i, i);
    sv_corpus *corpus = corpus_of(text.bytes, options_of("phrases 2 splitHan true"));
    sv_vocab *vocab = nullptr;
    OK(sv_corpus_finish(corpus, nullptr, &error));
    OK(sv_vocab_create(corpus, nullptr, &vocab, &error));
    assert_int_equal(count_of(vocab, "文件夹"), 20);
    assert_query_becomes(corpus, "新文件夹gnu版", "新 文件夹 gnu_版");
    sv_vocab_destroy(vocab);
    sv_corpus_destroy(corpus);
    free(text.bytes);
}

TEST(vietnamese_syllables_get_one_spelling)
{
    const char *settings = "language vi phrases 0 lowercase false";
    assert_words(settings, "hoà Khoẻ THUỶ uỷ hòan hùynh đoá hoà_bình hoa\u0300",
                 "hòa Khỏe THỦY ủy hoàn huỳnh đóa hòa_bình hòa /");
    assert_words(settings, "kĩ Lí mĩ quí sỹ mỳ Ðà", "kỹ Lý mỹ quý sĩ mì Đà /");
    assert_words(settings, "quý quà hoàng khuyến xoáy hoặc Chloé Noé lì tí kính của hòa",
                 "quý quà hoàng khuyến xoáy hoặc Chloé Noé lì tí kính của hòa /");
    assert_words("", "hoà kĩ", "hoà kĩ /");
}

static sv_corpus *with_list(const char *settings, const char *phrases, const char *text)
{
    sv_corpus *corpus = corpus_of(text, options_of("%s", settings));
    const list listed = list_of(phrases);
    OK(sv_corpus_add_phrases(corpus, listed.text, listed.offsets, listed.count, &error));
    OK(sv_corpus_finish(corpus, nullptr, &error));
    return corpus;
}

TEST(the_longest_listed_phrase_is_joined_and_never_just_its_start)
{
    const char *text = "Bank of New York City or bank of England in new york";
    sv_corpus *corpus =
        with_list("lowercase true", "New York|new_york city|bank of england|in", text);
    sv_corpus_info info = {.size = sizeof info};
    OK(sv_corpus_describe(corpus, &info, &error));
    assert_int_equal(info.phrases, 3);
    assert_int_equal(info.tokens, 7);
    assert_corpus_words(corpus, text, "bank of new_york_city or bank_of_england in new_york /");
    text = "去北京大学和北京T恤";
    assert_corpus_words(with_list("splitHan true", "北京|北京大学|T恤", text), text,
                        "去 北京大学 和 北京 T_恤 /");
}

/* By hand: of 54 tokens, "b c" scores 0.71, and "a b" scores 0.38. */
TEST(the_stronger_of_two_pairs_is_joined)
{
    sv_buffer text = {};
    for (int i = 0; i < 3; i++)
        append(&text, "a b c\nb c\nb c\nc\nc\na\nd%d e%d f%d g%d h%d i%d j%d k%d\n", i, i, i, i, i,
               i, i, i);
    static const char *const CASES[][2] = {{"left", "a_b c"}, {"strongest", "a b_c"}};
    for (size_t i = 0; i < SV_COUNT_OF(CASES); i++) {
        sv_corpus *corpus = corpus_of(
            text.bytes,
            options_of("phrases 1 minCount 2 phraseThreshold 0.2 phraseOrder %s", CASES[i][0]));
        OK(sv_corpus_finish(corpus, nullptr, &error));
        char *words = spell_out(corpus);
        assert_memory_equal(words, CASES[i][1], strlen(CASES[i][1]));
        assert_query_becomes(corpus, "a b c", CASES[i][1]);
        free(words);
        sv_corpus_destroy(corpus);
    }
    free(text.bytes);
}

/* One line, so that phrases lie across the places where the corpus is read in pieces. */
TEST(a_query_is_joined_as_its_corpus_was)
{
    sv_random random = {7};
    sv_buffer text = {};
    for (uint32_t i = 0, letter = 0; i < 70000; i++) {
        letter = (letter + 1 + sv_random_below(&random, 2 + letter)) % 9;
        append(&text, "%c ", 'a' + letter);
    }
    sv_corpus *corpus = with_list("phrases 2 phraseThreshold 0.05 phraseOrder strongest",
                                  "a b c d|c e g|a c", text.bytes);
    char *words = spell_out(corpus);
    assert_true(corpus->tokens < 40000);
    assert_query_becomes(corpus, text.bytes, words);
    free(words);
    free(text.bytes);
    sv_corpus_destroy(corpus);
}

RUN_TESTS(T(vietnamese_syllables_get_one_spelling),
          T(the_longest_listed_phrase_is_joined_and_never_just_its_start),
          T(the_stronger_of_two_pairs_is_joined), T(a_query_is_joined_as_its_corpus_was),
          T(the_default_is_unicode_spaces_and_nfc), T(lower_case_and_splitting),
          T(unsegmented_text_may_be_any_length), T(invalid_tokens_are_kept_and_counted),
          T(phrases_grow_with_each_pass), T(han_phrases_have_no_underscore))
