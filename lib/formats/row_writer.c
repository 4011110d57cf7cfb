#include "formats/row_writer.h"

#include "base/pipeline.h"

constexpr size_t NUMBERS_PER_JOB = 1 << 16;

typedef struct writing {
    const sv_row_writer *writer;
    sv_output *output;
    size_t next_row;
} writing;

typedef struct job {
    size_t first;
    size_t end;
    sv_buffer bytes;
} job;

static sv_status choose_rows(void *context, void *argument, bool *ended, sv_error *)
{
    writing *self = context;
    job *job = argument;
    job->first = self->next_row;
    job->end = sv_min(job->first + NUMBERS_PER_JOB / self->writer->dim, self->writer->row_count);
    self->next_row = job->end;
    *ended = job->first == job->end;
    return SV_OK;
}

static sv_status encode_rows(const void *context, void *argument, sv_error *error)
{
    const writing *self = context;
    job *job = argument;
    job->bytes.length = 0;
    return self->writer->encode(self->writer->context, job->first, job->end, &job->bytes, error);
}

static sv_status write_rows(void *context, void *argument, sv_error *error)
{
    const writing *self = context;
    const job *job = argument;
    return sv_output_write(self->output, job->bytes.bytes, job->bytes.length, error);
}

static void release_job(void *argument)
{
    job *job = argument;
    free(job->bytes.bytes);
}

sv_status sv_row_writer_run(const sv_row_writer *writer, uint32_t threads, sv_output *output,
                            sv_error *error)
{
    static const sv_pipeline pipeline = {
        .job_size = sizeof(job),
        .begin = choose_rows,
        .work = encode_rows,
        .end = write_rows,
        .release = release_job,
    };
    writing self = {.writer = writer, .output = output};
    return sv_pipeline_run(&pipeline, threads, &self, error);
}
