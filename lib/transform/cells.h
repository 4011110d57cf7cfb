/* Sorting a matrix's rows into the cells of an index. model/index.h describes the result. */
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
    double share;    /* of the reporter's job that this work is, from its start */
    uint32_t *cells; /* receives each row's cell, or SV_NO_CELL for a row of zeros */
} sv_indexing;

/* Makes every part but the reaches, whatever the number of threads. Release the index in any case.
 */
sv_status sv_index_fill(sv_index *index, const sv_indexing *indexing, sv_error *error);

#endif
