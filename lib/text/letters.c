#include "text/letters.h"

#include "base/random.h"
#include "text/characters.h"

#include <utf8proc.h>

static bool marks_a_code(int32_t letter)
{
    if (letter < 0x80)
        return (letter >= '0' && letter <= '9') || letter == '/';
    return utf8proc_category(letter) == UTF8PROC_CATEGORY_ND;
}

bool sv_word_is_code(sv_word word)
{
    while (word.length > 0) {
        const int32_t letter = sv_take_character(&word);
        if (marks_a_code(letter))
            return true;
        if (letter < 0)
            word = (sv_word){word.bytes + 1, word.length - 1};
    }
    return false;
}

bool sv_letters_of(sv_word word, sv_letters *letters)
{
    for (letters->count = 0; word.length > 0; letters->count++) {
        const int32_t letter = sv_take_character(&word);
        if (letter < 0 || marks_a_code(letter) || letters->count == SV_MOST_LETTERS)
            return false;
        letters->at[letters->count] = letter;
    }
    return letters->count > 0;
}

sv_letters sv_letters_without(const sv_letters *letters, size_t place)
{
    sv_letters rest = *letters;
    rest.count--;
    memmove(rest.at + place, rest.at + place + 1, (rest.count - place) * sizeof *rest.at);
    return rest;
}

/*
 * The hash is a polynomial: the sum of (letter + 1) * base^place, scrambled. Deleting one letter
 * and deleting the next leave words that differ in only one place, so each sum follows from the one
 * before in constant time. Where the two letters are equal the words are too, and one is skipped.
 */
size_t sv_letters_hash_deletions(const sv_letters *letters, uint64_t hashes[SV_MOST_LETTERS + 1])
{
    const uint64_t base = 0x9E3779B97F4A7C15U;
    uint64_t sum = 0;
    for (size_t place = letters->count; place-- > 1;)
        sum = sum * base + (uint64_t)letters->at[place] + 1;
    size_t count = 0;
    hashes[count++] = sv_scramble(sum * base + (uint64_t)letters->at[0] + 1);
    hashes[count++] = sv_scramble(sum);
    uint64_t power = 1;
    for (size_t place = 1; place < letters->count; place++, power *= base) {
        const int64_t change = letters->at[place - 1] - letters->at[place];
        sum += (uint64_t)change * power;
        if (change != 0)
            hashes[count++] = sv_scramble(sum);
    }
    return count;
}

/*
 * The costs are negative log probabilities. A given letter can be left out, doubled or swapped in
 * only one way, but an inserted or substituted letter is one of dozens, so any one such slip is
 * less likely. None of this depends on the script.
 */
static constexpr float DOUBLING_COST = 3;
static constexpr float SWAP_COST = 4;
static constexpr float OMISSION_COST = 4;
static constexpr float INSERTION_COST = SV_DEAREST_SLIP;
static constexpr float SUBSTITUTION_COST = SV_DEAREST_SLIP;

/*
 * The cost of omitting or inserting the letter at `place`, which is less if it is a double letter.
 */
static float cost_at(const sv_letters *letters, size_t place, float usual)
{
    return place > 0 && letters->at[place] == letters->at[place - 1] ? DOUBLING_COST : usual;
}

static float lesser(float a, float b)
{
    return a < b ? a : b;
}

float sv_letters_slip_cost(const sv_letters *meant, const sv_letters *typed)
{
    /* costs[i][j] is for the first i letters that were meant, and the first j that were typed. */
    float costs[SV_MOST_LETTERS + 1][SV_MOST_LETTERS + 1];
    size_t same = 0;
    while (same < sv_min(meant->count, typed->count) && meant->at[same] == typed->at[same])
        same++;
    costs[same][same] = 0;
    for (size_t j = same; j < typed->count; j++)
        costs[same][j + 1] = costs[same][j] + cost_at(typed, j, INSERTION_COST);
    for (size_t i = same; i < meant->count; i++) {
        const float omission = cost_at(meant, i, OMISSION_COST);
        costs[i + 1][same] = costs[i][same] + omission;
        for (size_t j = same; j < typed->count; j++) {
            float least = costs[i][j] + (meant->at[i] == typed->at[j] ? 0 : SUBSTITUTION_COST);
            least = lesser(least, costs[i][j + 1] + omission);
            if (i > same && j > same && meant->at[i] == typed->at[j - 1] &&
                meant->at[i - 1] == typed->at[j])
                least = lesser(least, costs[i - 1][j - 1] + SWAP_COST);
            costs[i + 1][j + 1] =
                lesser(least, costs[i + 1][j] + cost_at(typed, j, INSERTION_COST));
        }
    }
    return costs[meant->count][typed->count];
}
