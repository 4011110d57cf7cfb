/*
 * The input rows of a stretch, as tiles pass over it. Each word is announced, so that its rows can
 * be fetched; it arrives before the first tile that reads it, and leaves after the last.
 */
#ifndef SV_TRAIN_VISITS_H
#define SV_TRAIN_VISITS_H

#include "train/worker.h"

void sv_visits_plan(sv_worker *worker);

/* Each takes the positions from `first` up to `end`. */
void sv_visits_announce(sv_worker *worker, size_t first, size_t end);
void sv_visits_arrive(sv_worker *worker, size_t first, size_t end);
void sv_visits_leave(sv_worker *worker, size_t first, size_t end);

#endif
