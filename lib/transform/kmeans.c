#include "transform/kmeans.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

static void seed_centroids(const sv_kmeans *self)
{
    for (size_t c = 0; c < self->centroid_count; c++) {
        const size_t point = c * self->point_count / self->centroid_count;
        memcpy(self->centroids + c * self->centroid_stride,
               self->points + point * self->point_stride, self->dim * sizeof(float));
    }
}

/*
 * Moves each centroid to the mean of its points. The mean is a running one, so a centroid that has
 * no points is left where it was.
 */
static void move_centroids(const sv_kmeans *self, const uint32_t *nearest, float *members)
{
    memset(members, 0, self->centroid_count * sizeof *members);
    for (size_t i = 0; i < self->point_count; i++) {
        const float *point = self->points + i * self->point_stride;
        float *centroid = self->centroids + nearest[i] * self->centroid_stride;
        const float share = 1 / ++members[nearest[i]];
        for (size_t d = 0; d < self->dim; d++)
            centroid[d] += share * (point[d] - centroid[d]);
    }
}

static sv_status iterate(const sv_kmeans *self, uint32_t *nearest, float *members, sv_error *error)
{
    if (self->point_count > 0)
        seed_centroids(self);
    self->prepare(self->context);
    for (int round = 0; round < self->rounds; round++) {
        SV_TRY(self->assign(self->context, nearest, error));
        move_centroids(self, nearest, members);
        self->prepare(self->context);
    }
    return SV_OK;
}

sv_status sv_kmeans_run(const sv_kmeans *kmeans, sv_error *error)
{
    uint32_t *nearest = sv_allocate(kmeans->point_count, sizeof *nearest);
    float *members = sv_allocate(kmeans->centroid_count, sizeof *members);
    const sv_status status = nearest && members ? iterate(kmeans, nearest, members, error)
                                                : sv_fail_memory(error, "k-means");
    free(nearest);
    free(members);
    return status;
}
