/*
 * The negatives that tiles share. Fetching a row costs more than using it, so each group that is
 * drawn serves several tiles. Those lie some way apart, because neighbouring tiles have like
 * contexts and would push the row the same way.
 */
#ifndef SV_TRAIN_NEGATIVES_H
#define SV_TRAIN_NEGATIVES_H

#include "train/plan.h"

typedef struct sv_negatives {
    float **drawn; /* a queue of output rows, with room for sv_negatives_capacity */
    size_t next;
    size_t end;
} sv_negatives;

size_t sv_negatives_capacity(const sv_plan *plan);

struct sv_worker;

/* Lists the next tile's negatives, and asks for those of a later tile to be fetched. */
void sv_negatives_next(struct sv_worker *worker, float **rows);

#endif
