/* Writing a file so that its path always holds either the old contents or all of the new. */
#ifndef SV_IO_OUTPUT_H
#define SV_IO_OUTPUT_H

#include "base/memory.h"
#include "subvec.h"

#include <limits.h>

typedef struct sv_output {
    const char *path;      /* as the caller spelt it, for messages */
    char target[PATH_MAX]; /* with symbolic links followed */
    char draft[PATH_MAX];  /* the name of the unfinished file, while it has one */
    int file;
    bool in_place; /* a pipe or a device, which cannot be replaced */
    sv_buffer pending;
    uint64_t size;
} sv_output;

/* Checks that sv_output_open would succeed, and leaves no trace. */
sv_status sv_output_check(const char *path, sv_error *error);

/* Keeps `path`. Call sv_output_close afterwards, even if this fails. */
sv_status sv_output_open(sv_output *output, const char *path, sv_error *error);
sv_status sv_output_write(sv_output *output, const void *bytes, size_t length, sv_error *error);

/* Makes the file durable and puts it in place. */
sv_status sv_output_commit(sv_output *output, sv_error *error);

/* Discards the file unless it was committed. */
void sv_output_close(sv_output *output);

#endif
