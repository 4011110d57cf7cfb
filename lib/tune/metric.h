/* The metrics that autotuning maximises, under the names that fastText gives them. */
#ifndef SV_TUNE_METRIC_H
#define SV_TUNE_METRIC_H

#include "options/options.h"
#include "text/word_table.h"

typedef struct sv_metric {
    enum {
        SV_METRIC_F1,
        SV_METRIC_PRECISION_AT_RECALL,
        SV_METRIC_RECALL_AT_PRECISION
    } kind;
    double floor;  /* the recall or the precision that must be reached, from 0 to 1 */
    sv_word label; /* empty for all of them together */
} sv_metric;

/* The label points into `text`. */
sv_status sv_metric_parse(sv_metric *metric, const char *text, sv_error *error);

sv_status sv_metric_measure(const sv_metric *metric, const sv_model *model, const char *path,
                            const sv_options *options, double *score, sv_error *error);

#endif
