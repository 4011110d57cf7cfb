/* The exact search behind neighbours and analogies. */
#ifndef SV_QUERY_SEARCH_H
#define SV_QUERY_SEARCH_H

#include "model/model.h"

enum {
    SV_MOST_TERMS = 3
};

typedef struct sv_question {
    const uint32_t *own_ids; /* of the query's words, which must not match, in rising order */
    size_t own_count;
    bool answerable;
} sv_question;

/* For qsort and bsearch. */
int sv_compare_ids(const void *left, const void *right);

/* A caller's sv_search, checked. */
typedef struct sv_searcher {
    const sv_model *model;
    sv_search search;
    size_t limit;
    uint64_t *excluded; /* a bit for each word, or NULL */
} sv_searcher;

/* Checks that `count` queries fit. Release the searcher only if this succeeds. */
sv_status sv_searcher_init(sv_searcher *searcher, const sv_model *model, const sv_search *search,
                           size_t count, const sv_match *matches, size_t capacity, sv_error *error);
void sv_searcher_release(sv_searcher *searcher);

static inline bool sv_searcher_excludes(const sv_searcher *searcher, size_t id)
{
    return searcher->excluded && (searcher->excluded[id / 64] >> id % 64 & 1);
}

/* Each question has `terms` unit vectors: one to be near by cosine, or a, b and c for 3CosMul. */
sv_status sv_searcher_run(const sv_searcher *searcher, const sv_question *questions,
                          const float *vectors, size_t count, size_t terms, sv_match *matches,
                          sv_error *error);

/* ask.c: sv_model_search_analogies, for words whose ids are known. */
sv_status sv_search_known_analogies(const sv_model *model, const uint32_t *ids, size_t count,
                                    const sv_search *search, sv_match *matches, sv_error *error);

#endif
