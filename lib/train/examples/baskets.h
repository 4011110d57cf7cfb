/*
 * Baskets: lines whose order means nothing, so that a word's context is all the rest of its line.
 *
 * Taking every pair would cost the square of a line's length. Instead, each line is shuffled afresh
 * in each epoch, and then has windows of a fixed reach. Any two of its words are then equally
 * likely to meet, each word meets at most 2 ws others, and in a line of up to ws + 1 words all
 * meet.
 */
#ifndef SV_TRAIN_EXAMPLES_BASKETS_H
#define SV_TRAIN_EXAMPLES_BASKETS_H

#include "train/examples/replay.h"

/*
 * Appends the corpus's codes with each line shuffled. Chunks cut lines at fixed places, and this
 * makes each part of such a line a fair sample of the whole.
 */
sv_status sv_baskets_shuffle_corpus(const sv_corpus *corpus, sv_random random, sv_spool *shuffled,
                                    sv_error *error);

void sv_baskets_shuffle_chunk(sv_chunk *chunk, sv_random *random);

#endif
