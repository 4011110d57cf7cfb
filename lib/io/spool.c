#include "io/spool.h"

#include "base/error.h"
#include "base/memory.h"
#include "io/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 4 << 20
};

sv_spool sv_spool_make(uint64_t budget)
{
    return (sv_spool){.budget = budget, .file = -1};
}

void sv_spool_release(sv_spool *spool)
{
    for (size_t i = 0; i < spool->chunk_count; i++)
        free(spool->chunks[i]);
    free(spool->chunks);
    if (spool->file >= 0)
        (void)close(spool->file);
    *spool = sv_spool_make(spool->budget);
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static int open_temporary(void)
{
    int file = sv_file_open_nameless(temporary_folder());
    if (file >= 0)
        return file;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/subvec-XXXXXX", temporary_folder());
    file = mkstemp(path);
    if (file >= 0) {
        (void)unlink(path);
        (void)fcntl(file, F_SETFD, FD_CLOEXEC);
    }
    return file;
}

/* How many of the `length` bytes at `offset` lie together in one chunk of memory. */
static size_t span_in_memory(const sv_spool *spool, uint64_t offset, size_t length)
{
    if (offset >= spool->budget)
        return 0;
    return sv_min(sv_min(length, spool->budget - offset), CHUNK_SIZE - offset % CHUNK_SIZE);
}

static bool add_chunk(sv_spool *spool)
{
    if (!sv_reserve(&spool->chunks, &spool->chunk_capacity, spool->chunk_count + 1, sizeof(char *)))
        return false;
    char *chunk = sv_allocate_aligned(sv_min(CHUNK_SIZE, spool->budget - spool->size), 1);
    if (chunk)
        spool->chunks[spool->chunk_count++] = chunk;
    return chunk != nullptr;
}

sv_status sv_spool_append(sv_spool *spool, const void *bytes, size_t length, sv_error *error)
{
    const char *next = bytes;
    for (size_t span; (span = span_in_memory(spool, spool->size, length)) > 0; length -= span) {
        if (spool->size % CHUNK_SIZE == 0 && !add_chunk(spool))
            return sv_fail_memory(error, "the encoded corpus");
        memcpy(spool->chunks[spool->size / CHUNK_SIZE] + spool->size % CHUNK_SIZE, next, span);
        spool->size += span;
        next += span;
    }
    if (length == 0)
        return SV_OK;
    if (spool->file < 0)
        spool->file = open_temporary();
    if (spool->file < 0 || !sv_file_write(spool->file, next, length))
        return sv_fail_system(error, "write a temporary file in", temporary_folder());
    spool->size += length;
    return SV_OK;
}

sv_status sv_spool_read(const sv_spool *spool, uint64_t offset, void *bytes, size_t length,
                        sv_error *error)
{
    char *next = bytes;
    for (size_t span; (span = span_in_memory(spool, offset, length)) > 0; length -= span) {
        memcpy(next, spool->chunks[offset / CHUNK_SIZE] + offset % CHUNK_SIZE, span);
        offset += span;
        next += span;
    }
    if (length > 0 && !sv_file_read_at(spool->file, next, length, offset - spool->budget))
        return sv_fail_system(error, "read a temporary file in", temporary_folder());
    return SV_OK;
}
