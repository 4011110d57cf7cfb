/*
 * An index for approximate search: an inverted file, with RaBitQ's codes (Gao and Long, 2024).
 *
 * Each word's unit vector is centred and rotated to give a point. That keeps distances, and the
 * cosine of two words is 1 - distance^2 / 2. K-means sorts the points into cells. A point is stored
 * as the signs of its residual r from its cell's centroid c, and two numbers. For a query's point
 * q,
 *
 *     |q - point|^2 = |q - c|^2 + |r|^2 - 2 (q - c) . r,
 *
 * and since the rotation is random, (q - c) . r is estimated without bias by
 *
 *     scale * (q - c) . signs,   where scale = |r|^2 / (r . signs).
 *
 * All of this that does not depend on q is the word's offset. The centroids are byte codes, whose
 * score for q is q . c - |c|^2 / 2. Words whose vectors are zero are left out.
 */
#ifndef SV_MODEL_INDEX_H
#define SV_MODEL_INDEX_H

#include "base/arena.h"
#include "io/image.h"
#include "model/coding.h"

typedef struct sv_cell {
    uint32_t first_block;
    uint32_t block_count;
    float radius; /* the root of its residuals' mean square */
} sv_cell;

/* Files store the parts in this order. */
typedef enum sv_index_part {
    SV_INDEX_MEAN,      /* a float for each dimension */
    SV_INDEX_ROTATION,  /* the signs of each round */
    SV_INDEX_CENTROIDS, /* blocks of byte codes */
    SV_INDEX_CELLS,
    SV_INDEX_BLOCKS,  /* of sign codes, each followed by the ids of its rows */
    SV_INDEX_MARGINS, /* floats in rising order; query/probe.h says what they mean */
    SV_INDEX_PARTS
} sv_index_part;

/* Zero is no index. */
typedef struct sv_index {
    size_t dim;
    size_t width; /* of a point */
    struct {
        void *items;
        size_t count;
    } parts[SV_INDEX_PARTS];
    const sv_image *image; /* where the parts lie, unless they are in `memory` */
    sv_arena memory;
} sv_index;

/* An index with no parts yet. */
sv_index sv_index_outline(size_t dim);
void sv_index_release(sv_index *index);

static inline bool sv_index_exists(const sv_index *index)
{
    return index->parts[SV_INDEX_CELLS].items;
}

size_t sv_index_item_size(const sv_index *index, sv_index_part part);

static inline void *sv_index_item(const sv_index *index, sv_index_part part, size_t item)
{
    return (char *)index->parts[part].items + item * sv_index_item_size(index, part);
}

static inline uint32_t *sv_index_block_ids(const sv_index *index, const sv_code_block *block)
{
    return (uint32_t *)((char *)block + sv_sign_block_size(index->width));
}

/* Makes room for a part, with zeros. */
sv_status sv_index_allocate(sv_index *index, sv_index_part part, size_t count, sv_error *error);

/* Whether the numbers of items in the parts agree with each other. */
bool sv_index_parts_fit(const sv_index *index);

/* Vouches for every part but the blocks, which are verified as they are visited. */
sv_status sv_index_verify(const sv_index *index, sv_error *error);

/* Writes the point of a unit vector: `width` floats. */
void sv_index_transform(const sv_index *index, const float *unit, float *point);

/* Scores a point against every centroid, in whole blocks, and returns the nearest cell. */
size_t sv_index_score_cells(const sv_index *index, const sv_kernels *kernels, const float *point,
                            float *scores);

#endif
