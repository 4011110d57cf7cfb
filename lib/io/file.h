/* Whole reads and writes on descriptors, and files that have no name until they are wanted. */
#ifndef SV_IO_FILE_H
#define SV_IO_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These return false with errno set. */
bool sv_file_write(int file, const void *bytes, size_t length);
bool sv_file_read_at(int file, void *bytes, size_t length, uint64_t offset);

/* Opens a file in `folder` that vanishes with the process. Returns -1 where that is not offered. */
int sv_file_open_nameless(const char *folder);

/* Gives such a file a name that is not yet taken. */
bool sv_file_link(int file, const char *path);

/* Starts the disk on what has been written, so that a later fsync has less to wait for. */
void sv_file_start_flush(int file);

#endif
