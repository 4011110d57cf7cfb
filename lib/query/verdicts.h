/* Reading one record's part of an sv_verdicts. */
#ifndef SV_QUERY_VERDICTS_H
#define SV_QUERY_VERDICTS_H

#include "subvec.h"

static inline bool sv_verdict_has_labels(const sv_verdicts *verdicts, size_t record)
{
    return verdicts->label_offsets[record + 1] > verdicts->label_offsets[record];
}

static inline bool sv_verdict_wants(const sv_verdicts *verdicts, size_t record, uint32_t label)
{
    for (size_t i = verdicts->label_offsets[record]; i < verdicts->label_offsets[record + 1]; i++)
        if (verdicts->labels[i] == label)
            return true;
    return false;
}

#endif
