/*
 * The input rows of a stretch, as tiles pass over it. Each word is announced, so that its rows can
 * be fetched; it arrives before the first tile that reads it, and leaves after the last.
 */
#ifndef SV_TRAIN_VISITS_H
#define SV_TRAIN_VISITS_H

#include "train/bags.h"

/* A use of a word at which its bag is read. */
typedef struct sv_sync {
    uint32_t position;
    uint32_t cache_row; /* SV_NO_ROW for a word that is composed just for this visit */
    const sv_member *members;
    size_t member_count;
} sv_sync;

typedef struct sv_visits {
    sv_sync *syncs; /* in order, and ended by one that is never reached */
    /* The first sync that is still to be... */
    const sv_sync *scouted;
    const sv_sync *announced;
    const sv_sync *arrived;
    const sv_sync *left;
} sv_visits;

struct sv_worker;

void sv_visits_plan(struct sv_worker *worker);

/* Each takes the positions before `end`. */
void sv_visits_announce(struct sv_worker *worker, size_t first, size_t end);
void sv_visits_arrive(struct sv_worker *worker, size_t end);
void sv_visits_leave(struct sv_worker *worker, size_t end);

#endif
