#include "base/progress.h"

#include "base/error.h"
#include "base/system.h"

sv_reporter sv_reporter_start(sv_progress_fn progress, void *user, const char *job)
{
    return (sv_reporter){
        .progress = progress, .user = user, .job = job, .start_time = sv_seconds()};
}

sv_status sv_report(const sv_reporter *reporter, double fraction, uint32_t worker, sv_error *error)
{
    if (!reporter->progress || worker != 0)
        return SV_OK;
    sv_progress progress = {.size = sizeof progress, .fraction = fraction};
    if (fraction > 0)
        progress.seconds_left = (sv_seconds() - reporter->start_time) * (1 / fraction - 1);
    return reporter->progress(reporter->user, &progress) == 0
               ? SV_OK
               : sv_fail(error, SV_ERROR_CANCELLED, "%s was cancelled", reporter->job);
}
