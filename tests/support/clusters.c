#include "clusters.h"

float *clustered_vectors(clustering clustering)
{
    float *vectors = allocate(clustering.count * clustering.dim, sizeof *vectors);
    sv_random noise = {7};
    for (size_t i = 0; i < clustering.count; i++) {
        sv_random centre = sv_random_stream(1, sv_random_below(&noise, clustering.clusters));
        for (size_t d = 0; d < clustering.dim; d++)
            vectors[i * clustering.dim + d] = clustering.shift + sv_random_signed(&centre) +
                                              clustering.spread * sv_random_signed(&noise);
    }
    return vectors;
}

sv_model *model_of_vectors(const float *vectors, size_t count, size_t dim)
{
    sv_buffer keys = {};
    size_t *offsets = allocate(count + 1, sizeof *offsets);
    for (size_t i = 0; i < count; offsets[++i] = keys.length)
        append(&keys, "%zu", i);
    sv_model *model = nullptr;
    OK(sv_model_create_from_vectors(keys.bytes, offsets, vectors, count, (uint32_t)dim, nullptr,
                                    &model, &error));
    free(keys.bytes);
    free(offsets);
    return model;
}
