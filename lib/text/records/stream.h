/*
 * Working through the lines or records of any source in bounded memory. Blocks of records are read
 * in order, worked on in parallel, and delivered in order on the calling thread.
 */
#ifndef SV_TEXT_RECORDS_STREAM_H
#define SV_TEXT_RECORDS_STREAM_H

#include "text/records/records.h"

/* The first member of each job. The rest starts as zero, and is reused from block to block. */
typedef struct sv_record_job {
    const sv_records *records;
    sv_record_block block;
    bool is_first; /* of its file */
} sv_record_job;

typedef struct sv_record_stream {
    sv_options options;
    sv_tags tags;
    uint32_t threads;
    size_t block_bytes;

    size_t job_size;
    sv_status (*work)(const void *context, void *job, sv_error *error);
    sv_status (*deliver)(void *context, void *job, sv_error *error);
    void (*release)(void *job); /* which frees the block's text too */
    void *context;
} sv_record_stream;

/* The path may be a folder. A pipe's records are delivered as they arrive. */
sv_status sv_record_stream_read_path(sv_record_stream *stream, const char *path, sv_error *error);
sv_status sv_record_stream_read(sv_record_stream *stream, sv_source *source, const char *name,
                                sv_error *error);

#endif
