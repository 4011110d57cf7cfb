/* The parts of fastText's format that only an .ftz has: pruned buckets and quantised matrices. */
#ifndef SV_FORMATS_FASTTEXT_QUANTISED_H
#define SV_FORMATS_FASTTEXT_QUANTISED_H

#include "formats/cursor.h"
#include "io/output.h"
#include "model/model.h"

/* Reads `count` pairs of a bucket that survived pruning and its row among the n-gram rows. */
sv_status sv_ftz_read_kept_buckets(sv_cursor *cursor, sv_model *model, int64_t count,
                                   sv_error *error);

/* Reads what follows a quantised matrix's shape. The count and dim of `rows` must be set. */
sv_status sv_ftz_read_rows(sv_cursor *cursor, bool has_norms, sv_rows *rows, sv_error *error);

/* Writes the list of kept buckets, if the model is pruned, and then the input matrix. */
sv_status sv_ftz_write_input(const sv_model *model, sv_output *output, sv_error *error);

/* Writes a matrix of the `count` rows that `order` lists, or of the first rows if it is NULL. */
sv_status sv_ftz_write_rows(const sv_rows *rows, const uint32_t *order, size_t count,
                            sv_output *output, sv_error *error);

#endif
