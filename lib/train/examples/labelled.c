#include "train/examples/labelled.h"

#include "base/error.h"
#include "base/random.h"
#include "model/model.h"

#include <math.h>

enum {
    CODES_AT_ONCE = 1 << 16
};

static sv_status describe_words(sv_labelled *self, sv_error *error)
{
    const sv_tally *tally = &self->corpus->tally;
    sv_lexicon_clear(&self->lexicon);
    for (uint32_t i = 0; i < tally->words.count; i++)
        SV_TRY(sv_lexicon_describe(&self->lexicon, tally->entries[i].code,
                                   sv_word_table_at(&tally->words, i), error));
    return SV_OK;
}

sv_status sv_labelled_read(const sv_labelled *labelled, sv_labelled_line line, sv_numbers *codes,
                           sv_line_features *features, sv_error *error)
{
    if (!sv_reserve(&codes->at, &codes->capacity, line.length, sizeof *codes->at))
        return sv_fail_memory(error, "a line");
    SV_TRY(sv_corpus_read(labelled->corpus, line.first_code, line.length, codes->at, error));
    return sv_lexicon_expand(&labelled->lexicon, codes->at, line.length, features, error);
}

/* Zero is empty. */
typedef struct scan {
    uint32_t *chunk;
    sv_numbers codes;
    sv_line_features features;
    sv_random random;
} scan;

/* Each line goes to a random place among those so far, which leaves them all shuffled. */
static sv_status add_line(sv_labelled *self, scan *scan, sv_labelled_line line, sv_error *error)
{
    sv_line_features *features = &scan->features;
    features->rows.count = features->labels.count = 0;
    SV_TRY(sv_labelled_read(self, line, &scan->codes, features, error));
    if (features->rows.count == 0 || features->labels.count == 0)
        return SV_OK;
    for (size_t i = 0; i < features->rows.count; i++)
        self->row_uses[features->rows.at[i]]++;
    for (size_t i = 0; i < features->labels.count; i++)
        self->label_counts[features->labels.at[i]]++;
    self->most_rows = sv_max(self->most_rows, features->rows.count);
    self->most_labels = sv_max(self->most_labels, features->labels.count);

    if (!sv_reserve(&self->lines, &self->line_capacity, self->line_count + 1, sizeof line))
        return sv_fail_memory(error, "the list of lines");
    const size_t place = sv_random_next(&scan->random) % (self->line_count + 1);
    sv_shuffle_in_line(self->lines, self->line_count++, place, line);
    return SV_OK;
}

static sv_status add_lines(sv_labelled *self, scan *scan, sv_error *error)
{
    const uint64_t length = sv_corpus_length(self->corpus);
    scan->chunk = sv_allocate(CODES_AT_ONCE, sizeof *scan->chunk);
    SV_TRY(sv_check_memory(scan->chunk, "the list of lines", error));
    uint64_t start = 0;
    for (uint64_t first = 0; first < length; first += CODES_AT_ONCE) {
        const size_t count = sv_min(CODES_AT_ONCE, length - first);
        SV_TRY(sv_corpus_read(self->corpus, first, count, scan->chunk, error));
        for (size_t i = 0; i < count; i++) {
            if (scan->chunk[i] != SV_CODE_LINE_END)
                continue;
            const sv_labelled_line line = {.first_code = start, .length = first + i - start};
            SV_TRY(add_line(self, scan, line, error));
            start = first + i + 1;
        }
    }
    return SV_OK;
}

static sv_status list_lines(sv_labelled *self, sv_random random, sv_error *error)
{
    scan scan = {.random = random};
    const sv_status status = add_lines(self, &scan, error);
    free(scan.chunk);
    free(scan.codes.at);
    sv_line_features_release(&scan.features);
    return status;
}

static bool has_row(const sv_buckets *buckets, uint32_t bucket)
{
    return buckets && buckets->groups && sv_buckets_place(buckets, bucket) != SV_NO_ROW;
}

/*
 * Gives rows only to the buckets that need one. Until now every bucket has had an entry in
 * `row_uses`, so that array is compacted to match.
 */
static sv_status choose_buckets(sv_labelled *self, sv_model *model, const sv_buckets *inherited,
                                sv_error *error)
{
    sv_buckets *buckets = &model->buckets;
    const uint32_t word_count = sv_vocab_size(model->vocab);
    self->row_count = word_count;
    if (model->options.buckets == 0)
        return SV_OK;
    SV_TRY(sv_buckets_allocate(buckets, (size_t)model->options.buckets, error));
    for (uint32_t bucket = 0; bucket < model->options.buckets; bucket++) {
        const float uses = self->row_uses[word_count + bucket];
        if (!has_row(inherited, bucket) && (uses == 0 || model->skips_missing))
            continue;
        sv_buckets_mark(buckets, bucket);
        self->row_uses[self->row_count++] = uses;
    }
    SV_TRY(sv_buckets_rank(buckets, error));
    for (uint32_t place = 0; place < buckets->used_count; place++)
        buckets->rows[place] = word_count + place;
    return describe_words(self, error);
}

sv_status sv_labelled_init(sv_labelled *labelled, const sv_corpus *corpus, sv_model *model,
                           const sv_buckets *inherited, sv_error *error)
{
    const uint32_t word_count = sv_vocab_size(model->vocab);
    const uint32_t label_count = sv_vocab_size(model->labels);
    *labelled = (sv_labelled){
        .corpus = corpus,
        .lexicon = {.model = model},
        .row_uses = sv_allocate(word_count + (size_t)model->options.buckets, sizeof(float)),
        .label_counts = sv_allocate(label_count, sizeof(uint64_t)),
        .label_uses = sv_allocate(label_count, sizeof(float)),
    };
    SV_TRY(sv_check_memory(labelled->row_uses && labelled->label_counts && labelled->label_uses,
                           "counting features", error));
    model->has_own_rows = true;
    model->buckets.first_row = word_count;
    SV_TRY(describe_words(labelled, error));
    SV_TRY(list_lines(labelled, (sv_random){sv_scramble((uint64_t)model->options.seed)}, error));
    if (labelled->line_count == 0)
        return sv_fail(error, SV_ERROR_DATA, "no line has both a label and a word of the model");
    for (uint32_t label = 0; label < label_count; label++) {
        labelled->label_uses[label] = (float)labelled->label_counts[label];
        labelled->top_share =
            fmax(labelled->top_share, labelled->label_uses[label] / (double)labelled->line_count);
    }
    return choose_buckets(labelled, model, inherited, error);
}

void sv_labelled_release(sv_labelled *labelled)
{
    sv_lexicon_release(&labelled->lexicon);
    free(labelled->lines);
    free(labelled->row_uses);
    free(labelled->label_counts);
    free(labelled->label_uses);
}
