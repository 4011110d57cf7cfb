/* Writing the rows of a matrix: blocks of rows are encoded in parallel, and written in order. */
#ifndef SV_FORMATS_ROW_WRITER_H
#define SV_FORMATS_ROW_WRITER_H

#include "io/output.h"

typedef struct sv_row_writer {
    size_t row_count;
    size_t dim;
    /* Appends the file's bytes for the rows [first, end) to an empty buffer, on any thread. */
    sv_status (*encode)(const void *context, size_t first, size_t end, sv_buffer *bytes,
                        sv_error *error);
    const void *context;
} sv_row_writer;

sv_status sv_row_writer_run(const sv_row_writer *writer, uint32_t threads, sv_output *output,
                            sv_error *error);

#endif
