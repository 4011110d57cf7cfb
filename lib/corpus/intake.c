/* Reading sources into a corpus: blocks are read in order, tokenised in parallel, and appended. */
#include "base/error.h"
#include "base/pipeline.h"
#include "corpus/corpus.h"
#include "text/cutter.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct intake {
    sv_corpus *corpus;
    const char *name;
    uint64_t lines; /* or sentences, from a callback */
    uint64_t sentences_taken;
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

static sv_status fail_overlong(const intake *intake, sv_error *error)
{
    return sv_fail(error, SV_ERROR_LIMIT, "%s %" PRIu64 ": a word is longer than %d bytes",
                   intake->cutter.source ? "line" : "sentence", intake->lines + 1,
                   SV_MOST_WORD_BYTES);
}

static sv_status append_block(void *context, void *argument, sv_error *error)
{
    intake *intake = context;
    job *job = argument;
    sv_corpus *corpus = intake->corpus;
    const sv_tokens *tokens = &job->block.tokens;
    if (tokens->invalid_count > 0 && corpus->invalid_tokens == 0) {
        corpus->first_invalid_line = intake->lines + tokens->lines_before_invalid + 1;
        (void)snprintf(corpus->first_invalid_source, sizeof corpus->first_invalid_source, "%s",
                       intake->name);
    }
    corpus->invalid_tokens += tokens->invalid_count;
    intake->lines += tokens->lines;
    if (tokens->overlong)
        return fail_overlong(intake, error);
    return sv_corpus_append(corpus, &job->block, error);
}

/* Text with no ASCII separator for a whole block may still have places where words end. */
static size_t find_cut(const void *context, const sv_buffer *block, size_t from)
{
    const sv_corpus *corpus = context;
    for (size_t end = block->length; end > from; end--)
        if (sv_is_separator(block->bytes[end - 1]))
            return end;
    for (size_t end = block->length; end-- > from;)
        if (sv_text_breaks_before(corpus->rules,
                                  (sv_word){block->bytes + end, block->length - end}))
            return end;
    return 0;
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
    const intake *intake = context;
    job *job = argument;
    sv_tokens_clear(&job->block.tokens, intake->corpus->rules);
    if (!sv_tokens_split(&job->block.tokens, job->text.bytes, job->text.length))
        return sv_fail_memory(error, "splitting text");
    return sv_block_prepare(&job->block, error);
}

static sv_status take_sentence(intake *intake, sv_tokens *tokens, sv_error *error)
{
    const char *text = nullptr;
    const size_t *offsets = nullptr;
    size_t count = 0;
    const int32_t result = intake->next_sentence(intake->user, &text, &offsets, &count);
    if (result < 0)
        return sv_fail(error, SV_ERROR_CALLBACK,
                       "the sentence callback returned %d at sentence %" PRIu64, result,
                       intake->sentences_taken + 1);
    if (result == 0) {
        intake->next_sentence = nullptr;
        return SV_OK;
    }
    SV_TRY(sv_packed_check(text, offsets, count, error));
    bool added = true;
    for (size_t i = 0; i < count && added; i++)
        added = sv_tokens_add_whole(tokens, sv_packed_at(text, offsets, i));
    intake->sentences_taken++;
    return sv_check_memory(added && (tokens->overlong || sv_tokens_end_line(tokens)), "a sentence",
                           error);
}

static sv_status read_sentences(void *context, void *argument, bool *ended, sv_error *error)
{
    intake *intake = context;
    sv_tokens *tokens = &((job *)argument)->block.tokens;
    sv_tokens_clear(tokens, intake->corpus->rules);
    while (intake->next_sentence && !tokens->overlong &&
           tokens->count * sizeof *tokens->codes + tokens->words.text.length < SV_BLOCK_BYTES)
        SV_TRY(take_sentence(intake, tokens, error));
    *ended = tokens->count == 0 && !tokens->overlong;
    return SV_OK;
}

static sv_status prepare_sentences(const void *, void *argument, sv_error *error)
{
    return sv_block_prepare(&((job *)argument)->block, error);
}

static sv_status run(intake *intake, const sv_pipeline *pipeline, sv_error *error)
{
    sv_corpus *corpus = intake->corpus;
    SV_TRY(sv_corpus_check_open(corpus, error));
    corpus->broken = true;
    SV_TRY(sv_pipeline_run(pipeline, sv_options_threads(&corpus->options), intake, error));
    SV_TRY(sv_corpus_end_sentence(corpus, error));
    corpus->broken = false;
    return SV_OK;
}

sv_status sv_corpus_add_utf8(sv_corpus *corpus, sv_source *source, const char *name,
                             sv_error *error)
{
    static const sv_pipeline pipeline = {.job_size = sizeof(job),
                                         .begin = read_text,
                                         .work = split_text,
                                         .end = append_block,
                                         .release = release_job};
    intake intake = {
        .corpus = corpus,
        .name = name,
        .cutter = {source, find_cut, corpus, SV_MOST_WORD_BYTES},
    };
    const sv_status status = run(&intake, &pipeline, error);
    sv_cutter_release(&intake.cutter);
    return status;
}

sv_status sv_corpus_add_sentences(sv_corpus *corpus, sv_sentence_fn next, void *user,
                                  sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(next, error);
    static const sv_pipeline pipeline = {.job_size = sizeof(job),
                                         .begin = read_sentences,
                                         .work = prepare_sentences,
                                         .end = append_block,
                                         .release = release_job};
    intake intake = {
        .corpus = corpus, .name = "the sentences", .next_sentence = next, .user = user};
    return run(&intake, &pipeline, error);
}
