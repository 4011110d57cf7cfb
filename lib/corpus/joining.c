#include "corpus/joining.h"

/* The longest listed phrase that starts here, or else the one word. */
static size_t length_of_listed(const sv_joiner *joiner, const uint32_t *tokens)
{
    size_t longest = 1;
    for (size_t count = 2; count <= SV_MOST_PHRASE_WORDS; count++) {
        const uint64_t marks = joiner->marks(joiner->context, tokens, count);
        if (marks & SV_PHRASE_IS_LISTED)
            longest = count;
        if (!(marks & SV_PHRASE_STARTS_LISTED))
            break;
    }
    return longest;
}

/* The strength of the pair that starts here, or -1 if this pass does not join it. */
static int strength_of_pair(const sv_joiner *joiner, const uint32_t *tokens)
{
    const uint64_t marks = joiner->marks(joiner->context, tokens, 2);
    if (!(marks & sv_marks_of_round(joiner->round)))
        return -1;
    return (int)((marks >> (SV_MOST_PHRASE_PASSES + 4 * joiner->round)) % SV_PHRASE_STRENGTHS);
}

/*
 * Returns 2 if the pair that starts here is to be joined, and otherwise 1.
 *
 * Of two overlapping pairs the stronger is joined, or the left one if they are equal. So this
 * counts the run of ever stronger pairs that starts here. The last of the run is joined, which
 * rules out the one before it, which frees the one before that, and so on. The first pair is
 * therefore joined if the length of the run is odd.
 */
static size_t length_of_learnt(const sv_joiner *joiner, const uint32_t *tokens)
{
    size_t rising = 0;
    int last = -1;
    for (;;) {
        const int next = strength_of_pair(joiner, tokens + rising);
        if (next <= last)
            break;
        last = next;
        rising++;
    }
    return 1 + rising % 2;
}

size_t sv_join_phrases(const sv_joiner *joiner, uint32_t *tokens, size_t *count)
{
    size_t kept = 0;
    size_t at = 0;
    while (at < *count) {
        const size_t length = joiner->round == SV_LISTED_ROUND
                                  ? length_of_listed(joiner, tokens + at)
                                  : length_of_learnt(joiner, tokens + at);
        tokens[kept++] =
            length > 1 ? joiner->join(joiner->context, tokens + at, length) : tokens[at];
        at += length;
    }
    *count = at;
    return kept;
}
