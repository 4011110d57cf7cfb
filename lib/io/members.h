/* The files in a tar or a zip, by way of libarchive. */
#ifndef SV_IO_MEMBERS_H
#define SV_IO_MEMBERS_H

#include "io/packing.h"
#include "io/source.h"

/* `path` is NULL if the source proved to be no archive, and `member` then reads all of it. */
typedef sv_status (*sv_member_fn)(void *context, sv_source *member, const char *path,
                                  sv_error *error);

/* Visits each regular file, in the order in which they are stored. */
sv_status sv_visit_members(sv_peek_source *source, sv_packing packing, sv_member_fn visit,
                           void *context, sv_error *error);

#endif
