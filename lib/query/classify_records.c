/* Labelling the lines or records of a file, a block at a time. */
#include "base/error.h"
#include "query/labeller.h"
#include "text/lines.h"
#include "text/records/splitting.h"
#include "text/records/stream.h"

/*
 * The block size is divided by k, because short lines with many labels each would give answers far
 * larger than the input.
 */
constexpr size_t MOST_BLOCK_BYTES = 256 << 10;
constexpr size_t FEWEST_BLOCK_BYTES = 4 << 10;

typedef struct stream {
    sv_record_stream records;
    sv_labeller labeller;
    size_t k; /* no more than there are labels */
    sv_verdicts_fn report;
    void *user;
} stream;

/* A growing list of lists, of items of any one type. */
typedef struct lists {
    sv_buffer items;
    sv_buffer offsets; /* as size_t, counting items */
} lists;

typedef struct job {
    sv_record_job input;
    lists records;
    lists matches;
    lists labels;

    /* These two are valid only while the job is being worked on. */
    const stream *stream;
    sv_label_worker worker;
} job;

static bool end_list(lists *lists, size_t item_size)
{
    const size_t offset = lists->items.length / item_size;
    return sv_buffer_append(&lists->offsets, &offset, sizeof offset);
}

static bool restart(lists *lists)
{
    lists->items.length = lists->offsets.length = 0;
    return sv_buffer_reserve(&lists->items, 1) && end_list(lists, 1);
}

static void release_job(void *argument)
{
    job *job = argument;
    free(job->input.block.text.bytes);
    lists *all[] = {&job->records, &job->matches, &job->labels};
    for (size_t i = 0; i < SV_COUNT_OF(all); i++) {
        free(all[i]->items.bytes);
        free(all[i]->offsets.bytes);
    }
}

static sv_status label_record(void *context, const sv_record *record, sv_error *error)
{
    job *job = context;
    const stream *self = job->stream;
    sv_line_reader *reader = job->worker.reader;
    sv_buffer *matches = &job->matches.items;
    if (!sv_tokens_add_record(&reader->tokens, record, &job->input.records->fields) ||
        !sv_buffer_reserve(matches, self->k * sizeof(sv_match)))
        return sv_fail_memory(error, "classifying");

    /* As in fastText, a last line that has no line end has no word for one. */
    const sv_word whole = {record->start, (size_t)(record->end - record->start)};
    const bool has_line_end = whole.length > 0 && sv_is_line_end(whole.bytes[whole.length - 1]);
    size_t found = 0;
    SV_TRY(sv_label_worker_label(&job->worker,
                                 has_line_end || !sv_records_are_lines(job->input.records), self->k,
                                 (sv_match *)(matches->bytes + matches->length), &found, error));
    matches->length += found * sizeof(sv_match);

    const sv_numbers labels = reader->line.labels;
    const bool is_kept =
        end_list(&job->matches, sizeof(sv_match)) &&
        (labels.count == 0 ||
         sv_buffer_append(&job->labels.items, labels.at, labels.count * sizeof *labels.at)) &&
        end_list(&job->labels, sizeof *labels.at) &&
        sv_buffer_append(&job->records.items, whole.bytes, whole.length) &&
        sv_buffer_append(&job->records.items, "\n", !has_line_end) && end_list(&job->records, 1);
    return sv_check_memory(is_kept, "classifying", error);
}

static sv_status label_block(const void *context, void *argument, sv_error *error)
{
    job *job = argument;
    const stream *self = job->stream = context;
    if (!restart(&job->records) || !restart(&job->matches) || !restart(&job->labels))
        return sv_fail_memory(error, "classifying");
    SV_TRY(sv_label_worker_start(&job->worker, &self->labeller, error));
    return sv_label_worker_stop(
        &job->worker,
        sv_records_parse(job->input.records, &job->input.block, label_record, job, error));
}

static sv_status report_block(void *context, void *argument, sv_error *error)
{
    const stream *self = context;
    const job *job = argument;
    const sv_word header = sv_records_header(job->input.records);
    const sv_verdicts verdicts = {
        .size = sizeof verdicts,
        .count = job->records.offsets.length / sizeof(size_t) - 1,
        .records = job->records.items.bytes,
        .record_offsets = (const size_t *)job->records.offsets.bytes,
        .matches = (const sv_match *)job->matches.items.bytes,
        .match_offsets = (const size_t *)job->matches.offsets.bytes,
        .labels = (const uint32_t *)job->labels.items.bytes,
        .label_offsets = (const size_t *)job->labels.offsets.bytes,
        .header = header.bytes,
        .header_length = job->input.is_first ? header.length : 0,
    };
    const int32_t result = self->report(self->user, &verdicts);
    return result == 0
               ? SV_OK
               : sv_fail(error, SV_ERROR_CALLBACK, "the callback for verdicts returned %d", result);
}

static sv_status start(stream *self, const sv_model *model, const sv_options *options,
                       const sv_labelling *labelling, sv_error *error)
{
    SV_TRY(sv_labeller_init(&self->labeller, model, labelling, error));
    self->k = sv_min(self->labeller.labelling.k, sv_vocab_size(model->labels));
    self->records = (sv_record_stream){
        .options = sv_options_or_defaults(options),
        .tags = SV_LABEL_TAGS,
        .threads = self->labeller.labelling.threads,
        .block_bytes = sv_max(FEWEST_BLOCK_BYTES, MOST_BLOCK_BYTES / self->k),
        .job_size = sizeof(job),
        .work = label_block,
        .deliver = report_block,
        .release = release_job,
        .context = self,
    };
    self->records.options.text = model->options.text;
    return SV_OK;
}

sv_status sv_model_classify_file(const sv_model *model, const char *path, const sv_options *options,
                                 const sv_labelling *labelling, sv_verdicts_fn report, void *user,
                                 sv_error *error)
{
    SV_REQUIRE(path, error);
    SV_REQUIRE(report, error);
    stream self = {.report = report, .user = user};
    SV_TRY(start(&self, model, options, labelling, error));
    return sv_record_stream_read_path(&self.records, path, error);
}

sv_status sv_model_classify_stream(const sv_model *model, sv_read_fn read, void *reader,
                                   const sv_options *options, const sv_labelling *labelling,
                                   sv_verdicts_fn report, void *user, sv_error *error)
{
    SV_REQUIRE(read, error);
    SV_REQUIRE(report, error);
    stream self = {.report = report, .user = user};
    SV_TRY(start(&self, model, options, labelling, error));
    sv_callback_source callback = sv_callback_source_make(read, reader);
    return sv_record_stream_read(&self.records, &callback.source, "the text", error);
}
