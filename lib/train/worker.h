/*
 * One training thread's step, which is the same for every model: take a tile of examples, average
 * their input rows, have the loss score the output rows, and send the error back.
 */
#ifndef SV_TRAIN_WORKER_H
#define SV_TRAIN_WORKER_H

#include "train/examples/examples.h"
#include "train/input/input.h"
#include "train/loss/loss.h"

/* What all workers read. */
typedef struct sv_layers {
    const sv_options *options;
    sv_example_source source;
    sv_example_shape examples;
    const sv_input *input;
    const sv_loss *loss;
} sv_layers;

typedef struct sv_worker sv_worker;

/*
 * The worker keeps pointers to `peaks` and to all that `layers` and `maps` point to. Returns NULL
 * if memory runs out.
 */
sv_worker *sv_worker_create(sv_layers layers, const sv_row_map maps[SV_PARAMETERS_COUNT],
                            sv_peaks *peaks, size_t chunk_length);
void sv_worker_destroy(sv_worker *worker);

/* A chunk of the corpus, and all that training it depends on besides the rows. */
typedef struct sv_task {
    sv_passages passages;
    sv_random random;
    float rate;      /* at its start */
    float rate_fall; /* by its end */
} sv_task;

/*
 * Trains one chunk and adds to `loss`. Stops early if a row passes SV_CRITICAL_PEAK of its range.
 */
sv_status sv_worker_train(sv_worker *worker, sv_task task, sv_loss_total *loss, sv_error *error);

#endif
