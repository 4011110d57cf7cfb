/* The k best matches so far, as a heap with the worst of them first. Ties go to the lower id. */
#ifndef SV_MODEL_BEST_H
#define SV_MODEL_BEST_H

#include "subvec.h"

#include <math.h>

static inline bool sv_match_beats(sv_match a, sv_match b)
{
    return a.score > b.score || (a.score == b.score && a.id < b.id);
}

static inline void sv_best_clear(sv_match *best, size_t k)
{
    for (size_t i = 0; i < k; i++)
        best[i] = (sv_match){.id = SV_NO_WORD, .score = -INFINITY};
}

/* Puts `match` in place of the root, and sifts it down past any children that are worse. */
static inline void sv_best_replace_worst(sv_match *best, size_t k, sv_match match)
{
    size_t at = 0;
    for (size_t child = 1; child < k; at = child, child = 2 * at + 1) {
        child += child + 1 < k && sv_match_beats(best[child], best[child + 1]);
        if (!sv_match_beats(match, best[child]))
            break;
        best[at] = best[child];
    }
    best[at] = match;
}

static inline void sv_best_offer(sv_match *best, size_t k, sv_match match)
{
    if (sv_match_beats(match, best[0]))
        sv_best_replace_worst(best, k, match);
}

/* Heapsorts the matches, best first. Places that were never filled get a score of 0. */
static inline void sv_best_sort(sv_match *best, size_t k)
{
    for (size_t last = k; last-- > 0;) {
        const sv_match worst = best[0];
        sv_best_replace_worst(best, last, best[last]);
        best[last] = worst.id == SV_NO_WORD ? (sv_match){.id = SV_NO_WORD, .score = 0} : worst;
    }
}

#endif
