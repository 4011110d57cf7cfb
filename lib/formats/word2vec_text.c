/* word2vec's text format. */
#include "base/error.h"
#include "base/number.h"
#include "base/output.h"
#include "base/pipeline.h"
#include "model/model.h"
#include "text/tokens.h"

#include <stdio.h>
#include <string.h>

enum { NUMBERS_PER_JOB = 1 << 16 };

typedef struct writer {
    const sv_model *model;
    sv_output *output;
    int digits;
    uint32_t next_id;
} writer;

typedef struct job {
    uint32_t first;
    uint32_t end;
    sv_buffer text;
} job;

static sv_status choose_rows(void *context, void *argument, bool *ended, sv_error *error)
{
    (void)error;
    writer *writer = context;
    job *job = argument;
    job->first = writer->next_id;
    job->end = writer->next_id = (uint32_t)sv_min(
        job->first + NUMBERS_PER_JOB / sv_model_dim(writer->model), sv_vocab_size(writer->model->vocab));
    *ended = job->first == job->end;
    return SV_OK;
}

static sv_status format_rows(const void *context, void *argument, sv_error *error)
{
    const writer *writer = context;
    job *job = argument;
    const size_t dim = sv_model_dim(writer->model);
    job->text.length = 0;
    for (uint32_t id = job->first; id < job->end; id++) {
        float row[SV_MOST_DIM];
        const sv_word word = sv_word_table_at(&writer->model->vocab->words, id);
        for (size_t i = 0; i < word.length; i++)
            if (sv_is_separator(word.bytes[i]))
                return sv_fail(error, SV_ERROR_UNSUPPORTED, "this format cannot hold the word %s",
                               sv_quote(word.bytes, word.length).text);
        SV_TRY(sv_rows_read(&writer->model->words, id, 1, row, error));
        if (!sv_buffer_append(&job->text, word.bytes, word.length) ||
            !sv_buffer_reserve(&job->text, (dim + 1) * SV_FLOAT_ROOM))
            return sv_fail_memory(error, "writing vectors");
        char *end = job->text.bytes + job->text.length;
        for (size_t d = 0; d < dim; d++) {
            *end++ = ' ';
            end = sv_format_float(end, row[d], writer->digits);
        }
        *end++ = '\n';
        job->text.length = (size_t)(end - job->text.bytes);
    }
    return SV_OK;
}

static sv_status write_rows(void *context, void *argument, sv_error *error)
{
    const job *job = argument;
    return sv_output_write(((writer *)context)->output, job->text.bytes, job->text.length, error);
}

static void release_job(void *argument)
{
    free(((job *)argument)->text.bytes);
}

static sv_status write_file(const sv_model *model, sv_output *output, const sv_options *options,
                            sv_error *error)
{
    static const sv_pipeline pipeline = {sizeof(job), choose_rows, format_rows, write_rows,
                                         release_job};
    char header[32];
    const int length = snprintf(header, sizeof header, "%u %u\n", sv_vocab_size(model->vocab),
                                sv_model_dim(model));
    SV_TRY(sv_output_write(output, header, (size_t)length, error));
    writer writer = {.model = model, .output = output, .digits = (int)options->digits};
    SV_TRY(sv_pipeline_run(&pipeline, sv_options_threads(options), &writer, error));
    return sv_output_commit(output, error);
}

sv_status sv_model_save(const sv_model *model, const char *path, const sv_options *options,
                        sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(path, error);
    const sv_options values = sv_options_or_defaults(options);
    sv_output output;
    sv_status status = sv_output_open(&output, path, error);
    if (status == SV_OK)
        status = write_file(model, &output, &values, error);
    sv_output_close(&output);
    return status;
}

sv_status sv_options_check_save(const sv_options *options, const char *path, sv_error *error)
{
    (void)options;
    SV_REQUIRE(path, error);
    return sv_output_check(path, error);
}
