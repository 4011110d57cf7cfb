#include "query/labeller.h"

#include "base/error.h"

#include <math.h>

sv_status sv_labeller_init(sv_labeller *labeller, const sv_model *model,
                           const sv_labelling *labelling, sv_error *error)
{
    SV_REQUIRE(model, error);
    SV_REQUIRE(labelling, error);
    *labeller = (sv_labeller){.model = model};
    sv_labelling *asked = &labeller->labelling;
    SV_TRY(sv_take_sized(asked, sizeof *asked, labelling, error));
    if (asked->k == 0 || asked->threads > SV_MOST_THREADS || isnan(asked->threshold))
        return sv_fail(error, SV_ERROR_ARGUMENT,
                       "labelling needs a k of at least 1, up to %d threads, and a number for "
                       "its threshold",
                       SV_MOST_THREADS);
    asked->threads = (uint32_t)sv_max(asked->threads, 1);
    asked->threshold = fmaxf(asked->threshold, 0);
    if (!sv_model_can_classify(model))
        return sv_fail(error, SV_ERROR_UNSUPPORTED, "%s",
                       model->options.model == SV_CLASSIFIER
                           ? "this classifier was shrunk to its word vectors, and cannot predict"
                           : "this model has word vectors, and is not a classifier");
    return sv_model_label_scorer(model, &labeller->scorer, error);
}

sv_status sv_label_worker_start(sv_label_worker *worker, const sv_labeller *labeller,
                                sv_error *error)
{
    *worker = (sv_label_worker){.labeller = labeller};
    SV_TRY(sv_model_borrow_reader(labeller->model, &worker->reader, error));
    worker->scratch = sv_allocate(sv_label_scorer_scratch_size(labeller->scorer), 1);
    return worker->scratch ? SV_OK
                           : sv_label_worker_stop(worker, sv_fail_memory(error, "classifying"));
}

sv_status sv_label_worker_stop(sv_label_worker *worker, sv_status status)
{
    free(worker->scratch);
    return sv_model_return_reader(worker->labeller->model, worker->reader, status);
}

sv_status sv_label_worker_label(sv_label_worker *worker, bool is_ended, size_t k, sv_match *best,
                                size_t *found, sv_error *error)
{
    const sv_labeller *labeller = worker->labeller;
    float hidden[SV_MOST_DIM];
    SV_TRY(sv_line_reader_average(worker->reader, is_ended, hidden, error));
    /* A line with no features gets no label. */
    const float threshold =
        worker->reader->line.size > 0 ? labeller->labelling.threshold : INFINITY;
    *found = sv_label_scorer_rank(labeller->scorer, hidden, k, threshold, worker->scratch, best);
    return SV_OK;
}
