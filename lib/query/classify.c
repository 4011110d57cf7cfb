/* Labelling lines that the caller has in memory. */
#include "base/error.h"
#include "base/parallel.h"
#include "query/labeller.h"

typedef struct batch {
    sv_labeller labeller;
    const char *text;
    const size_t *offsets;
    sv_match *matches;
} batch;

static sv_status label_texts(const batch *self, sv_label_worker *worker, size_t first, size_t end,
                             sv_error *error)
{
    const size_t k = self->labeller.labelling.k;
    for (size_t i = first; i < end; i++) {
        SV_TRY(
            sv_line_reader_add(worker->reader, sv_packed_at(self->text, self->offsets, i), error));
        SV_TRY(sv_label_worker_label(worker, true, k, self->matches + i * k, &(size_t){}, error));
    }
    return SV_OK;
}

static sv_status label_some(void *context, size_t first, size_t end, uint32_t, sv_error *error)
{
    const batch *self = context;
    sv_label_worker worker;
    SV_TRY(sv_label_worker_start(&worker, &self->labeller, error));
    return sv_label_worker_stop(&worker, label_texts(self, &worker, first, end, error));
}

sv_status sv_model_classify(const sv_model *model, const char *text, const size_t *offsets,
                            size_t count, const sv_labelling *labelling, sv_match *matches,
                            size_t capacity, sv_error *error)
{
    constexpr size_t texts_per_task = 256;
    batch self = {.text = text, .offsets = offsets, .matches = matches};
    SV_TRY(sv_labeller_init(&self.labeller, model, labelling, error));
    SV_REQUIRE_ARRAY(matches, count, error);
    SV_TRY(sv_packed_check(text, offsets, count, error));
    SV_TRY(sv_check_batch(capacity, count, self.labeller.labelling.k, error));
    return sv_parallel_for(self.labeller.labelling.threads, count, texts_per_task, label_some,
                           &self, error);
}
