/* Making a model of documents: a sentence vector for each line, record or string, and a key. */
#include "base/error.h"
#include "base/pipeline.h"
#include "base/progress.h"
#include "formats/formats.h"
#include "text/lines.h"
#include "text/records/stream.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct embedder {
    const sv_model *word_model;
    sv_options options;
    int64_t formula;
    sv_reporter reporter;
    bool has_keys; /* Otherwise documents are numbered. */
    sv_bare documents;

    /* If the documents are strings in memory: */
    const sv_documents *given;
    size_t next_given;
} embedder;

typedef struct document {
    uint64_t place; /* its line, or its index in memory */
    size_t key_length;
} document;

typedef struct job {
    sv_record_job input;
    size_t first_given;
    size_t count;
    sv_buffer documents;
    sv_buffer keys; /* end to end */
    sv_buffer vectors;

    /* Scratch: */
    const embedder *embedder;
    sv_wording wording;
    sv_buffer text;
    const char *counted; /* The lines of the block have been counted up to here, in `line`. */
    uint64_t line;
} job;

static void release_job(void *argument)
{
    job *job = argument;
    free(job->input.block.text.bytes);
    free(job->documents.bytes);
    free(job->keys.bytes);
    free(job->vectors.bytes);
    free(job->text.bytes);
    sv_wording_release(&job->wording);
}

static void restart(job *job, const embedder *self)
{
    job->embedder = self;
    job->documents.length = job->keys.length = job->vectors.length = 0;
}

/* Appends a document and its vector to the job. The caller has appended its key already. */
static sv_status embed(job *job, document document, sv_word text, sv_error *error)
{
    const sv_model *model = job->embedder->word_model;
    const size_t size = sv_model_dim(model) * sizeof(float);
    if (!sv_buffer_reserve(&job->vectors, size) ||
        !sv_buffer_append(&job->documents, &document, sizeof document))
        return sv_fail_memory(error, "documents");
    float *vector = (float *)(job->vectors.bytes + job->vectors.length);
    job->vectors.length += size;
    return sv_model_embed_line(model, job->embedder->formula, &job->wording, text, vector, error);
}

static sv_status keep_documents(void *context, void *argument, sv_error *error)
{
    embedder *self = context;
    const job *job = argument;
    const document *documents = (const document *)job->documents.bytes;
    const float *vector = (const float *)job->vectors.bytes;
    sv_word keys = sv_buffer_word(&job->keys);
    for (size_t i = 0; i < job->documents.length / sizeof *documents; i++) {
        char number[24];
        sv_word key = {keys.bytes, documents[i].key_length};
        keys = sv_word_after(keys, key.length);
        if (!self->has_keys) {
            (void)snprintf(number, sizeof number, "%" PRIu64, self->documents.rows + 1);
            key = sv_word_of(number);
        }
        const sv_status status = sv_bare_add_keyed(&self->documents, key, vector, error);
        if (status != SV_OK) {
            sv_error_locate(error, "%s %" PRIu64, self->given ? "text" : "line",
                            documents[i].place);
            return status;
        }
        vector += sv_model_dim(self->word_model);
    }
    const double fraction =
        self->given ? (double)self->documents.rows / (double)self->given->count : 0;
    return sv_report(&self->reporter, fraction, 0, error);
}

/* ---- From files ---- */

/*
 * The values of a key are joined by spaces. Those of the text are joined by tabs, so that a word
 * that contains spaces cannot span two fields.
 */
static sv_status embed_record(void *context, const sv_record *record, sv_error *error)
{
    job *job = context;
    const size_t key_start = job->keys.length;
    job->text.length = 0;
    for (size_t i = 0; i < record->count; i++) {
        const bool is_key = job->input.records->fields.at[record->values[i].field].is_tag;
        const sv_word value = sv_trim(sv_record_value(record, i));
        sv_buffer *joined = is_key ? &job->keys : &job->text;
        const bool follows = value.length > 0 && joined->length > (is_key ? key_start : 0);
        if (!sv_buffer_append(joined, is_key ? " " : "\t", follows) ||
            !sv_buffer_append(joined, value.bytes, value.length))
            return sv_fail_memory(error, "documents");
    }
    job->line +=
        sv_count_line_ends((sv_word){job->counted, (size_t)(record->start - job->counted)});
    job->counted = record->start;
    return embed(job, (document){.place = job->line, .key_length = job->keys.length - key_start},
                 sv_buffer_word(&job->text), error);
}

static sv_status embed_block(const void *context, void *argument, sv_error *error)
{
    const embedder *self = context;
    job *job = argument;
    if (self->has_keys && sv_records_are_lines(job->input.records))
        return sv_fail(error, SV_ERROR_DATA,
                       "option keyField is set, but this is read as plain text: if it has "
                       "records, set option inputFormat");
    restart(job, self);
    job->counted = job->input.block.text.bytes;
    job->line = job->input.block.first_line;
    return sv_records_parse(job->input.records, &job->input.block, embed_record, job, error);
}

static sv_status embed_files(embedder *self, const char *const *paths, size_t count,
                             sv_error *error)
{
    sv_record_stream stream = {.options = self->options,
                               .tags = SV_KEY_TAGS,
                               .threads = sv_options_threads(&self->options),
                               /* A block of empty lines gives a vector for each byte. */
                               .block_bytes =
                                   (16 << 20) / sv_max(sv_model_dim(self->word_model), 64),
                               .job_size = sizeof(job),
                               .work = embed_block,
                               .deliver = keep_documents,
                               .release = release_job,
                               .context = self};
    stream.options.text = self->word_model->options.text;
    self->has_keys = self->options.key_field[0];
    for (size_t i = 0; i < count; i++) {
        SV_REQUIRE(paths[i], error);
        SV_TRY(sv_record_stream_read_path(&stream, paths[i], error));
    }
    return SV_OK;
}

/* ---- From memory ---- */

static sv_status take_texts(void *context, void *argument, bool *ended, sv_error *)
{
    constexpr size_t texts_per_job = 512;
    embedder *self = context;
    job *job = argument;
    job->first_given = self->next_given;
    job->count = sv_min(texts_per_job, self->given->count - self->next_given);
    self->next_given += job->count;
    *ended = job->count == 0;
    return SV_OK;
}

static sv_status embed_texts(const void *context, void *argument, sv_error *error)
{
    const embedder *self = context;
    const sv_documents *given = self->given;
    job *job = argument;
    restart(job, self);
    for (size_t i = job->first_given; i < job->first_given + job->count; i++) {
        const sv_word key =
            self->has_keys ? sv_packed_at(given->keys, given->key_offsets, i) : sv_word_of("");
        SV_TRY(sv_check_memory(sv_buffer_append(&job->keys, key.bytes, key.length), "documents",
                               error));
        SV_TRY(embed(job, (document){.place = i, .key_length = key.length},
                     sv_packed_at(given->texts, given->text_offsets, i), error));
    }
    return SV_OK;
}

static sv_status embed_given(embedder *self, const sv_documents *given, sv_error *error)
{
    static const sv_pipeline pipeline = {.job_size = sizeof(job),
                                         .begin = take_texts,
                                         .work = embed_texts,
                                         .end = keep_documents,
                                         .release = release_job};
    self->given = given;
    self->has_keys = given->key_offsets;
    SV_TRY(sv_packed_check(given->texts, given->text_offsets, given->count, error));
    if (self->has_keys)
        SV_TRY(sv_packed_check(given->keys, given->key_offsets, given->count, error));
    return sv_pipeline_run(&pipeline, sv_options_threads(&self->options), self, error);
}

/* ---- The whole ---- */

static sv_status fill(embedder *self, const sv_documents *given, sv_error *error)
{
    sv_model *documents = self->documents.model;
    if (given->paths)
        SV_TRY(embed_files(self, given->paths, given->count, error));
    else
        SV_TRY(embed_given(self, given, error));
    if (self->documents.rows == 0)
        return sv_fail(error, SV_ERROR_DATA, "there are no documents to embed");
    SV_TRY(sv_bare_finish(&self->documents, error));
    sv_model_alias_words(documents);
    SV_TRY(sv_witness_make(&documents->witness, self->word_model, self->formula, error));
    documents->options.sentence = self->formula;
    documents->options.given[SV_OPTION_AT_sentence] = true;
    return sv_model_check_mapping(self->word_model, error);
}

sv_status sv_model_embed(const sv_model *model, const sv_documents *documents,
                         const sv_options *options, sv_progress_fn progress, void *user,
                         sv_model **embedded, sv_error *error)
{
    SV_REQUIRE(embedded, error);
    *embedded = nullptr;
    SV_REQUIRE(model, error);
    SV_REQUIRE(documents, error);
    sv_documents given;
    SV_TRY(sv_take_sized(&given, sizeof given, documents, error));
    SV_TRY(sv_model_create_bare(nullptr, embedded, error));
    embedder self = {.word_model = model,
                     .options = sv_options_or_defaults(options),
                     .reporter = sv_reporter_start(progress, user, "embedding"),
                     .documents = {.model = *embedded, .heading.dim = sv_model_dim(model)}};
    self.formula =
        self.options.sentence == SV_AUTO ? model->options.sentence : self.options.sentence;
    (*embedded)->kernels = model->kernels;
    return sv_model_keep_if_whole(fill(&self, &given, error), embedded);
}
