/* sv_corpus: a text as a sequence of codes, and the tally that says what they stand for. */
#ifndef SV_CORPUS_CORPUS_H
#define SV_CORPUS_CORPUS_H

#include "base/options.h"
#include "base/spool.h"
#include "corpus/tally.h"

struct sv_corpus {
    sv_options options;
    sv_tally tally;
    sv_spool codes;
    uint64_t tokens;
    uint64_t sentences;
    bool in_sentence;
    bool broken; /* A source failed, and the text is only partly here. */
};

/* What a block has of one of its words. */
typedef struct sv_block_word {
    uint32_t hash;
    uint32_t count;
    uint32_t corpus_code;
} sv_block_word;

/* Tokens made ready for a corpus, as far as that can be done away from it. Zero is empty. */
typedef struct sv_block {
    sv_tokens tokens;
    sv_block_word *words; /* by the block's own codes */
    size_t word_capacity;
} sv_block;

void sv_block_release(sv_block *block);

/* Counts and hashes the block's words, once its tokens are in. */
sv_status sv_block_prepare(sv_block *block, sv_error *error);

/* Uses up a prepared block. */
sv_status sv_corpus_append(sv_corpus *corpus, sv_block *block, sv_error *error);
sv_status sv_corpus_end_sentence(sv_corpus *corpus, sv_error *error);

sv_status sv_corpus_check_whole(const sv_corpus *corpus, sv_error *error);

/* The number of codes: the words, and one line end after each sentence. */
static inline uint64_t sv_corpus_length(const sv_corpus *corpus)
{
    return corpus->codes.size / sizeof(uint32_t);
}

sv_status sv_corpus_read(const sv_corpus *corpus, uint64_t first, size_t count, uint32_t *codes,
                         sv_error *error);

#endif
