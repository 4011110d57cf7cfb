/* Partitioning a matrix's rows into the cells of an inverted file, as model/index.h describes. */
#ifndef SV_TRANSFORM_CELLS_H
#define SV_TRANSFORM_CELLS_H

#include "base/progress.h"
#include "model/index.h"
#include "model/rows.h"

constexpr uint32_t SV_NO_CELL = UINT32_MAX;

typedef struct sv_indexing {
    const sv_rows *rows;
    const sv_kernels *kernels;
    uint32_t threads;
    const sv_reporter *reporter;
    double share;    /* Progress is reported from 0 up to this fraction. */
    uint32_t *cells; /* receives each row's cell, or SV_NO_CELL for a row of zeros */
} sv_indexing;

/*
 * Makes every part of the index but the margins. The result does not depend on the number of
 * threads. Release the index even if this fails.
 */
sv_status sv_index_fill(sv_index *index, const sv_indexing *indexing, sv_error *error);

#endif
