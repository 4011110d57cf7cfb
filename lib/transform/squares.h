/*
 * Functions of square matrices. Each matrix is `dim` rows of floats, padded with zeros to whole
 * cache lines.
 *
 * They take a few products on our own kernels and threads. LAPACK's decompositions are several
 * times slower, and use OpenBLAS's threads, whose number could change a repeatable run's bits.
 */
#ifndef SV_TRANSFORM_SQUARES_H
#define SV_TRANSFORM_SQUARES_H

#include "kernels/kernels.h"

typedef struct sv_squares {
    const sv_kernels *kernels;
    size_t dim;
    size_t width; /* the floats in a row */
    uint32_t threads;
    float *scratch; /* three matrices */
} sv_squares;

/* matrix = factor * matrix + diagonal * I */
void sv_square_scale(const sv_squares *squares, float *matrix, double factor, double diagonal);

/*
 * Replaces a covariance by the symmetric matrix that scales each principal axis by its variance,
 * over the mean variance, to the power -`strength`. An axis with next to no variance, which that
 * would blow up, gets a bounded gain.
 */
sv_status sv_square_find_whitening(const sv_squares *squares, float *matrix, double strength,
                                   sv_error *error);

/*
 * Replaces a matrix by the nearest one that keeps all lengths and angles, its polar factor.
 * Directions that the matrix all but loses are not brought back.
 */
sv_status sv_square_find_rotation(const sv_squares *squares, float *matrix, sv_error *error);

#endif
