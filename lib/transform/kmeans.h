/* Lloyd's k-means. The caller says how to find the nearest centroid, which is most of the work. */
#ifndef SV_TRANSFORM_KMEANS_H
#define SV_TRANSFORM_KMEANS_H

#include "subvec.h"

typedef struct sv_kmeans {
    const float *points;
    size_t point_count;
    size_t point_stride; /* in floats */
    float *centroids;
    size_t centroid_count;
    size_t centroid_stride; /* in floats */
    size_t dim;
    int rounds;

    /* Called after the centroids are first chosen and after each move, including the last. */
    void (*prepare)(void *context);
    /* Writes the index of each point's nearest centroid. */
    sv_status (*assign)(void *context, uint32_t *nearest, sv_error *error);
    void *context;
} sv_kmeans;

/* Starts from evenly spaced points. A centroid that gets no point stays where it is. */
sv_status sv_kmeans_run(const sv_kmeans *kmeans, sv_error *error);

#endif
