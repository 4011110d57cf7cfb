#include "io/image.h"

#include "base/error.h"
#include "io/file.h"

#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

static sv_status map_file(sv_image *image, const sv_file_source *file, sv_error *error)
{
    void *bytes = mmap(nullptr, file->stamp.size, PROT_READ, MAP_SHARED, file->file, 0);
    if (bytes == MAP_FAILED)
        return sv_fail_system(error, "map", file->path);
    *image = (sv_image){.bytes = bytes,
                        .size = file->stamp.size,
                        .mapped = true,
                        .file = sv_file_duplicate(file->file),
                        .stamp = file->stamp};
    return image->file >= 0 ? SV_OK : sv_fail_system(error, "map", file->path);
}

sv_status sv_image_load(sv_image *image, const sv_file_source *file, bool map, sv_error *error)
{
    if (map)
        return map_file(image, file, error);
    const size_t size = file->stamp.size;
    *image = (sv_image){.bytes = sv_allocate_aligned(size, 1), .size = size};
    SV_TRY(sv_check_memory(image->bytes, "the contents of a file", error));
    if (!sv_file_read_at(file->file, image->bytes, size, 0))
        return sv_fail_system(error, "read", file->path);
    return SV_OK;
}

sv_status sv_image_drain(sv_image *image, sv_source *source, sv_error *error)
{
    sv_buffer contents = {};
    const sv_status status = sv_source_drain(source, &contents, error);
    *image = (sv_image){.bytes = contents.bytes, .size = contents.length};
    return status;
}

void sv_image_release(sv_image *image)
{
    if (image->mapped)
        (void)munmap(image->bytes, image->size);
    else
        free(image->bytes);
    if (image->mapped && image->file >= 0)
        (void)close(image->file);
    free(image->verified);
    *image = (sv_image){};
}

sv_status sv_image_check_unchanged(const sv_image *image, sv_error *error)
{
    return image->mapped ? sv_file_check_unchanged(image->file, image->stamp, error) : SV_OK;
}

uint64_t sv_image_checksum(const void *block, size_t length, uint64_t index)
{
    return XXH3_64bits(block, length) + index;
}

sv_status sv_image_attach_checksums(sv_image *image, size_t covered, sv_error *error)
{
    const size_t blocks = sv_divide_up(covered, SV_IMAGE_BLOCK);
    image->checksums = (const uint64_t *)(image->bytes + covered);
    image->covered = covered;
    if (!image->mapped)
        return sv_image_verify(image, 0, blocks, error);
    image->verified = sv_allocate(blocks, sizeof *image->verified);
    return sv_check_memory(image->verified, "verifying a file", error);
}

sv_status sv_image_verify(const sv_image *image, size_t first_block, size_t end_block,
                          sv_error *error)
{
    for (size_t block = first_block; block < end_block; block++) {
        if (image->verified && atomic_load_explicit(&image->verified[block], memory_order_relaxed))
            continue;
        const size_t start = block * SV_IMAGE_BLOCK;
        const size_t length = sv_min(SV_IMAGE_BLOCK, image->covered - start);
        if (sv_image_checksum(image->bytes + start, length, block) != image->checksums[block])
            return sv_fail(error, SV_ERROR_DATA,
                           "the model is damaged: bytes %zu to %zu do not match their checksum",
                           start, start + length - 1);
        if (image->verified)
            atomic_store_explicit(&image->verified[block], 1, memory_order_relaxed);
    }
    return SV_OK;
}
