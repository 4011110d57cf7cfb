/* The input layer: what a word's row is, and where a change to it goes. */
#ifndef SV_TRAIN_INPUT_INPUT_H
#define SV_TRAIN_INPUT_INPUT_H

#include "train/input/cache.h"

/* What all workers read. Zero is empty. */
typedef struct sv_input {
    const sv_options *options;
    sv_row_shape shape;
    const sv_parent *parent;
    bool has_bags; /* Otherwise each word has one plain row. */
    sv_bags bags;
    sv_cache cache;
    sv_arena memory;
} sv_input;

typedef struct sv_input_setup {
    sv_model *model; /* whose buckets are filled in */
    sv_row_shape shape;
    const sv_parent *parent;
    /* The inputs are words, or for a classifier its features, each of which has a plain row. */
    size_t input_count;
    const float *word_uses; /* of each, in an epoch */
    uint32_t threads;
    size_t copies; /* of the parameters, over all ranks; 0 if workers share the model's */
} sv_input_setup;

/*
 * Keeps the model's options, the parent and the uses. Describes its three tables, and allocates the
 * cache's two, unfilled; the caller allocates the input rows. Release the layer even if this fails.
 */
sv_status sv_input_init(sv_input *input, const sv_input_setup *setup,
                        sv_parameters tables[SV_PARAMETERS_COUNT], sv_error *error);
void sv_input_release(sv_input *input);

static inline void sv_input_set_shape(sv_input *input, sv_row_shape shape)
{
    input->shape = input->bags.shape = shape;
}

/* Writes a word's vector from the input rows, in the unit of SV_INPUTS and as wide as a row. */
void sv_input_compose(const sv_input *input, const sv_row_map *rows, uint32_t word, float *vector);

/* The weight of a word's own row in its vector. */
static inline float sv_input_own_weight(const sv_input *input, size_t word)
{
    return input->has_bags ? input->bags.members[input->bags.of_word[word].first].pull : 1;
}

/* Composes these rows of the cache afresh, dropping whatever they held. */
void sv_input_fill_cache(const sv_input *input, const sv_row_map maps[SV_PARAMETERS_COUNT],
                         size_t first, size_t end);

/* Syncs every cached word, so that the input rows hold all that has been learnt. */
void sv_input_flush_cache(const sv_input *input, const sv_row_map maps[SV_PARAMETERS_COUNT],
                          float saturation_per_use, sv_random random);

/* A position of the batch at which a word's bag is read. */
typedef struct sv_bag_use {
    uint32_t position;
    uint32_t random;
    sv_cache_entry entry; /* with no row for a word that is composed just for this position */
    sv_bag bag;           /* a copy, because the original will have left the CPU's cache by then */
} sv_bag_use;

/* One worker's rows for a batch of words. */
typedef struct sv_input_cursor {
    /* For each position: */
    sv_row **rows; /* valid from sv_input_acquire to sv_input_return */
    float *sizes;  /* how much it counts in an average */
    float *gains;  /* how far it moves for a step of 1 */

    const sv_input *input;
    sv_row_map maps[SV_PARAMETERS_COUNT];
    float saturation_per_use;
    sv_row *ring; /* of composed rows for the words that are not cached, each with its base */
    size_t ring_mask;

    sv_bag_use *bag_uses; /* in order, and ended by one that is never reached */
    /* The first of them that is yet to have... */
    const sv_bag_use *unlisted;   /* its list of members prefetched */
    const sv_bag_use *unfetched;  /* their rows prefetched */
    const sv_bag_use *unacquired; /* been pulled */
    const sv_bag_use *unreturned; /* been pushed */
    sv_arena memory;
} sv_input_cursor;

/*
 * `most_held` positions can be acquired and not yet returned. Returns false if memory runs out.
 * Release the cursor even then.
 */
bool sv_input_cursor_init(sv_input_cursor *cursor, const sv_input *input,
                          const sv_row_map maps[SV_PARAMETERS_COUNT], size_t capacity,
                          size_t most_held);
void sv_input_cursor_release(sv_input_cursor *cursor);

/* Plans a batch. No word's gain will be above `most_gain`. */
void sv_input_begin(sv_input_cursor *cursor, const uint32_t *words, size_t count, sv_random *random,
                    float most_gain, float saturation_per_use);

/*
 * These three work through the batch up to position `end`, which must not decrease from one call to
 * the next. Prefetching asks for the rows, acquiring composes them from their bags, and returning
 * sends their changes back.
 */
void sv_input_prefetch(sv_input_cursor *cursor, size_t first, size_t end, sv_tile *tile);
void sv_input_acquire(sv_input_cursor *cursor, size_t end);
void sv_input_return(sv_input_cursor *cursor, size_t end);

#endif
