/*
 * The search behind neighbours, analogies and sums. Either scan.c goes over every word, or probe.c
 * over a few cells of the index. Both estimate scores from compact codes, and put the promising
 * words on a shortlist, which rescores them exactly.
 */
#ifndef SV_QUERY_SEARCH_H
#define SV_QUERY_SEARCH_H

#include "model/model.h"

/* The words of an analogy: a is to b as c is to what? */
constexpr size_t SV_MOST_TERMS = 3;

/* Rounding leaves the cosine of a vector with itself no lower than this. */
constexpr float SV_SAME_DIRECTION = 1 - 1e-6F;

typedef struct sv_question {
    /* Unit vectors: one for a search by cosine, or a, b and c for 3CosMul. */
    const float *units;
    size_t terms;
    const uint32_t *own_ids; /* of the query's words, which must not match, in rising order */
    size_t own_count;
    uint32_t first_id; /* No lower id may match. */
    bool answerable;   /* false if a word has no vector, or the sum is zero */
} sv_question;

/* For qsort and bsearch. */
int sv_compare_ids(const void *left, const void *right);

/* Levy and Goldberg's 3CosMul, on cosines moved to lie between 0 and 1. */
static inline float sv_three_cos_mul(float a, float b, float c)
{
    return (1 + b) * (1 + c) / (2 * (1 + a) + 4e-6F);
}

/* A caller's sv_search, checked and with its defaults filled in. */
typedef struct sv_searcher {
    const sv_model *model;
    sv_search search;
    size_t limit;
    uint64_t *excluded; /* a bit for each word, or NULL */

    /* sv_searcher_prepare sets `words`, and either `sketch` or `index`. */
    const sv_rows *words;
    const sv_sketch *sketch;
    const sv_index *index;
} sv_searcher;

/* Checks that `matches` has room for `count` queries. Release the searcher only on success. */
sv_status sv_searcher_init(sv_searcher *searcher, const sv_model *model, const sv_search *search,
                           size_t count, const sv_match *matches, size_t capacity, sv_error *error);
void sv_searcher_release(sv_searcher *searcher);

static inline bool sv_searcher_excludes(const sv_searcher *searcher, size_t id)
{
    return searcher->excluded && (searcher->excluded[id / 64] >> id % 64 & 1);
}

/* Gets ready to probe `index`, or with NULL to scan. */
sv_status sv_searcher_prepare(sv_searcher *searcher, const sv_index *index, sv_error *error);

/* Writes k matches for each question. All the questions have the same number of terms. */
sv_status sv_searcher_run(sv_searcher *searcher, const sv_question *questions, size_t count,
                          sv_match *matches, sv_error *error);

/* ask.c: searches for words whose ids are known, one to a query, or three to an analogy. */
sv_status sv_search_known(const sv_model *model, const uint32_t *ids, size_t count,
                          size_t words_each, const sv_search *search, sv_match *matches,
                          sv_error *error);

#endif
