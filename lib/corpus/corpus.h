/* sv_corpus: a text as a sequence of codes, and the tally that says what they stand for. */
#ifndef SV_CORPUS_CORPUS_H
#define SV_CORPUS_CORPUS_H

#include "corpus/tally.h"
#include "corpus/vocab.h"
#include "io/cluster.h"
#include "io/spool.h"
#include "text/records/records.h"

/* How often an oddity occurred in the whole corpus, and where it first did. */
typedef struct sv_corpus_sightings {
    uint64_t count;
    uint64_t first_line;
    char first_source[256];
} sv_corpus_sightings;

struct sv_corpus {
    sv_options options;
    sv_tally tally;
    sv_spool codes;
    uint64_t tokens;
    uint64_t sentences;
    uint64_t checksum; /* of the codes as they were read */
    bool in_sentence;
    bool broken; /* A source failed, and the text is only partly here. */
    bool finished;

    sv_text_rules rules;
    sv_vocab *phrases;
    bool has_parents_phrases;
    sv_corpus_sightings oddities[SV_ODDITY_COUNT];

    bool is_shared;
    sv_comm comm;
    uint64_t turns;        /* the files and blocks of records shared out among the ranks so far */
    sv_tally shared_tally; /* the words that reach minCount over all ranks */
    uint64_t shared_tokens;
    uint64_t shared_sentences;
};

/* One of a block's distinct words. */
typedef struct sv_block_word {
    uint32_t hash;
    uint32_t count;
    uint32_t corpus_code;
} sv_block_word;

/*
 * A block of tokens, with the counting and hashing that can be done in parallel before it is
 * appended to a corpus. A zeroed struct is valid and empty.
 */
typedef struct sv_block {
    sv_tokens tokens;
    sv_block_word *words; /* by the block's own codes */
    size_t word_capacity;
} sv_block;

void sv_block_release(sv_block *block);

/* Counts and hashes the block's words, once its tokens are in. */
sv_status sv_block_prepare(sv_block *block, sv_error *error);

/* Appends a prepared block, whose codes are overwritten in the process. */
sv_status sv_corpus_append(sv_corpus *corpus, sv_block *block, sv_error *error);
sv_status sv_corpus_end_sentence(sv_corpus *corpus, sv_error *error);

/* These fail unless the corpus can take more text, and unless it can be trained on. */
sv_status sv_corpus_check_open(const sv_corpus *corpus, sv_error *error);
sv_status sv_corpus_check_ready(const sv_corpus *corpus, sv_error *error);

/* Fails if much of the text so far could not be split into words. */
sv_status sv_corpus_check_split(const sv_corpus *corpus, sv_error *error);

/* Appends plain text that has been unpacked and decoded. */
sv_status sv_corpus_add_utf8(sv_corpus *corpus, sv_source *source, const char *name,
                             sv_error *error);

/*
 * Appends records. With `takes_turns`, every rank reads the same records, and keeps only its own
 * share of the blocks.
 */
sv_status sv_corpus_add_records(sv_corpus *corpus, sv_records *records, const char *name,
                                bool takes_turns, sv_error *error);

/* Adds to the corpus's phrases the pairs that are to be joined in a pass, numbered from 0. */
sv_status sv_corpus_learn_pairs(sv_corpus *corpus, int pass, sv_error *error);

/* Joins those of the corpus's phrases that belong to a round, as joining.h numbers them. */
sv_status sv_corpus_join_phrases(sv_corpus *corpus, int round, sv_error *error);

/* Replaces `totals` by the words whose counts reach `least` over all ranks, alike on each. */
sv_status sv_tally_share(const sv_tally *own, sv_comm *comm, uint64_t least, sv_tally *totals,
                         sv_error *error);
sv_status sv_corpus_share_counts(sv_corpus *corpus, sv_error *error);

/* Whether the next piece of text, which every rank sees, is this one's to read. */
static inline bool sv_corpus_take_turn(sv_corpus *corpus)
{
    const sv_cluster *cluster = &corpus->comm.cluster;
    return !corpus->is_shared || corpus->turns++ % cluster->ranks == cluster->rank;
}

static inline const sv_tally *sv_corpus_totals(const sv_corpus *corpus)
{
    return corpus->is_shared ? &corpus->shared_tally : &corpus->tally;
}

static inline uint64_t sv_corpus_total_tokens(const sv_corpus *corpus)
{
    return corpus->is_shared ? corpus->shared_tokens : corpus->tokens;
}

static inline uint64_t sv_corpus_total_sentences(const sv_corpus *corpus)
{
    return corpus->is_shared ? corpus->shared_sentences : corpus->sentences;
}

/* As sv_vocab_create, but a word that `parent` has is kept however rare. `parent` may be NULL. */
sv_status sv_corpus_rank(const sv_corpus *corpus, const sv_options *options, const sv_vocab *parent,
                         sv_vocab **vocab, sv_error *error);

/* The labels that reach minCountLabel, by falling count. There may be none. */
sv_status sv_corpus_rank_labels(const sv_corpus *corpus, const sv_options *options,
                                sv_vocab **labels, sv_error *error);

/* The number of codes: the words, and one line end after each sentence. */
static inline uint64_t sv_corpus_length(const sv_corpus *corpus)
{
    return corpus->codes.size / sizeof(uint32_t);
}

sv_status sv_corpus_read(const sv_corpus *corpus, uint64_t first, size_t count, uint32_t *codes,
                         sv_error *error);

/* The same, but past the corpus's end there are line ends. */
sv_status sv_corpus_read_padded(const sv_corpus *corpus, uint64_t first, size_t count,
                                uint32_t *codes, sv_error *error);

#endif
