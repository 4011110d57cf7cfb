/* The expected values are fastText's. */
#include "support.h"
#include "text/ngrams.h"

static void assert_ngrams(const char *word, int shortest, int longest, const char *expected)
{
    sv_buffer listed = {};
    append(&listed, "%s", "");
    for (sv_ngrams ngrams = sv_ngrams_of(S(word), options_of("minn %d maxn %d", shortest, longest));
         sv_ngrams_next(&ngrams); append(&listed, " "))
        for (size_t at = ngrams.start; at < ngrams.end; at++)
            append(&listed, "%c", sv_ngrams_byte(&ngrams, at));
    assert_string_equal(listed.bytes, expected);
    free(listed.bytes);
}

TEST(ngrams_come_by_start_and_then_length)
{
    assert_ngrams("cat", 3, 6, "<ca <cat <cat> cat cat> at> ");
    assert_ngrams("where", 3, 3, "<wh whe her ere re> ");
    assert_ngrams("ab", 1, 2, "<a a ab b b> ");
    assert_ngrams("a", 4, 6, "");
    assert_ngrams("</s>", 3, 6, "");
}

TEST(ngrams_count_characters_and_not_bytes)
{
    assert_ngrams("中é", 2, 3, "<中 <中é 中é 中é> é> ");
    assert_ngrams("\x80x", 2, 2, "<\x80x x> ");
}

static uint32_t first_bucket(const char *word, int characters)
{
    sv_ngrams ngrams = sv_ngrams_of(S(word), options_of("minn %d maxn 6", characters));
    assert_true(sv_ngrams_next(&ngrams));
    return sv_ngrams_bucket(&ngrams);
}

TEST(bytes_are_sign_extended_before_hashing)
{
    assert_int_equal(first_bucket("where", 3), 167652);
    assert_int_equal(first_bucket("é", 3), 806231);
}

RUN_TESTS(T(ngrams_come_by_start_and_then_length), T(ngrams_count_characters_and_not_bytes),
          T(bytes_are_sign_extended_before_hashing))
