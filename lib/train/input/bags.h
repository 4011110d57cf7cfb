/*
 * Each word's bag of input rows, as training uses it.
 *
 * Buckets that occur in exactly the same words get exactly the same updates, so they share one row;
 * those of a single word share that word's own. A known word's updates are the same as they would
 * be with separate rows, and its bag has half as many.
 */
#ifndef SV_TRAIN_INPUT_BAGS_H
#define SV_TRAIN_INPUT_BAGS_H

#include "base/random.h"
#include "train/parent.h"
#include "train/row_map.h"

typedef struct sv_member {
    uint32_t row;
    float pull; /* its weight in the word's vector */
    float push; /* how far it moves when the word's vector moves by 1 */
} sv_member;

typedef struct sv_bag {
    uint32_t first; /* The first member is the word's own row. */
    uint32_t count;
    float size; /* the rows that it stands for, with repeats */
    float gain; /* how far the word's vector moves when each of those moves by 1 */
} sv_bag;

typedef struct sv_bags {
    sv_row_shape shape; /* for the caller to set */
    sv_bag *of_word;
    sv_member *members;
    size_t row_count;
} sv_bags;

/* Also fills the model's buckets. The caller then makes `row_count` input rows. */
sv_status sv_bags_init(sv_bags *bags, sv_model *model, const sv_parent *parent, uint32_t threads,
                       sv_error *error);
void sv_bags_release(sv_bags *bags);

/*
 * For a run with a parent. Lowers each word's gain as parent.h says, and shares its steps among its
 * rows in proportion to their plasticity. A row's plasticity comes from the uses of all the words
 * that share it, so a new word hardly moves the n-grams that old words rely on.
 */
sv_status sv_bags_apply_plasticity(sv_bags *bags, const sv_parent *parent, size_t word_count,
                                   sv_error *error);

/* Writes a word's vector from its bag, in the unit of SV_INPUTS and as wide as a row. */
void sv_bag_pull(const sv_bags *bags, const sv_row_map *map, const sv_bag *bag, float *vector);

/*
 * Moves the bag's rows so that the word's vector moves by `scale` times `change`. In fixed point
 * their unit may be the coarser, so the step is rounded by chance, from the `random` bits.
 */
void sv_bag_push(const sv_bags *bags, const sv_row_map *map, const sv_bag *bag, float scale,
                 const float *change, uint32_t random);

#endif
