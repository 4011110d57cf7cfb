/*
 * A zip file's bytes, ready to be read in any order. Only the directory at the end says which
 * members there are and which of them are links, so a zip cannot be read soundly as a stream.
 */
#ifndef SV_IO_ZIP_H
#define SV_IO_ZIP_H

#include "io/source.h"
#include "io/spool.h"

typedef struct sv_zip {
    const sv_file_source *file; /* If NULL, the bytes are in `copy`. */
    sv_spool copy;
    uint64_t size;
    uint64_t member_count;
} sv_zip;

/* Also checks that the directory accounts for the whole file. Close it even if this fails. */
sv_status sv_zip_open(sv_zip *zip, sv_peek_source *source, sv_error *error);
void sv_zip_close(sv_zip *zip);

/* A range that runs past the end is reported as damage. */
sv_status sv_zip_read(const sv_zip *zip, uint64_t offset, void *bytes, size_t length,
                      sv_error *error);

#endif
