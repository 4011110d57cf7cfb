#include "text/records/stream.h"

#include "base/pipeline.h"
#include "io/folder.h"
#include "io/unpack.h"
#include "text/records/contents.h"

typedef struct reading {
    const sv_record_stream *stream;
    sv_contents contents; /* of the file in hand */
    bool has_begun;
} reading;

static sv_status read_block(void *context, void *argument, bool *ended, sv_error *error)
{
    reading *self = context;
    sv_record_job *job = argument;
    job->records = &self->contents.records;
    job->is_first = !self->has_begun;
    self->has_begun = true;
    SV_TRY(sv_records_next_block(&self->contents.records, &job->block, error));
    *ended = job->block.text.length == 0;
    return SV_OK;
}

static bool would_wait(const void *context)
{
    const reading *self = context;
    return sv_source_would_wait(&self->contents.records.input.source);
}

static sv_status work(const void *context, void *job, sv_error *error)
{
    const reading *self = context;
    return self->stream->work(self->stream->context, job, error);
}

static sv_status deliver(void *context, void *job, sv_error *error)
{
    const reading *self = context;
    return self->stream->deliver(self->stream->context, job, error);
}

static sv_status read_contents(void *context, sv_source *bytes, const char *name, sv_error *error)
{
    const sv_record_stream *stream = context;
    const sv_pipeline pipeline = {.job_size = stream->job_size,
                                  .begin = read_block,
                                  .would_wait = would_wait,
                                  .work = work,
                                  .end = deliver,
                                  .release = stream->release};
    reading self = {.stream = stream};
    sv_status status =
        sv_contents_open(&self.contents, bytes, name, &stream->options, stream->tags, error);
    if (status == SV_OK) {
        self.contents.records.cutter.block_bytes = stream->block_bytes;
        status = sv_pipeline_run(&pipeline, stream->threads, &self, error);
    }
    sv_contents_close(&self.contents);
    return status;
}

sv_status sv_record_stream_read(sv_record_stream *stream, sv_source *source, const char *name,
                                sv_error *error)
{
    return sv_unpack(source, name, read_contents, stream, error);
}

static sv_status read_file(void *context, const char *path, sv_error *error)
{
    sv_file_source file;
    SV_TRY(sv_file_source_open(&file, path, error));
    sv_file_source_make_live(&file);
    const sv_status status = sv_record_stream_read(context, &file.source, path, error);
    sv_file_source_close(&file);
    return status;
}

sv_status sv_record_stream_read_path(sv_record_stream *stream, const char *path, sv_error *error)
{
    return sv_visit_files(path, read_file, stream, error);
}
