/* How a pass joins pairs into phrases. A corpus and a query must do this alike. */
#ifndef SV_CORPUS_JOINING_H
#define SV_CORPUS_JOINING_H

#include "text/normalise.h"

/* What stands between the two words of a phrase: an underscore, or '\0' for nothing. */
static inline char sv_phrase_glue(sv_text_rules rules, sv_word left, sv_word right)
{
    return sv_text_joins_directly(rules, left, right) ? '\0' : '_';
}

/* Gives the token that a pair becomes, or SV_NO_WORD if it is no phrase. */
typedef uint32_t (*sv_join_fn)(void *context, const uint32_t pair[2]);

/*
 * Joins in place from the left, and no token twice. tokens[*count] is read too, as the right half
 * of the last pair. Returns how many tokens are left, and sets *count to how many were consumed.
 */
static inline size_t sv_join_from_left(uint32_t *tokens, size_t *count, sv_join_fn join,
                                       void *context)
{
    size_t kept = 0;
    size_t i = 0;
    while (i < *count) {
        const uint32_t phrase = join(context, tokens + i);
        tokens[kept++] = phrase == SV_NO_WORD ? tokens[i] : phrase;
        i += phrase == SV_NO_WORD ? 1 : 2;
    }
    *count = i;
    return kept;
}

#endif
