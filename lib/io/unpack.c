#include "io/unpack.h"

#include "base/error.h"
#include "io/decompress.h"
#include "io/members.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_LAYERS = 8, /* The limit stops an archive that unpacks to itself. */
    NAME_ROOM = 256,
    MOST_BYTES_TO_FIND_DAMAGE = 64 << 20
};

typedef struct unpacking {
    sv_contents_fn visit;
    void *context;
    bool located; /* The failure already has its file's name. */
} unpacking;

typedef struct layer {
    unpacking *unpacking;
    const char *name;
    int depth;
} layer;

static sv_status unpack(layer layer, sv_source *source, sv_error *error);

/* Notes a failure of the source that it passes on, which must not be read again after one. */
typedef struct watched_source {
    sv_source source;
    sv_source *inner;
    bool failed;
} watched_source;

static sv_status read_watched(sv_source *source, char *buffer, size_t capacity, size_t *length,
                              sv_error *error)
{
    watched_source *self = (watched_source *)source;
    const sv_status status = self->inner->read(self->inner, buffer, capacity, length, error);
    self->failed |= status != SV_OK;
    return status;
}

static sv_status discard(sv_source *source, uint64_t most, sv_error *error)
{
    char unwanted[16 << 10];
    size_t got = 1;
    for (uint64_t total = 0; got > 0 && total < most; total += got)
        SV_TRY(source->read(source, unwanted, sizeof unwanted, &got, error));
    return SV_OK;
}

/*
 * Unpacks a source whose checksum comes at its end, and reads on to that checksum. If the contents
 * were refused as bad data, the real cause may be damage. So a limited amount more is read even
 * then, and a checksum that fails is reported in place of the first error.
 */
static sv_status unpack_to_end(layer layer, sv_source *source, sv_error *error)
{
    watched_source watched = {.source.read = read_watched, .inner = source};
    const sv_status status = unpack(layer, &watched.source, error);
    if (watched.failed || (status != SV_OK && status != SV_ERROR_DATA))
        return status;
    const sv_status verified =
        discard(source, status == SV_OK ? UINT64_MAX : MOST_BYTES_TO_FIND_DAMAGE, error);
    if (verified == SV_OK)
        return status;
    layer.unpacking->located = false;
    return verified;
}

static bool is_hidden(const char *path)
{
    for (const char *dot = strchr(path, '.'); dot; dot = strchr(dot + 1, '.'))
        if ((dot == path || dot[-1] == '/') && dot[1] != '/' && dot[1] != '.')
            return true;
    return false;
}

static sv_status visit_member(void *context, sv_source *member, const char *path, sv_error *error)
{
    const layer *archive = context;
    unpacking *unpacking = archive->unpacking;
    if (!path)
        return unpacking->visit(unpacking->context, member, archive->name, error);
    if (is_hidden(path))
        return SV_OK;
    char name[NAME_ROOM];
    (void)snprintf(name, sizeof name, "%.150s (%.100s)", archive->name, path);
    return unpack_to_end((layer){.unpacking = unpacking, .name = name, .depth = archive->depth + 1},
                         member, error);
}

static sv_status unpack_peeked(layer layer, sv_peek_source *source, sv_error *error)
{
    const sv_packing packing = sv_packing_of(source->head, source->length);
    if (packing == SV_PACKING_NONE)
        return layer.unpacking->visit(layer.unpacking->context, &source->source, layer.name, error);
    if (layer.depth > MOST_LAYERS)
        return sv_fail(error, SV_ERROR_LIMIT,
                       "archives and compression are nested more than %d deep", MOST_LAYERS);
    if (!sv_packing_is_compression(packing))
        return sv_visit_members(source, packing, visit_member, &layer, error);

    sv_source *decompressed = sv_decompressor_create(&source->source);
    SV_TRY(sv_check_memory(decompressed, "decompressing", error));
    layer.depth++;
    const sv_status status = unpack_to_end(layer, decompressed, error);
    sv_decompressor_destroy(decompressed);
    return status;
}

static sv_status unpack(layer layer, sv_source *source, sv_error *error)
{
    sv_peek_source peeked;
    sv_status status = sv_peek_source_open(&peeked, source, SV_PACKING_HEAD_BYTES, error);
    if (status == SV_OK)
        status = unpack_peeked(layer, &peeked, error);
    free(peeked.head);
    /* The system's errors name their file already. */
    if (status != SV_OK && status != SV_ERROR_IO && !layer.unpacking->located)
        sv_error_locate(error, "%s", layer.name);
    layer.unpacking->located = status != SV_OK;
    return status;
}

sv_status sv_unpack(sv_source *source, const char *name, sv_contents_fn visit, void *context,
                    sv_error *error)
{
    return unpack((layer){.unpacking = &(unpacking){.visit = visit, .context = context},
                          .name = name,
                          .depth = 1},
                  source, error);
}
