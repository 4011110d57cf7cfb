/*
 * A stream of jobs that are worked on in parallel but begun and ended in order on the calling
 * thread, so that the result does not depend on the number of threads.
 */
#ifndef SV_BASE_PIPELINE_H
#define SV_BASE_PIPELINE_H

#include "subvec.h"

/*
 * A job is `job_size` bytes that are zero at first. Jobs are reused, so a buffer that one owns
 * serves again, until `release` frees it at the end of the run.
 */
typedef struct sv_pipeline {
    size_t job_size;
    /* Sets up the next job, or sets `*ended`. */
    sv_status (*begin)(void *context, void *job, bool *ended, sv_error *error);
    /*
     * Optional: whether `begin` would block. If so, it is not called until every earlier job has
     * ended, because the source may be waiting for those results.
     */
    bool (*would_wait)(const void *context);
    /* Runs on any thread. Its failure is reported when the job's turn to end comes. */
    sv_status (*work)(const void *context, void *job, sv_error *error);
    sv_status (*end)(void *context, void *job, sv_error *error);
    void (*release)(void *job);
} sv_pipeline;

sv_status sv_pipeline_run(const sv_pipeline *pipeline, uint32_t threads, void *context,
                          sv_error *error);

#endif
