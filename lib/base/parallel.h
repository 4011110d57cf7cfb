/* Running work on several threads. The caller is always worker 0, and no thread outlives a call. */
#ifndef SV_BASE_PARALLEL_H
#define SV_BASE_PARALLEL_H

#include "subvec.h"

typedef void (*sv_worker_fn)(void *context, uint32_t worker);

/* Runs `work` once on each of `threads` threads, or, if one cannot start, on none. */
sv_status sv_parallel_run(uint32_t threads, sv_worker_fn work, void *context, sv_error *error);

typedef sv_status (*sv_task_fn)(void *context, size_t first, size_t end, uint32_t worker,
                                sv_error *error);

/*
 * Splits [0, count) into tasks of `grain` items, which threads take in rising order. After a
 * failure no new task starts, and those under way finish, so the tasks that ran are always the
 * first ones.
 */
sv_status sv_parallel_for(uint32_t threads, size_t count, size_t grain, sv_task_fn task,
                          void *context, sv_error *error);

#endif
