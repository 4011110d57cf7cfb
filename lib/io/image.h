/*
 * The bytes of a file, read or mapped, for a model to point into. An image may carry a checksum for
 * each block, which is verified the first time that anything in the block is wanted.
 */
#ifndef SV_IO_IMAGE_H
#define SV_IO_IMAGE_H

#include "io/source.h"

#include <stdatomic.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Model files are little-endian, and are used as they lie."
#endif

enum {
    SV_IMAGE_BLOCK = 4096
};

/* A zeroed struct is valid and empty. */
typedef struct sv_image {
    char *bytes;
    size_t size;
    bool mapped;
    int file; /* if mapped, for noticing that it has been written into */
    sv_file_stamp stamp;
    const uint64_t *checksums;
    size_t covered;         /* by the checksums, from the start */
    atomic_uchar *verified; /* for each block; NULL when none is in doubt */
} sv_image;

/* Maps, or reads, a regular file. */
sv_status sv_image_load(sv_image *image, const sv_file_source *file, bool map, sv_error *error);
sv_status sv_image_drain(sv_image *image, sv_source *source, sv_error *error);
void sv_image_release(sv_image *image);

/* Fails if a mapped file has been written into, which changes the image too. */
sv_status sv_image_check_unchanged(const sv_image *image, sv_error *error);

uint64_t sv_image_checksum(const void *block, size_t length, uint64_t index);

/*
 * Declares that the first `covered` bytes are followed by their checksums. A mapped image is then
 * verified lazily, and any other is verified at once.
 */
sv_status sv_image_attach_checksums(sv_image *image, size_t covered, sv_error *error);

sv_status sv_image_verify(const sv_image *image, size_t first_block, size_t end_block,
                          sv_error *error);

/*
 * Verifies the blocks that hold these bytes, unless that has been done. Call it before reading from
 * an image. `image` is NULL for bytes that did not come from a file, which need no check.
 */
static inline sv_status sv_image_check(const sv_image *image, const void *bytes, size_t length,
                                       sv_error *error)
{
    if (!image || !image->verified || length == 0)
        return SV_OK;
    const size_t offset = (size_t)((const char *)bytes - image->bytes);
    const size_t first = offset / SV_IMAGE_BLOCK;
    const size_t last = (offset + length - 1) / SV_IMAGE_BLOCK;
    if (first == last && atomic_load_explicit(&image->verified[first], memory_order_relaxed))
        return SV_OK;
    return sv_image_verify(image, first, last + 1, error);
}

#endif
