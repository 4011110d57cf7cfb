/* Comparing a classifier's labels with those that a file has. */
#include "base/error.h"
#include "model/model.h"
#include "query/verdicts.h"

typedef struct totals {
    uint64_t records;
    sv_label_tally *tallies;
} totals;

static int32_t add_verdicts(void *user, const sv_verdicts *verdicts)
{
    totals *self = user;
    for (size_t record = 0; record < verdicts->count; record++) {
        if (!sv_verdict_has_labels(verdicts, record))
            continue;
        self->records++;
        for (size_t i = verdicts->match_offsets[record]; i < verdicts->match_offsets[record + 1];
             i++) {
            const uint32_t label = verdicts->matches[i].id;
            self->tallies[label].predicted++;
            self->tallies[label].correct += sv_verdict_wants(verdicts, record, label);
        }
    }
    for (size_t i = 0; i < verdicts->label_offsets[verdicts->count]; i++)
        self->tallies[verdicts->labels[i]].wanted++;
    return 0;
}

sv_status sv_model_test(const sv_model *model, const char *path, const sv_options *options,
                        const sv_labelling *labelling, uint64_t *records, sv_label_tally *tallies,
                        size_t capacity, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(records, error);
    SV_REQUIRE(tallies, error);
    SV_TRY(sv_check_capacity(capacity, sv_vocab_size(model->labels), error));
    memset(tallies, 0, sv_vocab_size(model->labels) * sizeof *tallies);
    totals sums = {.tallies = tallies};
    SV_TRY(sv_model_classify_file(model, path, options, labelling, add_verdicts, &sums, error));
    *records = sums.records;
    if (sums.records == 0)
        return sv_fail(error, SV_ERROR_NOT_FOUND,
                       "%s: no line has any of the model's labels; in records, option labelField "
                       "says where they are",
                       path);
    return SV_OK;
}
