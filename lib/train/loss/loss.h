/*
 * The loss: given a tile's hidden rows and its targets, what are the steps?
 *
 * A loss is a file that defines an sv_loss_kind named sv_loss_NAME, and one entry with that name
 * in SV_LOSSES, in options/list.h.
 */
#ifndef SV_TRAIN_LOSS_LOSS_H
#define SV_TRAIN_LOSS_LOSS_H

#include "base/arena.h"
#include "base/random.h"
#include "model/model.h"
#include "train/row_map.h"

typedef struct sv_loss_setup {
    const sv_model *model; /* for its options and its targets: words, or labels */
    sv_row_shape shape;
    const uint64_t *word_counts;
    const float *word_uses; /* in an epoch, after subsampling */
    double top_share;       /* the most frequent word's share of those uses */
    float predictions;      /* for each word of the text, on average */
} sv_loss_setup;

/* What all workers read. Zero is empty. */
typedef struct sv_loss {
    const struct sv_loss_kind *kind;
    sv_row_shape shape;
    void *state; /* the kind's own */
    sv_arena memory;

    /* These start with values that suit most kinds, and `prepare` changes what it needs to. */
    sv_parameters table;  /* the output rows, which the caller allocates */
    size_t height;        /* of a tile */
    size_t extra_rows;    /* the most that a step hands to a kernel beside its targets' */
    size_t rows_per_word; /* beside its targets', for judging what a word costs */
    double row_load;  /* the most weight on a row that is no target, if each example has mass 1 */
    double thinning;  /* Targets lighter than this share of a word's predictions are sampled. */
    double negatives; /* for each prediction */
    double untrained_loss; /* of a prediction, while the output rows are zero */
} sv_loss;

/* One worker's. Zero is empty. */
typedef struct sv_loss_worker {
    const sv_loss *loss;
    sv_row_map rows;
    size_t most_rows; /* in a panel: the targets' and the extra ones */
    sv_row **panel_rows;
    void *state; /* the kind's own */
    sv_arena memory;
} sv_loss_worker;

typedef struct sv_targets {
    size_t examples; /* the first of the tile's; the rest have no weight */
    const uint32_t *words;
    size_t count;
    float *weights;      /* [count + extra_rows][height]; the loss may write past `count` */
    const float *masses; /* [height]: the sum of each example's weights */
    bool are_own;        /* There are `height`, and example i predicts target i alone. */
} sv_targets;

/*
 * The functions of one loss. All but `prepare` and `step` may be NULL. They take memory from the
 * arenas, and their callers check for failure.
 */
typedef struct sv_loss_kind {
    sv_status (*prepare)(sv_loss *loss, const sv_loss_setup *setup, sv_error *error);
    void (*release)(sv_loss *loss);
    void (*prepare_worker)(sv_loss_worker *worker);
    /* Before a batch of about so many steps. It may keep `random` until the next. */
    void (*start)(sv_loss_worker *worker, sv_random *random, size_t steps);
    /* Asks for the rows that predicting these words will need. */
    void (*prefetch)(sv_loss_worker *worker, const uint32_t *words, size_t count, sv_tile *tile);
    /*
     * Steps the output rows at the tile's rate, leaves each example's own step in the tile's
     * gradient and its scales, and returns the weighted sum of the losses.
     */
    float (*step)(sv_loss_worker *worker, sv_tile *tile, const sv_targets *targets);
} sv_loss_kind;

#define SV_DECLARE_LOSS(id, name) extern const sv_loss_kind sv_loss_##name;
SV_LOSSES(SV_DECLARE_LOSS)

/*
 * The loss keeps pointers to the setup's arrays. Release a loss or a worker even if its init fails.
 */
sv_status sv_loss_init(sv_loss *loss, const sv_loss_setup *setup, sv_error *error);
void sv_loss_release(sv_loss *loss);
bool sv_loss_worker_init(sv_loss_worker *worker, const sv_loss *loss, sv_row_map rows,
                         size_t most_targets);
void sv_loss_worker_release(sv_loss_worker *worker);

#endif
