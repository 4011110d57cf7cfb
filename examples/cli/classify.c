/* The commands that use a classifier. All but filter have fastText's arguments and output. */
#include "cli.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct job {
    session *session;
    sv_labelling labelling;
    bool prints_probabilities;
    const bool *is_wanted; /* by label, when filtering */
    char *header;          /* the one that has been printed, without its line end */
    size_t header_length;
    sv_status status; /* of the printing, which the library sees only as a callback's failure */
    sv_error cause;
} job;

static uint32_t count_labels(const session *session)
{
    return sv_vocab_size(sv_model_labels(session->model));
}

static sv_status start(job *self, session *session, int threshold_operand)
{
    double threshold = 0;
    if (session->operand_count > threshold_operand)
        TRY(parse_number(session, "the threshold", session->operands[threshold_operand], -1,
                         &threshold));
    *self = (job){.session = session,
                  .labelling = {.size = sizeof self->labelling,
                                .k = 1,
                                .threads = sv_options_threads(session->options),
                                .threshold = (float)threshold}};
    return open_model_undecoded(session, session->operands[0], &session->model);
}

/* For MODEL FILE [K [THRESHOLD]]. A K of -1 asks for every label. */
static sv_status start_as_fasttext(job *self, session *session)
{
    double k = 1;
    if (session->operand_count > 2)
        TRY(parse_number(session, "K", session->operands[2], -1, &k));
    if (k != -1 && (k < 1 || k != floor(k)))
        return fail(session, SV_ERROR_ARGUMENT, "K must be a whole number from 1, or -1 for all");
    TRY(start(self, session, 3));
    self->labelling.k = k == -1 ? UINT32_MAX : (uint32_t)k;
    return SV_OK;
}

/* Sends on what has been printed, since a pipe's writer may be waiting for it. */
static int32_t end_batch(job *self, sv_status status)
{
    self->status = status == SV_OK ? deliver_results(self->session) : status;
    self->cause = self->session->error;
    return self->status;
}

static sv_status classify_input(job *self, sv_verdicts_fn report)
{
    session *session = self->session;
    const sv_status status =
        sv_model_classify_file(session->model, input_path(session->operands[1]), session->options,
                               &self->labelling, report, self, &session->error);
    if (self->status == SV_OK)
        return status;
    session->error = self->cause;
    return self->status;
}

/* ---- predict and predict-prob ---- */

static sv_status print_matches(const job *self, const sv_match *matches, size_t count)
{
    session *session = self->session;
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            (void)putc_unlocked(' ', session->results);
        TRY(print_entry(session, sv_model_labels(session->model), matches[i].id));
        char text[64] = " ";
        size_t length = 0;
        if (self->prints_probabilities)
            TRY(sv_vector_format(&matches[i].score, 1, 6, text + 1, sizeof text - 1, &length,
                                 &session->error));
        for (size_t at = 0; at < length; at++) /* which leaves out the space after the number */
            (void)putc_unlocked(text[at], session->results);
    }
    (void)putc_unlocked('\n', session->results);
    return SV_OK;
}

static int32_t print_predictions(void *user, const sv_verdicts *verdicts)
{
    sv_status status = SV_OK;
    for (size_t i = 0; i < verdicts->count && status == SV_OK; i++)
        status = print_matches(user, verdicts->matches + verdicts->match_offsets[i],
                               verdicts->match_offsets[i + 1] - verdicts->match_offsets[i]);
    return end_batch(user, status);
}

sv_status run_predict(session *session)
{
    job self;
    TRY(start_as_fasttext(&self, session));
    self.prints_probabilities = strcmp(session->command->name, "predict-prob") == 0;
    return classify_input(&self, print_predictions);
}

/* ---- filter ---- */

/* Tables that follow each other get one header, and so must have the same one. */
static sv_status print_header(job *self, const sv_verdicts *verdicts)
{
    session *session = self->session;
    size_t length = verdicts->header_length;
    while (length > 0 && strchr("\r\n", verdicts->header[length - 1]))
        length--;
    if (length == 0)
        return SV_OK;
    if (self->header) {
        if (length == self->header_length && memcmp(self->header, verdicts->header, length) == 0)
            return SV_OK;
        return fail(session, SV_ERROR_DATA,
                    "tables with different headers cannot be filtered into one: "
                    "one of them starts '%.*s'",
                    (int)(length < 100 ? length : 100), verdicts->header);
    }
    TRY(reserve(session, 1, length, 1, &self->header));
    memcpy(self->header, verdicts->header, length);
    self->header_length = length;
    (void)fwrite(verdicts->header, 1, verdicts->header_length, session->results);
    return SV_OK;
}

static int32_t print_kept(void *user, const sv_verdicts *verdicts)
{
    job *self = user;
    FILE *results = self->session->results;
    const sv_status status = print_header(self, verdicts);
    for (size_t record = 0; record < verdicts->count && status == SV_OK; record++) {
        bool has_label = false;
        for (size_t i = verdicts->match_offsets[record]; i < verdicts->match_offsets[record + 1];
             i++)
            has_label |= self->is_wanted[verdicts->matches[i].id];
        const size_t *offsets = verdicts->record_offsets + record;
        if (has_label != self->session->inverts)
            (void)fwrite(verdicts->records + offsets[0], 1, offsets[1] - offsets[0], results);
    }
    return end_batch(self, status);
}

static bool is_named(const char *label, size_t length, const char *prefix, const char *name,
                     size_t name_length)
{
    const size_t skipped = length == name_length ? 0 : strlen(prefix);
    return length == skipped + name_length && memcmp(label, prefix, skipped) == 0 &&
           memcmp(label + skipped, name, name_length) == 0;
}

/* `names` are between commas, each with its prefix or without. */
static sv_status find_labels(session *session, const char *names, bool *is_wanted)
{
    const option_value prefix = value_of(sv_model_options(session->model), "label");
    for (size_t name_length = 0; *names; names += name_length + (names[name_length] == ',')) {
        name_length = strcspn(names, ",");
        bool is_found = false;
        for (uint32_t id = 0; id < count_labels(session); id++) {
            const char *label = nullptr;
            size_t length = 0;
            TRY(sv_vocab_word(sv_model_labels(session->model), id, &label, &length,
                              &session->error));
            if (is_named(label, length, prefix.text, names, name_length))
                is_found = is_wanted[id] = true;
        }
        if (!is_found)
            return fail(session, SV_ERROR_NOT_FOUND,
                        "the model has no label '%.*s'; 'subvec dump MODEL dict' lists them",
                        (int)name_length, names);
    }
    return SV_OK;
}

sv_status run_filter(session *session)
{
    job self;
    bool *is_wanted = nullptr;
    TRY(start(&self, session, 3));
    TRY(reserve(session, 0, count_labels(session), sizeof *is_wanted, &is_wanted));
    self.is_wanted = memset(is_wanted, 0, count_labels(session) * sizeof *is_wanted);
    if (session->operands[2][0] == '\0')
        return fail(session, SV_ERROR_ARGUMENT, "filter needs a label");
    TRY(find_labels(session, session->operands[2], is_wanted));
    if (session->operand_count > 3)
        self.labelling.k = UINT32_MAX;
    return classify_input(&self, print_kept);
}

/* ---- test and test-label ---- */

static void print_ratio(session *session, const char *name, uint64_t part, uint64_t whole)
{
    if (whole == 0)
        (void)fprintf(session->results, "%s : --------  ", name);
    else
        (void)fprintf(session->results, "%s : %f  ", name, (double)part / (double)whole);
}

static sv_status print_tally(session *session, uint32_t id, sv_label_tally tally)
{
    print_ratio(session, "F1-Score", 2 * tally.correct, tally.predicted + tally.wanted);
    print_ratio(session, "Precision", tally.correct, tally.predicted);
    print_ratio(session, "Recall", tally.correct, tally.wanted);
    (void)putc_unlocked(' ', session->results);
    TRY(print_entry(session, sv_model_labels(session->model), id));
    return end_line(session);
}

sv_status run_test(session *session)
{
    const bool by_label = strcmp(session->command->name, "test-label") == 0;
    job self;
    sv_label_tally *tallies = nullptr;
    uint64_t records = 0;
    TRY(start_as_fasttext(&self, session));
    TRY(reserve(session, 0, count_labels(session), sizeof *tallies, &tallies));
    TRY(sv_model_test(session->model, input_path(session->operands[1]), session->options,
                      &self.labelling, &records, tallies, count_labels(session), &session->error));
    sv_label_tally all = {};
    for (uint32_t id = 0; id < count_labels(session); id++) {
        all.wanted += tallies[id].wanted;
        all.predicted += tallies[id].predicted;
        all.correct += tallies[id].correct;
        if (by_label)
            TRY(print_tally(session, id, tallies[id]));
    }
    const int k = (int)self.labelling.k;
    const double precision = all.predicted > 0 ? (double)all.correct / (double)all.predicted : NAN;
    const double recall = (double)all.correct / (double)all.wanted;
    (void)fprintf(session->results, "N\t%" PRIu64 "\n", records);
    (void)fprintf(session->results,
                  by_label ? "P@%d\t%.3f\nR@%d\t%.3f\n" : "P@%d\t%.3g\nR@%d\t%.3g\n", k, precision,
                  k, recall);
    return SV_OK;
}
