/* Deciding what a shrunk model keeps, and making it, with its rows still to be filled. */
#ifndef SV_TRANSFORM_OUTLINE_H
#define SV_TRANSFORM_OUTLINE_H

#include "model/model.h"

typedef struct sv_outline {
    sv_model *model;
    uint32_t *source_rows; /* for each of its input rows */
    uint64_t bytes;        /* as a .sv file */
} sv_outline;

/* Release the outline even if this fails. */
sv_status sv_outline_make(sv_outline *outline, const sv_model *source, const sv_options *options,
                          sv_error *error);
void sv_outline_release(sv_outline *outline);

#endif
