/* Made-up vectors that lie in clusters. */
#ifndef TESTS_CLUSTERS_H
#define TESTS_CLUSTERS_H

#include "support.h"

typedef struct clustering {
    size_t count;
    size_t dim;
    uint32_t clusters;
    float spread; /* of a cluster, where the centres' is 1 */
    float shift;  /* that is added to every number */
} clustering;

/* The caller frees them. The first vectors are the same for any count. */
float *clustered_vectors(clustering clustering);

/* Each vector's key is its id. */
sv_model *model_of_vectors(const float *vectors, size_t count, size_t dim);

#endif
