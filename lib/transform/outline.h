/*
 * The first half of shrinking: deciding which words and rows to keep, and how to store them. The
 * result is an outline, which is the smaller model complete but for the values in its rows.
 * shrink.c fills those in.
 */
#ifndef SV_TRANSFORM_OUTLINE_H
#define SV_TRANSFORM_OUTLINE_H

#include "model/model.h"

typedef struct sv_outline {
    sv_model *model;
    uint32_t *source_rows; /* for each of its input rows, the source's row */
    uint64_t bytes;        /* its size as a .sv file */
} sv_outline;

/* Release the outline even if this fails. */
sv_status sv_outline_make(sv_outline *outline, const sv_model *source, const sv_options *options,
                          sv_error *error);
/* prune.c: the same for a classifier, which keeps its input and output rows, but no `words`. */
sv_status sv_outline_make_classifier(sv_outline *outline, const sv_model *source,
                                     const sv_options *options, sv_error *error);
void sv_outline_release(sv_outline *outline);

constexpr size_t SV_USUAL_PART_DIM = 2;

/* Option dsub alone asks for product quantisation. */
static inline int64_t sv_chosen_storage(const sv_options *options)
{
    if (options->storage != SV_AUTO)
        return options->storage;
    return options->part_dim == SV_AUTO ? SV_STORAGE_INT8 : SV_STORAGE_PRODUCT;
}

static inline size_t sv_chosen_part_dim(const sv_options *options)
{
    return options->part_dim == SV_AUTO ? SV_USUAL_PART_DIM : (size_t)options->part_dim;
}

/* The description of a matrix that has not been allocated yet. */
static inline sv_rows sv_rows_shape(size_t count, size_t dim, int64_t storage, size_t part_dim)
{
    return (sv_rows){.count = count,
                     .dim = dim,
                     .storage = storage,
                     .part_dim = storage == SV_STORAGE_PRODUCT ? sv_min(part_dim, dim) : 0};
}

#endif
