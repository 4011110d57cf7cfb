/* A cluster in one process: each rank is a thread, and messages are copied between them. */
#ifndef TESTS_RANKS_H
#define TESTS_RANKS_H

#include "subvec.h"

enum {
    MOST_RANKS = 8
};

/* Runs on its own thread, so it must report by its result and not by CMocka's assertions. */
typedef sv_status (*rank_fn)(const sv_cluster *cluster, void *user, sv_error *error);

/* Fills an outcome for each rank. Once any rank has returned, the others' exchanges fail. */
void run_ranks(uint32_t count, rank_fn work, void *user, sv_error *outcomes);

#endif
