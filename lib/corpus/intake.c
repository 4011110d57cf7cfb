/* Reading sources into a corpus: blocks are read in order, tokenised in parallel, and appended. */
#include "base/error.h"
#include "base/pipeline.h"
#include "corpus/corpus.h"
#include "text/records/splitting.h"

#include <inttypes.h>
#include <stdio.h>

/* Text that cannot be split is refused at its end, or once this many words have been lost in it. */
constexpr uint64_t UNSPLIT_WORDS_TO_JUDGE_BY = 10'000'000;

typedef struct intake {
    sv_corpus *corpus;
    const char *name;
    uint64_t lines; /* before the next block to be appended; or sentences, from a callback */

    sv_cutter cutter;     /* for plain text */
    size_t unended_bytes; /* of an overlong token that goes on in the next block */

    sv_records *records;
    bool takes_turns;

    sv_sentence_fn next_sentence; /* NULL once it has ended */
    void *user;
    uint64_t sentences_taken;
} intake;

typedef struct job {
    sv_record_block input; /* Plain text uses only its bytes. */
    size_t skipped_bytes;  /* at its start, which end an overlong token of an earlier block */
    bool is_past_limit;
    sv_block block;
} job;

static void release_job(void *argument)
{
    job *job = argument;
    free(job->input.text.bytes);
    sv_block_release(&job->block);
}

static void clear_tokens(sv_tokens *tokens, const sv_corpus *corpus)
{
    const bool has_labels = corpus->options.model == SV_CLASSIFIER;
    sv_tokens_clear(tokens, corpus->rules, has_labels ? corpus->options.label_prefix : nullptr);
}

/*
 * Turns the codes from `first` on into one example for a classifier: a single line that ends with
 * fastText's end-of-line word. An example with no label is dropped. Returns false if memory runs
 * out.
 */
static bool end_example(sv_tokens *tokens, size_t first)
{
    size_t end = first;
    bool has_label = false;
    for (size_t i = first; i < tokens->count; i++) {
        const uint32_t code = tokens->codes[i];
        if (code == SV_CODE_LINE_END)
            continue;
        tokens->codes[end++] = code;
        has_label = has_label || sv_tokens_is_label(tokens, code);
    }
    tokens->count = has_label ? end : first;
    if (has_label)
        return sv_tokens_add_exactly(tokens, sv_word_of(SV_LINE_END_WORD)) &&
               sv_tokens_end_line(tokens);
    sv_tokens_note(tokens, SV_UNLABELLED_LINES, end > first);
    tokens->lines++;
    return true;
}

static sv_status append_block(void *context, void *argument, sv_error *error)
{
    intake *intake = context;
    job *job = argument;
    sv_corpus *corpus = intake->corpus;
    const sv_tokens *tokens = &job->block.tokens;
    if (job->is_past_limit)
        return sv_fail(error, SV_ERROR_LIMIT,
                       "line %" PRIu64
                       ": %d MiB go by with no space between words: for Chinese set "
                       "option language to zh, or option splitHan",
                       intake->lines + 1, SV_MOST_RECORD_BYTES >> 20);
    for (size_t i = 0; i < SV_ODDITY_COUNT; i++) {
        sv_corpus_sightings *all = &corpus->oddities[i];
        if (tokens->oddities[i].count > 0 && all->count == 0) {
            all->first_line = intake->lines + tokens->oddities[i].lines_before + 1;
            (void)snprintf(all->first_source, sizeof all->first_source, "%s", intake->name);
        }
        all->count += tokens->oddities[i].count;
    }
    intake->lines += tokens->lines;
    SV_TRY(sv_corpus_append(corpus, &job->block, error));
    if (corpus->oddities[SV_UNSPLIT_WORDS].count >= UNSPLIT_WORDS_TO_JUDGE_BY)
        return sv_corpus_check_split(corpus, error);
    return SV_OK;
}

static sv_status run(intake *intake, sv_pipeline pipeline, sv_error *error)
{
    sv_corpus *corpus = intake->corpus;
    pipeline.job_size = sizeof(job);
    pipeline.end = append_block;
    pipeline.release = release_job;
    SV_TRY(sv_corpus_check_open(corpus, error));
    corpus->broken = true;
    SV_TRY(sv_pipeline_run(&pipeline, sv_options_threads(&corpus->options), intake, error));
    SV_TRY(sv_corpus_end_sentence(corpus, error));
    corpus->broken = false;
    return SV_OK;
}

/* ---- Plain text ---- */

/*
 * Cuts after the last ASCII separator. If there is none, it cuts at another boundary between words,
 * such as a Unicode space.
 */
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

static size_t find_end_of_token(sv_text_rules rules, sv_word text)
{
    size_t end = 0;
    while (end < text.length && !sv_is_separator(text.bytes[end]) &&
           !sv_text_breaks_before(rules, sv_word_after(text, end)))
        end++;
    return end;
}

/* An overlong token is skipped a block at a time, so that it takes no more memory than others. */
static sv_status read_text(void *context, void *argument, bool *ended, sv_error *error)
{
    intake *intake = context;
    job *job = argument;
    SV_TRY(sv_cutter_next(&intake->cutter, &job->input.text, error));
    const sv_word text = sv_buffer_word(&job->input.text);
    job->skipped_bytes =
        intake->unended_bytes > 0 ? find_end_of_token(intake->corpus->rules, text) : 0;
    intake->unended_bytes = intake->cutter.overran ? intake->unended_bytes + text.length : 0;
    job->is_past_limit = intake->unended_bytes > SV_MOST_RECORD_BYTES;
    *ended = text.length == 0;
    return SV_OK;
}

static sv_status split_text(const void *context, void *argument, sv_error *error)
{
    const intake *intake = context;
    job *job = argument;
    const sv_word text = sv_word_after(sv_buffer_word(&job->input.text), job->skipped_bytes);
    clear_tokens(&job->block.tokens, intake->corpus);
    sv_tokens_note_skipped(&job->block.tokens,
                           (sv_word){job->input.text.bytes, job->skipped_bytes});
    if (!sv_tokens_split(&job->block.tokens, text.bytes, text.length))
        return sv_fail_memory(error, "splitting text");
    return sv_block_prepare(&job->block, error);
}

sv_status sv_corpus_add_utf8(sv_corpus *corpus, sv_source *source, const char *name,
                             sv_error *error)
{
    intake intake = {.corpus = corpus,
                     .name = name,
                     .cutter = {.source = source,
                                .find_cut = find_cut,
                                .context = corpus,
                                .longest_unit = SV_MOST_WORD_BYTES}};
    const sv_status status =
        run(&intake, (sv_pipeline){.begin = read_text, .work = split_text}, error);
    sv_cutter_release(&intake.cutter);
    return status;
}

/* ---- Records ---- */

static sv_status read_records(void *context, void *argument, bool *ended, sv_error *error)
{
    intake *intake = context;
    job *job = argument;
    do {
        SV_TRY(sv_records_next_block(intake->records, &job->input, error));
        *ended = job->input.text.length == 0;
    } while (!*ended && intake->takes_turns && !sv_corpus_take_turn(intake->corpus));
    return SV_OK;
}

typedef struct splitter {
    sv_tokens *tokens;
    const sv_fields *fields;
} splitter;

static sv_status split_record(void *context, const sv_record *record, sv_error *error)
{
    const splitter *self = context;
    sv_tokens *tokens = self->tokens;
    const size_t first = tokens->count;
    sv_sightings before[SV_ODDITY_COUNT];
    memcpy(before, tokens->oddities, sizeof before);
    if (!sv_tokens_add_record(tokens, record, self->fields) ||
        (tokens->label_prefix && !end_example(tokens, first)))
        return sv_fail_memory(error, "splitting text");
    for (size_t i = 0; i < SV_ODDITY_COUNT; i++)
        if (before[i].count == 0 && tokens->oddities[i].count > 0)
            tokens->oddities[i].lines_before = sv_record_line(record) - 1;
    return SV_OK;
}

static sv_status split_records(const void *context, void *argument, sv_error *error)
{
    const intake *intake = context;
    job *job = argument;
    sv_tokens *tokens = &job->block.tokens;
    clear_tokens(tokens, intake->corpus);
    splitter splitter = {.tokens = tokens, .fields = &intake->records->fields};
    SV_TRY(sv_records_parse(intake->records, &job->input, split_record, &splitter, error));
    /* split_record has numbered the oddities by the file's lines, so no offset is to be added. */
    tokens->lines = 0;
    return sv_block_prepare(&job->block, error);
}

sv_status sv_corpus_add_records(sv_corpus *corpus, sv_records *records, const char *name,
                                bool takes_turns, sv_error *error)
{
    intake intake = {
        .corpus = corpus, .name = name, .records = records, .takes_turns = takes_turns};
    return run(&intake, (sv_pipeline){.begin = read_records, .work = split_records}, error);
}

/* ---- Sentences of ready-made tokens ---- */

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
    const size_t first = tokens->count;
    bool added = true;
    for (size_t i = 0; i < count && added; i++)
        added = sv_tokens_add_whole(tokens, sv_packed_at(text, offsets, i));
    intake->sentences_taken++;
    added =
        added && (tokens->label_prefix ? end_example(tokens, first) : sv_tokens_end_line(tokens));
    return sv_check_memory(added, "a sentence", error);
}

static sv_status read_sentences(void *context, void *argument, bool *ended, sv_error *error)
{
    intake *intake = context;
    sv_tokens *tokens = &((job *)argument)->block.tokens;
    clear_tokens(tokens, intake->corpus);
    while (intake->next_sentence &&
           tokens->count * sizeof *tokens->codes + tokens->words.text.length < SV_BLOCK_BYTES)
        SV_TRY(take_sentence(intake, tokens, error));
    *ended = tokens->lines == 0;
    return SV_OK;
}

static sv_status prepare_sentences(const void *, void *argument, sv_error *error)
{
    return sv_block_prepare(&((job *)argument)->block, error);
}

sv_status sv_corpus_add_sentences(sv_corpus *corpus, sv_sentence_fn next, void *user,
                                  sv_error *error)
{
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(next, error);
    intake intake = {
        .corpus = corpus, .name = "the sentences", .next_sentence = next, .user = user};
    return run(&intake, (sv_pipeline){.begin = read_sentences, .work = prepare_sentences}, error);
}
