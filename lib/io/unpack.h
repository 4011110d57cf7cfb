/* The files inside a source that may be compressed or an archive, or inside a folder. */
#ifndef SV_IO_UNPACK_H
#define SV_IO_UNPACK_H

#include "io/source.h"

typedef struct sv_contents {
    sv_source *source;
    const char *name;
    bool packed; /* false if these are the outer source's very bytes */
} sv_contents;

typedef sv_status (*sv_contents_fn)(void *context, const sv_contents *contents, sv_error *error);

/* Visits each file but the hidden ones. A failure's message gets the file's name put before it. */
sv_status sv_unpack(sv_source *source, const char *name, sv_contents_fn visit, void *context,
                    sv_error *error);

typedef sv_status (*sv_path_fn)(void *context, const char *path, sv_error *error);

/* Visits each regular file under a folder but the hidden ones, in the byte order of their names. */
sv_status sv_walk_folder(const char *path, sv_path_fn visit, void *context, sv_error *error);

#endif
