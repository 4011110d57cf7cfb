/*
 * Writing a file so that its path always holds either the old contents or all of the new. The bytes
 * go to a draft in the same folder, which is renamed when it is whole.
 */
#ifndef SV_IO_OUTPUT_H
#define SV_IO_OUTPUT_H

#include "base/memory.h"
#include "io/codecs.h"
#include "io/path.h"

typedef struct sv_output {
    sv_path path;   /* as the caller spelt it, for messages */
    sv_path target; /* with symbolic links followed */
    sv_path draft;  /* the name of the unfinished file, while it has one */
    int file;
    int replaced;  /* the old file, held open during a commit */
    bool in_place; /* a descriptor, a pipe or a device, which cannot be replaced */
    sv_buffer pending;
    uint64_t size;

    const sv_codec *codec; /* NULL unless compressing */
    void *compressor;
    char *compressed;
} sv_output;

/* Checks that sv_output_open would succeed, and leaves no trace. */
sv_status sv_output_check(const char *path, sv_error *error);

/* Refuses a file that could not be replaced. Call sv_output_close afterwards, even then. */
sv_status sv_output_open(sv_output *output, const char *path, sv_packing compression,
                         sv_error *error);
sv_status sv_output_write(sv_output *output, const void *bytes, size_t length, sv_error *error);

/* Ends the contents, and makes them durable. */
sv_status sv_output_finish(sv_output *output, sv_error *error);

/* Puts finished files in place, with as little time between them as the system allows. */
sv_status sv_output_commit(sv_output *outputs, size_t count, sv_error *error);

/* Discards the file unless it was committed. */
void sv_output_close(sv_output *output);

#endif
