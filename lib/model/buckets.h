/*
 * The map from n-gram buckets to input rows. Most buckets have no row and count as zero, and
 * buckets that occur in exactly the same words share a row.
 *
 * A bitmap says which buckets are in use. With a running count beside each group of bits, a
 * population count gives a bucket's rank among those in use, which indexes the array of rows.
 */
#ifndef SV_MODEL_BUCKETS_H
#define SV_MODEL_BUCKETS_H

#include "base/error.h"
#include "io/image.h"

#define SV_NO_ROW UINT32_MAX

enum {
    SV_GROUP_BUCKETS = 32
};

typedef struct sv_bucket_group {
    uint32_t used;        /* a bit for each bucket */
    uint32_t used_before; /* in all earlier groups */
} sv_bucket_group;

typedef struct sv_buckets {
    uint32_t first_row; /* With no groups, as in fastText, every bucket has a row from here on. */
    const sv_image *image; /* where the arrays lie, if they are not ours */
    sv_bucket_group *groups;
    size_t group_count;
    uint32_t *rows; /* for each bucket in use, in order */
    size_t used_count;
} sv_buckets;

/* To build one: allocate, mark the buckets in use, rank them, and then fill `rows`. */
sv_status sv_buckets_allocate(sv_buckets *buckets, size_t bucket_count, sv_error *error);
sv_status sv_buckets_rank(sv_buckets *buckets, sv_error *error);
void sv_buckets_release(sv_buckets *buckets);

static inline void sv_buckets_mark(sv_buckets *buckets, uint32_t bucket)
{
    buckets->groups[bucket / SV_GROUP_BUCKETS].used |= 1U << bucket % SV_GROUP_BUCKETS;
}

/* __builtin_popcount would compile to a library call on the baseline instruction set. */
static inline uint32_t sv_count_bits(uint32_t bits)
{
    bits -= (bits >> 1) & 0x55555555U;
    bits = (bits & 0x33333333U) + ((bits >> 2) & 0x33333333U);
    return ((bits + (bits >> 4)) & 0x0F0F0F0FU) * 0x01010101U >> 24;
}

/* A bucket's place among those in use, or SV_NO_ROW. */
static inline uint32_t sv_buckets_place(const sv_buckets *buckets, uint32_t bucket)
{
    const sv_bucket_group group = buckets->groups[bucket / SV_GROUP_BUCKETS];
    const uint32_t bit = 1U << bucket % SV_GROUP_BUCKETS;
    return group.used & bit ? group.used_before + sv_count_bits(group.used & (bit - 1)) : SV_NO_ROW;
}

/*
 * Gives a bucket's input row, or SV_NO_ROW. Arrays that lie in a file are checked as they are read.
 */
static inline sv_status sv_buckets_find(const sv_buckets *buckets, uint32_t bucket, uint32_t *row,
                                        sv_error *error)
{
    if (!buckets->groups) {
        *row = buckets->first_row + bucket;
        return SV_OK;
    }
    SV_TRY(sv_image_check(buckets->image, &buckets->groups[bucket / SV_GROUP_BUCKETS],
                          sizeof *buckets->groups, error));
    const uint32_t place = *row = sv_buckets_place(buckets, bucket);
    if (place == SV_NO_ROW)
        return SV_OK;
    if (place >= buckets->used_count)
        return sv_fail(error, SV_ERROR_DATA, "the model is damaged: bucket %u is out of bounds",
                       bucket);
    SV_TRY(sv_image_check(buckets->image, &buckets->rows[place], sizeof *row, error));
    *row = buckets->rows[place];
    return SV_OK;
}

/* Some of a matrix's rows, and the buckets as they are when only those are left. Zero is empty. */
typedef struct sv_selection {
    uint32_t *rows; /* in rising order */
    size_t count;
    sv_buckets buckets;
} sv_selection;

/* `kept` has a flag for each of the `row_count` rows. Release the selection even if this fails. */
sv_status sv_buckets_select(const sv_buckets *buckets, size_t bucket_count, const bool *kept,
                            size_t row_count, sv_selection *selection, sv_error *error);
void sv_selection_release(sv_selection *selection);

/* sv_buckets_find, which also checks the row against the matrix. */
sv_status sv_buckets_find_within(const sv_buckets *buckets, uint32_t bucket, size_t row_count,
                                 uint32_t *row, sv_error *error);

#endif
