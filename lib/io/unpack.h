/*
 * The files inside a source that may be compressed, or an archive, or layers of both. Every byte is
 * either read or the cause of an error.
 */
#ifndef SV_IO_UNPACK_H
#define SV_IO_UNPACK_H

#include "io/source.h"

typedef sv_status (*sv_contents_fn)(void *context, sv_source *contents, const char *name,
                                    sv_error *error);

/*
 * Visits each file but the hidden ones. What `visit` leaves of a packed file is read afterwards, to
 * reach its checksum. A failure's message gets the file's name put before it.
 */
sv_status sv_unpack(sv_source *source, const char *name, sv_contents_fn visit, void *context,
                    sv_error *error);

#endif
