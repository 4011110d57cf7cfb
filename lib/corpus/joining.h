/*
 * How words are joined into phrases. A corpus and a query must do this alike.
 *
 * Joining goes in rounds: one for the phrases that the user listed, which may be of several words,
 * and then one for each pass that learnt pairs. A vocabulary of phrases has each one's words
 * between spaces, and in place of its count these marks:
 *
 *     bits 0 to 7     the passes that join it
 *     bits 8 to 39    its strength in each pass, four bits to a pass; 0 under phraseOrder left
 *     bit 62          it is listed
 *     bit 63          it is the start of a longer one that is listed
 */
#ifndef SV_CORPUS_JOINING_H
#define SV_CORPUS_JOINING_H

#include "text/normalise.h"

constexpr int SV_LISTED_ROUND = -1; /* The others have their passes' numbers. */
constexpr uint64_t SV_PHRASE_IS_LISTED = 1ULL << 62;
constexpr uint64_t SV_PHRASE_STARTS_LISTED = 1ULL << 63;
constexpr unsigned SV_PHRASE_STRENGTHS = 16;
constexpr size_t SV_MOST_PHRASE_WORDS = 32;

/* How many tokens past the first of a phrase may be looked at to decide on it. */
constexpr size_t SV_PHRASE_LOOK_AHEAD = SV_MOST_PHRASE_WORDS;
static_assert(SV_PHRASE_LOOK_AHEAD > SV_PHRASE_STRENGTHS);

/* A mask of the marks that give a phrase a part in this round. */
static inline uint64_t sv_marks_of_round(int round)
{
    return round == SV_LISTED_ROUND ? SV_PHRASE_IS_LISTED | SV_PHRASE_STARTS_LISTED : 1ULL << round;
}

static inline uint64_t sv_marks_of_pair(int pass, unsigned strength)
{
    return sv_marks_of_round(pass) | (uint64_t)strength << (SV_MOST_PHRASE_PASSES + 4 * pass);
}

/* What stands between two words of a phrase: an underscore, or '\0' for nothing. */
static inline char sv_phrase_glue(sv_text_rules rules, sv_word left, sv_word right)
{
    return sv_text_joins_directly(rules, left, right) ? '\0' : '_';
}

typedef struct sv_joiner {
    int round;
    /*
     * The marks of the phrase that these tokens make, or 0. It is 0 if the last is past the end of
     * the sentence, and no later token is then asked about.
     */
    uint64_t (*marks)(void *context, const uint32_t *tokens, size_t count);
    /* The token that they become. */
    uint32_t (*join)(void *context, const uint32_t *tokens, size_t count);
    void *context;
} sv_joiner;

/*
 * Joins in place the phrases that start among the first `*count` tokens, and no token twice.
 * Returns how many tokens are left, and sets `*count` to how many were consumed, which may be more.
 */
size_t sv_join_phrases(const sv_joiner *joiner, uint32_t *tokens, size_t *count);

#endif
