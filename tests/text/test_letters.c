/* Slips of spelling, against a plain enumeration of them. */
#include "support.h"
#include "text/letters.h"

static sv_letters letters_of(const char *word)
{
    sv_letters letters;
    assert_true(sv_letters_of((sv_word){S(word)}, &letters));
    return letters;
}

static float cost_of(const char *meant, const char *typed)
{
    const sv_letters pair[] = {letters_of(meant), letters_of(typed)};
    return sv_letters_slip_cost(&pair[0], &pair[1]);
}

TEST(each_kind_of_slip_has_its_cost_in_any_script)
{
    NEAR(cost_of("letter", "letter"), 0, 0);
    NEAR(cost_of("letter", "leter"), 3, 0);
    NEAR(cost_of("until", "untill"), 3, 0);
    NEAR(cost_of("government", "goverment"), 4, 0);
    NEAR(cost_of("the", "hte"), 4, 0);
    NEAR(cost_of("argument", "arguement"), 7, 0);
    NEAR(cost_of("корова", "карова"), 7, 0);
    NEAR(cost_of("图书馆", "图馆书"), 4, 0);
    NEAR(cost_of("accommodate", "acomodate"), 6, 0);
}

TEST(codes_and_junk_are_not_spelt)
{
    static const char *const WORDS[] = {
        "b52", "a/b", "x٣y", "caf\xE9", "", "aaaaaaaaaabbbbbbbbbbccccccccccdddddddddde"};
    for (size_t i = 0; i < SV_COUNT_OF(WORDS); i++) {
        assert_false(sv_letters_of((sv_word){S(WORDS[i])}, &(sv_letters){}));
        assert_int_equal(sv_word_is_code((sv_word){S(WORDS[i])}), i < 3);
    }
}

static bool share_a_key(const sv_letters *a, const sv_letters *b)
{
    uint64_t hashes[2][SV_MOST_LETTERS + 1];
    const size_t counts[] = {sv_letters_hash_deletions(a, hashes[0]),
                             sv_letters_hash_deletions(b, hashes[1])};
    for (size_t i = 0; i < counts[0]; i++)
        for (size_t j = 0; j < counts[1]; j++)
            if (hashes[0][i] == hashes[1][j])
                return true;
    return false;
}

TEST(words_one_slip_apart_share_a_key)
{
    sv_random random = {1};
    for (int trial = 0; trial < 2000; trial++) {
        sv_letters word = {.count = 3 + sv_random_below(&random, SV_MOST_LETTERS - 2)};
        for (size_t i = 0; i < word.count; i++)
            word.at[i] = 0x430 + (int32_t)sv_random_below(&random, 3);
        const size_t place = sv_random_below(&random, (uint32_t)word.count - 1);
        sv_letters slips[] = {sv_letters_without(&word, place + (size_t)trial % 2), word, word};
        slips[1].at[place + (size_t)trial % 2] = 'x';
        slips[2].at[place] = word.at[place + 1];
        slips[2].at[place + 1] = word.at[place];
        for (size_t i = 0; i < SV_COUNT_OF(slips); i++) {
            assert_true(share_a_key(&word, &slips[i]));
            assert_true(sv_letters_slip_cost(&word, &slips[i]) <= SV_DEAREST_SLIP);
            assert_true(sv_letters_slip_cost(&slips[i], &word) <= SV_DEAREST_SLIP);
        }
        slips[1].at[place] = slips[1].at[place + 1] = 'x';
        assert_false(share_a_key(&word, &slips[1]));
    }
}

RUN_TESTS(T(each_kind_of_slip_has_its_cost_in_any_script), T(codes_and_junk_are_not_spelt),
          T(words_one_slip_apart_share_a_key))
