/* A corpus as one rank's share of a larger text: adding up the ranks' counts. */
#include "base/error.h"
#include "base/random.h"
#include "corpus/corpus.h"

typedef struct record {
    uint64_t count;
    uint64_t length; /* of the word that follows */
} record;

static bool pack(sv_buffer *message, const sv_tally *tally, uint32_t index)
{
    const sv_word word = sv_word_table_at(&tally->words, index);
    const record record = {.count = tally->entries[index].count, .length = word.length};
    return sv_buffer_append(message, &record, sizeof record) &&
           sv_buffer_append(message, word.bytes, word.length);
}

static sv_status unpack_all(const sv_comm *comm, sv_tally *tally, sv_error *error)
{
    for (uint32_t rank = 0; rank < comm->cluster.ranks; rank++) {
        const sv_buffer *message = &comm->incoming[rank];
        for (size_t at = 0; at < message->length;) {
            record record = {.count = 0, .length = UINT64_MAX};
            if (message->length - at >= sizeof record)
                memcpy(&record, message->bytes + at, sizeof record);
            if (record.length > message->length - at - sv_min(sizeof record, message->length - at))
                return sv_comm_fail_out_of_step(rank, error);
            const sv_word word = {message->bytes + at + sizeof record, record.length};
            if (sv_tally_add(tally, word, sv_word_hash(word), record.count, 0) == SV_CODE_FORGOTTEN)
                return sv_fail_memory(error, "the ranks' words");
            at += sizeof record + word.length;
        }
    }
    return SV_OK;
}

/*
 * Each word's counts are sent to one rank, chosen by its hash, so that no rank has to hold all the
 * rare words. Each rank then sends the frequent words among its sums to all the others.
 */
static sv_status add_up(const sv_tally *own, sv_comm *comm, uint64_t least, sv_tally *sums,
                        sv_buffer *frequent, sv_error *error)
{
    for (uint32_t i = 0; i < own->words.count; i++) {
        const uint32_t owner =
            sv_scale_bits(sv_word_hash(sv_word_table_at(&own->words, i)), comm->cluster.ranks);
        SV_TRY(sv_check_memory(pack(&comm->outgoing[owner], own, i), "the ranks' words", error));
    }
    SV_TRY(sv_comm_all_to_all(comm, error));
    SV_TRY(unpack_all(comm, sums, error));
    for (uint32_t i = 0; i < sums->words.count; i++)
        if (sums->entries[i].count >= least)
            SV_TRY(sv_check_memory(pack(frequent, sums, i), "the ranks' words", error));
    return sv_comm_all_gather(comm, frequent->bytes, frequent->length, error);
}

sv_status sv_tally_share(const sv_tally *own, sv_comm *comm, uint64_t least, sv_tally *totals,
                         sv_error *error)
{
    sv_tally sums = sv_tally_make(0);
    sv_buffer frequent = {};
    const sv_status status = add_up(own, comm, least, &sums, &frequent, error);
    sv_tally_release(&sums);
    free(frequent.bytes);
    sv_tally_release(totals);
    *totals = sv_tally_make(0);
    return status == SV_OK ? unpack_all(comm, totals, error) : status;
}

sv_status sv_corpus_share_counts(sv_corpus *corpus, sv_error *error)
{
    if (!corpus->is_shared)
        return SV_OK;
    double sizes[] = {(double)corpus->tokens, (double)corpus->sentences};
    SV_TRY(sv_comm_sum(&corpus->comm, sizes, SV_COUNT_OF(sizes), error));
    corpus->shared_tokens = (uint64_t)sizes[0];
    corpus->shared_sentences = (uint64_t)sizes[1];
    return sv_tally_share(&corpus->tally, &corpus->comm, (uint64_t)corpus->options.min_count,
                          &corpus->shared_tally, error);
}

sv_status sv_corpus_share(sv_corpus *corpus, const sv_cluster *cluster, sv_error *error)
{
    enum {
        MOST_RANKS = 1 << 16
    };
    SV_REQUIRE(corpus, error);
    SV_REQUIRE(cluster, error);
    sv_cluster given;
    SV_TRY(sv_take_sized(&given, sizeof given, cluster, error));
    SV_REQUIRE(given.exchange, error);
    if (given.rank >= given.ranks || given.ranks > MOST_RANKS)
        return sv_fail(error, SV_ERROR_ARGUMENT, "there cannot be a rank %u of %u", given.rank,
                       given.ranks);
    SV_TRY(sv_corpus_check_open(corpus, error));
    if (corpus->is_shared || corpus->tokens > 0)
        return sv_fail(error, SV_ERROR_STATE,
                       "a corpus can be shared once, before it has any text");
    if (given.ranks == 1)
        return SV_OK;
    if (corpus->options.model == SV_CLASSIFIER)
        return sv_fail(error, SV_ERROR_UNSUPPORTED, "a classifier is trained on one machine");
    corpus->is_shared = corpus->broken = true;
    SV_TRY(sv_comm_init(&corpus->comm, &given, error));
    SV_TRY(sv_options_agree(&corpus->options, &corpus->comm, error));
    corpus->broken = false;
    return SV_OK;
}
