/* Where a path that is to be written really leads. */
#ifndef SV_IO_PATH_H
#define SV_IO_PATH_H

#include <limits.h>

typedef struct sv_path {
    char text[PATH_MAX];
} sv_path;

sv_path sv_path_folder(const char *path);

/* The last component. */
const char *sv_path_name(const char *path);

/*
 * Follows symbolic links to a name that is not one, whether or not a file has it. If they lead to
 * one of this process's descriptors, as /dev/stdout does, gives that, and otherwise -1. Returns
 * false with errno set.
 */
bool sv_path_follow(const char *path, sv_path *target, int *descriptor);

#endif
