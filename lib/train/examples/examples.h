/*
 * Examples: which inputs predict which targets, and with what weights.
 *
 * A chunk of the corpus becomes one or more batches. A batch is a list of input words, and a
 * sequence of tiles that moves steadily along it. So the input layer can plan a whole batch's rows
 * at once, and prefetch them.
 */
#ifndef SV_TRAIN_EXAMPLES_EXAMPLES_H
#define SV_TRAIN_EXAMPLES_EXAMPLES_H

#include "base/arena.h"
#include "train/examples/labelled.h"
#include "train/examples/replay.h"

/* The corpus as the examples need it. */
typedef struct sv_example_source {
    const sv_replay *replay;
    const sv_labelled *labelled; /* for a classifier, which uses nothing else; otherwise NULL */
} sv_example_source;

/* What the other parts must make room for. */
typedef struct sv_example_shape {
    bool averages_inputs;   /* Otherwise example i's hidden layer is the tile's input i. */
    size_t reach;           /* how far a window extends on each side */
    bool draws_reach;       /* If so, each reach is drawn from 1 to `reach`. */
    float most_predictions; /* that a word of the text can make */
    float predictions;      /* that it makes in this corpus, whose lines may cut windows short */
    float lightest_target;  /* A tile takes lighter ones only by chance. 0 takes all. */
    bool is_single;         /* A tile has one example. */

    /* For a classifier, each of whose examples averages inputs of its own. Otherwise 0. */
    size_t most_inputs;
    size_t most_targets;
} sv_example_shape;

/* Works out the shape. For skip-gram, that means reading a sample of the corpus. */
sv_status sv_example_shape_find(const sv_options *options, sv_example_source source,
                                sv_example_shape *shape, sv_error *error);

/* The words that a window takes in on average, if no line end cuts it short. */
static inline double sv_example_context(sv_example_shape shape)
{
    return shape.draws_reach ? (double)shape.reach + 1 : 2 * (double)shape.reach;
}

/* The most targets that a tile can have, and the most inputs that its examples can share. */
static inline size_t sv_example_span(sv_example_shape shape, size_t height)
{
    return height * sv_max(shape.most_targets, 1) + 2 * shape.reach;
}

/* Positions in a batch. */
typedef struct sv_span {
    size_t first;
    size_t end;
} sv_span;

/* Up to `height` examples that are trained together. The missing ones have weights of zero. */
typedef struct sv_example_tile {
    size_t count;
    size_t place; /* of the first example's word among the chunk's, for the learning rate */

    sv_span inputs;
    size_t *input_ends; /* [height], where each example has inputs of its own; otherwise NULL */
    /* These two only when inputs are averaged. */
    float *input_weights; /* [inputs][height]: an input's size, or 0 if it is left out */
    float *input_totals;  /* [height]: the sums of those */

    const uint32_t *targets;
    size_t target_count;
    float *target_weights; /* [targets][height]: how much each example should predict each */
    float *masses;         /* [height]: the sums of those */
    bool has_own_targets;  /* There are `height`, and example i predicts target i alone. */

    size_t inputs_reached;  /* No tile so far can have used a position from here on, */
    size_t inputs_finished; /* and no later one will use a position before this. */
    sv_span inputs_ahead;   /* These are worth prefetching. */
    const uint32_t *targets_ahead;
    size_t targets_ahead_count;
} sv_example_tile;

typedef struct sv_batch {
    const uint32_t *inputs;
    size_t count;
    size_t tiles;
} sv_batch;

/* One worker's source of examples. */
typedef struct sv_examples {
    const struct sv_example_kind *kind;
    sv_example_shape shape;
    size_t height;
    size_t capacity; /* of a batch */
    sv_chunk chunk;
    sv_example_tile tile; /* the present one */
    void *state;          /* the kind's own */
    sv_arena memory;
} sv_examples;

typedef struct sv_example_kind {
    /* Sets `state`, with memory from the arena. */
    void (*prepare)(sv_examples *examples);
    /* NULL if the arena has all its memory. */
    void (*release)(sv_examples *examples);
    /* Reads a chunk, and starts on it. It may keep `random` until the next. */
    sv_status (*read)(sv_examples *examples, sv_example_source source, sv_passages passages,
                      sv_random *random, sv_error *error);
    /* These return false at the end. `sizes` is how much each input counts in an average. */
    bool (*next_batch)(sv_examples *examples, sv_random *random, sv_batch *batch);
    bool (*next_tile)(sv_examples *examples, const float *sizes);
} sv_example_kind;

extern const sv_example_kind sv_examples_in_windows;
extern const sv_example_kind sv_examples_singly;
extern const sv_example_kind sv_examples_in_lines;

/*
 * The target weights get `spare_targets` more rows, for the loss to use. Returns false if memory
 * runs out. Release the examples even then.
 */
bool sv_examples_init(sv_examples *examples, sv_example_shape shape, size_t height,
                      size_t chunk_length, size_t spare_targets);
void sv_examples_release(sv_examples *examples);

#endif
