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

/* It is -1 for a pair that this pass does not join. */
static int strength_of_pair(const sv_joiner *joiner, const uint32_t *tokens)
{
    const uint64_t marks = joiner->marks(joiner->context, tokens, 2);
    if (!(marks & sv_marks_of_round(joiner->round)))
        return -1;
    return (int)((marks >> (SV_MOST_PHRASE_PASSES + 4 * joiner->round)) % SV_PHRASE_STRENGTHS);
}

/*
 * Where pairs overlap, the stronger is joined, and of equals the left one. So in a run of ever
 * stronger pairs, the last is joined, which frees the one two before it, and so on back.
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
