/* Telling the caller how far a long job has come, and letting it cancel. */
#ifndef SV_BASE_PROGRESS_H
#define SV_BASE_PROGRESS_H

#include "subvec.h"

typedef struct sv_reporter {
    sv_progress_fn progress; /* may be NULL */
    void *user;
    const char *job; /* for the message, such as "shrinking" */
    double start_time;
} sv_reporter;

sv_reporter sv_reporter_start(sv_progress_fn progress, void *user, const char *job);

/*
 * Reports a fraction from 0 to 1, and fails if the caller cancels. Only worker 0 is the caller's
 * own thread, so any other reports nothing.
 */
sv_status sv_report(const sv_reporter *reporter, double fraction, uint32_t worker, sv_error *error);

#endif
