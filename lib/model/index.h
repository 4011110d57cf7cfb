/*
 * An index for approximate search: an inverted file whose vectors are stored as RaBitQ codes (Gao
 * and Long, 2024).
 *
 * Each word's unit vector is centred and randomly rotated, and the result is called its point.
 * Neither step changes distances, so the cosine of two words is 1 - distance^2 / 2. K-means
 * partitions the points into cells, and each cell has an inverted list of its members. A member is
 * stored as two floats and the signs of its residual r, which is the point minus the cell's
 * centroid c. For a query's point q,
 *
 *     |q - point|^2 = |q - c|^2 + |r|^2 - 2 (q - c) . r,
 *
 * and because the rotation is random, (q - c) . r is estimated without bias by
 *
 *     scale * (q - c) . signs,   where scale = |r|^2 / (r . signs).
 *
 * The two floats are this scale and an offset, which collects the terms that do not depend on q.
 * The centroids are stored as byte codes. A centroid's score for q is q . c - |c|^2 / 2, so the
 * nearest centroid has the highest score. Words whose vectors are zero are left out.
 *
 * transform/cells.c builds an index, and query/probe.c searches one.
 */
#ifndef SV_MODEL_INDEX_H
#define SV_MODEL_INDEX_H

#include "base/arena.h"
#include "io/image.h"
#include "model/coding.h"

/* A cell, whose inverted list is a run of blocks. */
typedef struct sv_cell {
    uint32_t first_block;
    uint32_t block_count;
    float radius; /* the root mean square of its residuals' lengths */
} sv_cell;

/* Files store the parts in this order. */
typedef enum sv_index_part {
    SV_INDEX_MEAN,      /* a float for each dimension */
    SV_INDEX_ROTATION,  /* random signs, for each round of sv_rotate */
    SV_INDEX_CENTROIDS, /* blocks of byte codes */
    SV_INDEX_CELLS,
    SV_INDEX_BLOCKS,  /* blocks of sign codes, each followed by the ids of its rows */
    SV_INDEX_MARGINS, /* floats in rising order, which query/probe.h explains */
    SV_INDEX_PARTS
} sv_index_part;

/* A zeroed struct means that there is no index. */
typedef struct sv_index {
    size_t dim;
    size_t width; /* the floats in a point: `dim`, rounded up */
    struct {
        void *items;
        size_t count;
    } parts[SV_INDEX_PARTS];
    const sv_image *image; /* the file that holds the parts, or NULL if they are in `memory` */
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

/* The block that holds a cell's centroid, in row `cell % SV_BLOCK_ROWS`. */
static inline sv_code_block *sv_index_centroid_block(const sv_index *index, size_t cell)
{
    return sv_index_item(index, SV_INDEX_CENTROIDS, cell / SV_BLOCK_ROWS);
}

/* The word ids of a block of sign codes. An unused row has SV_NO_WORD. */
static inline uint32_t *sv_index_block_ids(const sv_index *index, const sv_code_block *block)
{
    return (uint32_t *)((char *)block + sv_sign_block_size(index->width));
}

/* Allocates a part of `count` zeroed items. */
sv_status sv_index_allocate(sv_index *index, sv_index_part part, size_t count, sv_error *error);

/* Whether the numbers of items in the parts agree with each other. */
bool sv_index_parts_fit(const sv_index *index);

/* Verifies the checksums of every part but the blocks, which are verified as they are probed. */
sv_status sv_index_verify(const sv_index *index, sv_error *error);

/* Writes the point of a unit vector: `width` floats. */
void sv_index_transform(const sv_index *index, const float *unit, float *point);

/*
 * Scores a point against every centroid, and returns the nearest cell. `scores` needs room for the
 * number of cells rounded up to whole blocks.
 */
size_t sv_index_score_cells(const sv_index *index, const sv_kernels *kernels, const float *point,
                            float *scores);

#endif
