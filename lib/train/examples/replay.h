/* Reading a corpus as the vocabulary's ids, a chunk at a time, with frequent words subsampled. */
#ifndef SV_TRAIN_EXAMPLES_REPLAY_H
#define SV_TRAIN_EXAMPLES_REPLAY_H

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
    bool has_baskets;
    sv_spool shuffled; /* if so, what is read in place of the corpus's codes */
} sv_replay;

sv_status sv_replay_init(sv_replay *replay, const sv_corpus *corpus, const sv_vocab *vocab,
                         const sv_options *options, sv_error *error);
void sv_replay_release(sv_replay *replay);

/* The surviving words of a chunk, each with how many of its neighbours share its sentence. */
typedef struct sv_chunk {
    uint32_t *words;
    int32_t *before;
    int32_t *after;
    size_t count;
} sv_chunk;

/* Evenly spaced runs of a corpus's codes. Whatever lies past its end is left out. */
typedef struct sv_passages {
    uint64_t first_code;
    uint64_t spacing;
    size_t length; /* of each */
    size_t count;
} sv_passages;

/* The chunk's arrays must have room for all the passages. No window crosses from one to another. */
sv_status sv_replay_read(const sv_replay *replay, sv_passages passages, sv_random *random,
                         sv_chunk *chunk, sv_error *error);

#endif
