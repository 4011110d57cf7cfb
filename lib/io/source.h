/* A stream of bytes to be read once, from the host's callback, from memory or from a file. */
#ifndef SV_IO_SOURCE_H
#define SV_IO_SOURCE_H

#include "base/memory.h"
#include "io/file.h"

/* The first member of each kind of source. */
typedef struct sv_source {
    /* Stores between 1 and `capacity` bytes, or none at the end. */
    sv_status (*read)(struct sv_source *source, char *buffer, size_t capacity, size_t *length,
                      sv_error *error);
    /*
     * Whether a read would block. It is NULL except in a live source, such as a pipe whose writer
     * may be waiting for the answers to what it has sent.
     */
    bool (*would_wait)(const struct sv_source *source);
} sv_source;

static inline bool sv_source_would_wait(const sv_source *source)
{
    return source->would_wait && source->would_wait(source);
}

/* Reads `capacity` bytes, or fewer only at the end. */
sv_status sv_source_fill(sv_source *source, char *buffer, size_t capacity, size_t *length,
                         sv_error *error);

/* The same, but once it has a line end, a live source stops rather than wait for more. */
sv_status sv_source_read_available(sv_source *source, char *buffer, size_t capacity, size_t *length,
                                   bool *ended, sv_error *error);

typedef struct sv_callback_source {
    sv_source source;
    sv_read_fn read;
    void *user;
    uint64_t offset;
} sv_callback_source;

sv_callback_source sv_callback_source_make(sv_read_fn read, void *user);

typedef struct sv_memory_source {
    sv_source source;
    const char *next;
    size_t left;
} sv_memory_source;

sv_memory_source sv_memory_source_make(const void *bytes, size_t length);

/* A source whose first bytes can be looked at before it is read. */
typedef struct sv_peek_source {
    sv_source source;
    sv_source *rest;
    char *head;
    size_t length; /* of the head, which is followed by a terminator */
    size_t next;
    bool is_whole; /* The head is all that there is. */
} sv_peek_source;

/* Free `head` afterwards, even if this fails. */
sv_status sv_peek_source_open(sv_peek_source *peek, sv_source *source, size_t length,
                              sv_error *error);

/* Appends all that is left. */
sv_status sv_source_drain(sv_source *source, sv_buffer *bytes, sv_error *error);

typedef struct sv_file_source {
    sv_source source;
    const char *path;
    int file;
    uint64_t left;   /* the most bytes still to be read, however long the file is */
    bool is_regular; /* and is being read from its start, so that offsets in it are the source's */
    sv_file_stamp stamp;
} sv_file_source;

/* Keeps `path`. /dev/stdin is descriptor 0 itself. Close the source only if this succeeds. */
sv_status sv_file_source_open(sv_file_source *source, const char *path, sv_error *error);
/* Makes a pipe or a terminal a live source. A regular file never blocks, and is left alone. */
void sv_file_source_make_live(sv_file_source *source);
void sv_file_source_close(sv_file_source *source);

/* NULL for a source of any other kind. */
const sv_file_source *sv_source_as_regular_file(const sv_source *source);

#endif
