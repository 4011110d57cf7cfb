/* What classifying texts and classifying files share. */
#ifndef SV_QUERY_LABELLER_H
#define SV_QUERY_LABELLER_H

#include "model/line_reader.h"
#include "model/model.h"

/* A caller's sv_labelling, checked. */
typedef struct sv_labeller {
    const sv_model *model;
    const sv_label_scorer *scorer;
    sv_labelling labelling;
} sv_labeller;

sv_status sv_labeller_init(sv_labeller *labeller, const sv_model *model,
                           const sv_labelling *labelling, sv_error *error);

/* What one thread needs to label lines. */
typedef struct sv_label_worker {
    const sv_labeller *labeller;
    sv_line_reader *reader;
    void *scratch;
} sv_label_worker;

/* Stop a worker only if it started. Stopping takes the status of its work, and returns it. */
sv_status sv_label_worker_start(sv_label_worker *worker, const sv_labeller *labeller,
                                sv_error *error);
sv_status sv_label_worker_stop(sv_label_worker *worker, sv_status status);

/* Ends the reader's line and writes k matches, of which the first `*found` are labels. */
sv_status sv_label_worker_label(sv_label_worker *worker, bool is_ended, size_t k, sv_match *best,
                                size_t *found, sv_error *error);

#endif
