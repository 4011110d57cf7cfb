#include "tune/metric.h"

#include "base/error.h"
#include "base/number.h"
#include "model/model.h"
#include "query/verdicts.h"

#include <math.h>

sv_status sv_metric_parse(sv_metric *metric, const char *text, sv_error *error)
{
    static const char *const NAMES[] = {[SV_METRIC_F1] = "f1",
                                        [SV_METRIC_PRECISION_AT_RECALL] = "precisionAtRecall:",
                                        [SV_METRIC_RECALL_AT_PRECISION] = "recallAtPrecision:"};
    const char *end = strchr(text, '\0');
    for (unsigned kind = 0; kind < SV_COUNT_OF(NAMES); kind++) {
        if (!sv_word_starts_with(sv_word_of(text), NAMES[kind]))
            continue;
        double percent = 0;
        const char *rest = text + strlen(NAMES[kind]);
        if (kind != SV_METRIC_F1)
            rest = sv_parse_double(rest, end, &percent);
        if (!rest || percent < 0 || percent > 100 || (*rest && (*rest != ':' || !rest[1])))
            break;
        *metric = (sv_metric){
            .kind = kind, .floor = percent / 100, .label = sv_word_of(rest + (*rest == ':'))};
        return SV_OK;
    }
    return sv_fail(error, SV_ERROR_OPTION,
                   "option autotune-metric takes f1, precisionAtRecall:PERCENT or "
                   "recallAtPrecision:PERCENT, and perhaps :LABEL, not %s",
                   sv_quote(text, strlen(text)).text);
}

typedef struct prediction {
    float probability;
    bool is_correct;
} prediction;

typedef struct outcome {
    uint32_t label; /* SV_NO_WORD for all */
    prediction *predictions;
    size_t count;
    size_t capacity;
    size_t wanted;
    bool is_out_of_memory;
} outcome;

static bool is_scored(const outcome *self, uint32_t label)
{
    return self->label == SV_NO_WORD || self->label == label;
}

static int32_t add_verdicts(void *user, const sv_verdicts *verdicts)
{
    outcome *self = user;
    const size_t most = self->count + verdicts->match_offsets[verdicts->count];
    self->is_out_of_memory =
        !sv_reserve(&self->predictions, &self->capacity, most, sizeof(prediction));
    if (self->is_out_of_memory)
        return 1;
    for (size_t record = 0; record < verdicts->count; record++) {
        if (!sv_verdict_has_labels(verdicts, record))
            continue;
        for (size_t i = verdicts->match_offsets[record]; i < verdicts->match_offsets[record + 1];
             i++) {
            const sv_match match = verdicts->matches[i];
            if (is_scored(self, match.id))
                self->predictions[self->count++] =
                    (prediction){.probability = match.score,
                                 .is_correct = sv_verdict_wants(verdicts, record, match.id)};
        }
    }
    for (size_t i = 0; i < verdicts->label_offsets[verdicts->count]; i++)
        self->wanted += is_scored(self, verdicts->labels[i]);
    return 0;
}

static int by_falling_probability(const void *left, const void *right)
{
    const float a = ((const prediction *)left)->probability;
    const float b = ((const prediction *)right)->probability;
    return (a < b) - (a > b);
}

/* Tries each probability that occurs as a threshold. F1 uses no threshold, so counts them all. */
static double find_score(const sv_metric *metric, const outcome *self)
{
    if (self->count > 0)
        qsort(self->predictions, self->count, sizeof(prediction), by_falling_probability);
    double correct = 0;
    double best = 0;
    for (size_t i = 0; i < self->count; i++) {
        correct += self->predictions[i].is_correct;
        if (i + 1 < self->count &&
            self->predictions[i + 1].probability == self->predictions[i].probability)
            continue;
        const double precision = correct / (double)(i + 1);
        const double recall = correct / (double)self->wanted;
        if (metric->kind == SV_METRIC_PRECISION_AT_RECALL && recall >= metric->floor)
            best = fmax(best, precision);
        if (metric->kind == SV_METRIC_RECALL_AT_PRECISION && precision >= metric->floor)
            best = fmax(best, recall);
    }
    return metric->kind == SV_METRIC_F1 ? 2 * correct / (double)(self->count + self->wanted) : best;
}

sv_status sv_metric_measure(const sv_metric *metric, const sv_model *model, const char *path,
                            const sv_options *options, double *score, sv_error *error)
{
    outcome seen = {.label = SV_NO_WORD};
    if (metric->label.length > 0) {
        SV_TRY(sv_vocab_lookup(model->labels, metric->label, &seen.label, error));
        if (seen.label == SV_NO_WORD)
            return sv_fail(error, SV_ERROR_OPTION,
                           "option autotune-metric names %s, which is not a label",
                           sv_quote(metric->label.bytes, metric->label.length).text);
    }
    const sv_labelling labelling = {.size = sizeof labelling,
                                    .k = (uint32_t)options->tuning_k,
                                    .threads = sv_options_threads(options)};
    sv_status status =
        sv_model_classify_file(model, path, options, &labelling, add_verdicts, &seen, error);
    if (seen.is_out_of_memory)
        status = sv_fail_memory(error, "scoring a classifier");
    if (status == SV_OK && seen.wanted == 0)
        status =
            sv_fail(error, SV_ERROR_NOT_FOUND, "%s: no line has a label that can be scored", path);
    if (status == SV_OK)
        *score = find_score(metric, &seen);
    free(seen.predictions);
    return status;
}
