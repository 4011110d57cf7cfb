/* Building an index, and calibrating the margins that query/probe.h describes. */
#ifndef SV_QUERY_INDEXING_H
#define SV_QUERY_INDEXING_H

#include "base/progress.h"
#include "model/model.h"

/* Progress is reported from 0 up to `share`. Release the index even if this fails. */
sv_status sv_index_make(sv_index *index, const sv_model *model, uint32_t threads,
                        const sv_reporter *reporter, double share, sv_error *error);

#endif
