/* The commands that show what is in a model. dump and print-ngrams have fastText's layout. */
#include "cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void print_options(session *session, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        (void)fprintf(session->results, "%s %s\n", names[i],
                      value_of(sv_model_options(session->model), names[i]).text);
}

sv_status run_info(session *session)
{
    static const char *const TRAINING[] = {"model",    "loss", "ws",   "epoch",  "neg",  "t",
                                           "minCount", "minn", "maxn", "bucket", "rule", "reach"};
    static const char *const TEXT[] = {"text",     "lowercase", "splitPunctuation",
                                       "splitHan", "phrases",   "language"};
    static const char *const ANSWERS[] = {"refine", "spelling", "sentence"};
    sv_model_info info = {.size = sizeof info};
    TRY(open_model(session, session->operands[0], &session->model));
    TRY(sv_model_describe(session->model, &info, &session->error));
    const sv_model *model = session->model;
    (void)fprintf(session->results, "format %s\nstorage %s\nwords %" PRIu32 "\ndim %" PRIu32 "\n",
                  info.format, info.storage, sv_vocab_size(sv_model_vocab(model)),
                  sv_model_dim(model));
    (void)fprintf(session->results,
                  "storedBuckets %" PRIu64 "\nstoredPhrases %" PRIu64 "\nlabels %" PRIu32 "\n",
                  info.stored_buckets, info.phrases, sv_vocab_size(sv_model_labels(model)));
    (void)fprintf(session->results, "outputVectors %s\ndroppedRows %" PRIu64 "\n",
                  info.has_output ? "true" : "false", info.dropped_rows);
    (void)fprintf(session->results, "indexCells %" PRIu64 "\n", info.index_cells);
    print_options(session, TEXT, COUNT_OF(TEXT));
    print_options(session, ANSWERS, COUNT_OF(ANSWERS));
    if (info.tokens > 0) { /* Bare vectors say nothing of their training. */
        (void)fprintf(session->results, "tokens %" PRIu64 "\n", info.tokens);
        print_options(session, TRAINING, COUNT_OF(TRAINING));
    }
    return SV_OK;
}

static void dump_arguments(session *session)
{
    const sv_options *options = sv_model_options(session->model);
    static const char *const BEFORE[] = {"dim", "ws", "epoch", "minCount", "neg", "wordNgrams"};
    static const char *const AFTER[] = {"bucket", "minn", "maxn", "lrUpdateRate"};
    print_options(session, BEFORE, COUNT_OF(BEFORE));
    (void)fprintf(session->results, "loss %s\n",
                  option_is(options, "loss", "ova") ? "one-vs-all"
                                                    : value_of(options, "loss").text);
    (void)fprintf(session->results, "model %s\n",
                  option_is(options, "model", "cbow")       ? "cbow"
                  : option_is(options, "model", "skipgram") ? "sg"
                                                            : "sup");
    print_options(session, AFTER, COUNT_OF(AFTER));
    (void)fprintf(session->results, "t %g\n", strtod(value_of(options, "t").text, nullptr));
}

static sv_status dump_entries(session *session, const sv_vocab *vocab, const char *type)
{
    for (uint32_t id = 0; id < sv_vocab_size(vocab); id++) {
        uint64_t count = 0;
        TRY(sv_vocab_count(vocab, id, &count, &session->error));
        TRY(print_entry(session, vocab, id));
        (void)fprintf(session->results, " %" PRIu64 " %s", count, type);
        TRY(end_line(session));
    }
    return SV_OK;
}

static sv_status dump_rows(session *session, sv_matrix matrix, uint32_t count)
{
    for (uint32_t row = 0; row < count; row++) {
        float values[MOST_DIM];
        TRY(sv_model_rows(session->model, matrix, row, 1, values, MOST_DIM, &session->error));
        TRY(print_vector(session, values, 6));
    }
    return SV_OK;
}

sv_status run_dump(session *session)
{
    const char *part = session->operands[1];
    TRY(open_model(session, session->operands[0], &session->model));
    const sv_model *model = session->model;
    const uint32_t words = sv_vocab_size(sv_model_vocab(model));
    const uint32_t buckets =
        (uint32_t)strtoul(value_of(sv_model_options(model), "bucket").text, nullptr, 10);
    if (strcmp(part, "args") == 0) {
        dump_arguments(session);
        return SV_OK;
    }
    if (strcmp(part, "dict") == 0) {
        (void)fprintf(session->results, "%" PRIu32 "\n",
                      words + sv_vocab_size(sv_model_labels(model)));
        TRY(dump_entries(session, sv_model_vocab(model), "word"));
        return dump_entries(session, sv_model_labels(model), "label");
    }
    if (strcmp(part, "input") == 0) {
        (void)fprintf(session->results, "%" PRIu32 " %" PRIu32 "\n", words + buckets,
                      sv_model_dim(model));
        TRY(dump_rows(session, SV_MATRIX_INPUT, words));
        return dump_rows(session, SV_MATRIX_BUCKETS, buckets);
    }
    if (strcmp(part, "output") != 0)
        return fail(session, SV_ERROR_ARGUMENT, "dump takes args, dict, input or output, not '%s'",
                    part);
    const uint32_t labels = sv_vocab_size(sv_model_labels(model));
    const bool is_classifier = option_is(sv_model_options(model), "model", "supervised");
    const sv_matrix matrix = is_classifier ? SV_MATRIX_LABELS : SV_MATRIX_OUTPUT;
    const uint32_t count = is_classifier ? labels : words;
    TRY(sv_model_rows(model, matrix, 0, 0, &(float){0}, 0, &session->error));
    (void)fprintf(session->results, "%" PRIu32 " %" PRIu32 "\n", count, sv_model_dim(model));
    return dump_rows(session, matrix, count);
}

static int32_t print_ngram(void *user, const char *ngram, size_t length, uint32_t,
                           const float *vector)
{
    session *session = user;
    print_word(session, ngram, length);
    (void)fputc(' ', session->results);
    return print_vector(session, vector, 5);
}

sv_status run_print_ngrams(session *session)
{
    const char *word = session->operands[1];
    uint32_t id = 0;
    TRY(open_model(session, session->operands[0], &session->model));
    TRY(sv_vocab_find(sv_model_vocab(session->model), word, strlen(word), &id, &session->error));
    if (id != SV_NO_WORD) {
        float own[MOST_DIM];
        TRY(sv_model_rows(session->model, SV_MATRIX_INPUT, id, 1, own, MOST_DIM, &session->error));
        TRY(print_ngram(session, word, strlen(word), 0, own));
    }
    return sv_model_visit_ngrams(session->model, word, strlen(word), print_ngram, session,
                                 &session->error);
}
