/* Whole reads and writes on descriptors, and files that have no name until they are wanted. */
#ifndef SV_IO_FILE_H
#define SV_IO_FILE_H

#include "subvec.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

/* These return false with errno set. */
bool sv_file_write(int file, const void *bytes, size_t length);
bool sv_file_read_at(int file, void *bytes, size_t length, uint64_t offset);

/* Reads once, as read() does, but waits if the descriptor does not block. */
ssize_t sv_file_read(int file, void *bytes, size_t capacity);

/* Gives a second descriptor for the same open file, or -1. */
int sv_file_duplicate(int file);

static inline bool sv_file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* What changes when a file is written into, but not when it is renamed, replaced or removed. */
typedef struct sv_file_stamp {
    uint64_t size;
    struct timespec modified;
} sv_file_stamp;

sv_status sv_file_check_unchanged(int file, sv_file_stamp stamp, sv_error *error);

/* Says why no file can be renamed over this one, as far as the system tells, or gives NULL. */
const char *sv_file_rename_obstacle(const char *path);

/* Opens a file in `folder` that vanishes with the process. Returns -1 where that is not offered. */
int sv_file_open_nameless(const char *folder);

/* Gives such a file a name that is not yet taken. */
bool sv_file_link(int file, const char *path);

/* Starts writing cached data to the disk, so that a later fsync has less to wait for. */
void sv_file_start_flush(int file);

#endif
