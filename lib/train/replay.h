/*
 * Replaying a corpus as the vocabulary's ids, a range at a time, with frequent words thinned
 * out.
 */
#ifndef SV_TRAIN_REPLAY_H
#define SV_TRAIN_REPLAY_H

#include "base/random.h"
#include "corpus/corpus.h"
#include "corpus/vocab.h"

typedef struct sv_replay {
    const sv_corpus *corpus;
    uint64_t length; /* of the corpus, when the replay was made */
    struct sv_replay_entry *by_code;
    uint64_t *counts; /* by word, in this corpus, over all ranks */
    float *uses;      /* by word: how many survive subsampling in an epoch, on average */
    double top_share; /* the highest of those, over their sum */
} sv_replay;

sv_status sv_replay_init(sv_replay *replay, const sv_corpus *corpus, const sv_vocab *vocab,
                         double subsampling, sv_error *error);
void sv_replay_release(sv_replay *replay);

/* The surviving words of a range, each with how many of its neighbours share its sentence. */
typedef struct sv_stretch {
    uint32_t *words;
    int32_t *before;
    int32_t *after;
    size_t count;
} sv_stretch;

/* The stretch's arrays must have room for `length` elements. */
sv_status sv_replay_read(const sv_replay *replay, uint64_t first, size_t length, sv_random *random,
                         sv_stretch *stretch, sv_error *error);

#endif
