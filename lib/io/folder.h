/* Walking a folder. */
#ifndef SV_IO_FOLDER_H
#define SV_IO_FOLDER_H

#include "subvec.h"

#include <sys/stat.h>

typedef sv_status (*sv_path_fn)(void *context, const char *path, const struct stat *found,
                                sv_error *error);

/*
 * Visits `path`, and each folder and regular file under it but the hidden ones, in the byte order
 * of their names. Symbolic links are followed.
 */
sv_status sv_walk_folder(const char *path, sv_path_fn visit, void *context, sv_error *error);

typedef sv_status (*sv_file_fn)(void *context, const char *path, sv_error *error);

/* Visits the regular files that the walk finds in a folder, or else `path`, whatever it is. */
sv_status sv_visit_files(const char *path, sv_file_fn visit, void *context, sv_error *error);

#endif
