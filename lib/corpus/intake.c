/* Reading sources into a corpus: blocks are read in order, tokenised in parallel, and appended. */
#include "base/error.h"
#include "base/pipeline.h"
#include "corpus/corpus.h"
#include "text/cutter.h"

#include <inttypes.h>

typedef struct intake {
    sv_corpus *corpus;
    const char *name;
    uint64_t lines; /* or sentences, from a callback */
    sv_cutter cutter;
    sv_sentence_fn next_sentence; /* NULL once it has ended */
    void *user;
} intake;

typedef struct job {
    sv_buffer text;
    sv_block block;
} job;

static void release_job(void *argument)
{
    job *job = argument;
    free(job->text.bytes);
    sv_block_release(&job->block);
}

static sv_status fail_overlong(const intake *intake, const char *unit, sv_error *error)
{
    return sv_fail(error, SV_ERROR_LIMIT, "%s, %s %" PRIu64 ": a word is longer than %d bytes",
                   intake->name, unit, intake->lines + 1, SV_MOST_WORD_BYTES);
}

static sv_status append_block(void *context, void *argument, sv_error *error)
{
    intake *intake = context;
    job *job = argument;
    intake->lines += job->block.tokens.line_feeds;
    if (job->block.tokens.overlong)
        return fail_overlong(intake, "line", error);
    return sv_corpus_append(intake->corpus, &job->block, error);
}

static sv_status read_text(void *context, void *argument, bool *ended, sv_error *error)
{
    intake *intake = context;
    job *job = argument;
    SV_TRY(sv_cutter_next(&intake->cutter, &job->text, error));
    *ended = job->text.length == 0;
    return SV_OK;
}

static sv_status split_text(const void *context, void *argument, sv_error *error)
{
    (void)context;
    job *job = argument;
    sv_tokens_clear(&job->block.tokens);
    if (!sv_tokens_split(&job->block.tokens, job->text.bytes, job->text.length))
        return sv_fail_memory(error, "splitting text");
    return sv_block_prepare(&job->block, error);
}

static sv_status take_sentence(intake *intake, sv_tokens *tokens, sv_error *error)
{
    const char *text = NULL;
    const size_t *offsets = NULL;
    size_t count = 0;
    const int32_t result = intake->next_sentence(intake->user, &text, &offsets, &count);
    if (result < 0)
        return sv_fail(error, SV_ERROR_CALLBACK,
                       "the sentence callback returned %d at sentence %" PRIu64, result,
                       intake->lines + 1);
    if (result == 0) {
        intake->next_sentence = NULL;
        return SV_OK;
    }
    SV_TRY(sv_packed_check(text, offsets, count, error));
    for (size_t i = 0; i < count; i++) {
        const sv_word word = sv_packed_at(text, offsets, i);
        if (word.length > SV_MOST_WORD_BYTES)
            return fail_overlong(intake, "sentence", error);
        if (word.length > 0 && !sv_tokens_add_word(tokens, word))
            return sv_fail_memory(error, "a sentence");
    }
    intake->lines++;
    return sv_tokens_add_code(tokens, SV_CODE_LINE_END) ? SV_OK : sv_fail_memory(error, "a sentence");
}

static sv_status read_sentences(void *context, void *argument, bool *ended, sv_error *error)
{
    intake *intake = context;
    sv_tokens *tokens = &((job *)argument)->block.tokens;
    sv_tokens_clear(tokens);
    while (intake->next_sentence &&
           tokens->count * sizeof *tokens->codes + tokens->words.text.length < SV_BLOCK_BYTES)
        SV_TRY(take_sentence(intake, tokens, error));
    *ended = tokens->count == 0;
    return SV_OK;
}

static sv_status prepare_sentences(const void *context, void *argument, sv_error *error)
{
    (void)context;
    return sv_block_prepare(&((job *)argument)->block, error);
}

static sv_status run(intake *intake, const sv_pipeline *pipeline, sv_error *error)
{
    sv_corpus *corpus = intake->corpus;
    SV_TRY(sv_corpus_check_whole(corpus, error));
    corpus->broken = true;
    SV_TRY(sv_pipeline_run(pipeline, sv_options_threads(&corpus->options), intake, error));
    SV_TRY(sv_corpus_end_sentence(corpus, error));
    corpus->broken = false;
    return SV_OK;
}

static sv_status add_source(sv_corpus *corpus, sv_source *source, const char *name, sv_error *error)
{
    static const sv_pipeline pipeline = {sizeof(job), read_text, split_text, append_block,
                                         release_job};
    intake intake = {
        .corpus = corpus,
        .name = name,
        .cutter = {source, sv_is_separator, SV_MOST_WORD_BYTES},
    };
    const sv_status status = run(&intake, &pipeline, error);
    sv_cutter_release(&intake.cutter);
    return status;
}

sv_status sv_corpus_add_file(sv_corpus *corpus, const char *path, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(path, error);
    sv_file_source file;
    SV_TRY(sv_file_source_open(&file, path, error));
    const sv_status status = add_source(corpus, &file.source, path, error);
    sv_file_source_close(&file);
    return status;
}

sv_status sv_corpus_add_memory(sv_corpus *corpus, const char *text, size_t length, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(text, error);
    sv_memory_source memory = sv_memory_source_make(text, length);
    return add_source(corpus, &memory.source, "the text", error);
}

sv_status sv_corpus_add_text(sv_corpus *corpus, sv_read_fn read, void *user, sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(read, error);
    sv_callback_source callback = sv_callback_source_make(read, user);
    return add_source(corpus, &callback.source, "the text", error);
}

sv_status sv_corpus_add_sentences(sv_corpus *corpus, sv_sentence_fn next, void *user,
                                  sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(next, error);
    static const sv_pipeline pipeline = {sizeof(job), read_sentences, prepare_sentences,
                                         append_block, release_job};
    intake intake = {.corpus = corpus, .name = "the text", .next_sentence = next, .user = user};
    return run(&intake, &pipeline, error);
}
