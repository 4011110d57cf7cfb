/*
 * Merging across ranks, a batch of rows at a time. Each row goes to one rank, which merges the
 * changes and sends the result to all. So a rank's traffic is bounded by the model, and not by the
 * number of ranks. A message is a list of records: a row's place in the batch, and its change.
 */
#include "base/error.h"
#include "train/sync/copies.h"

enum {
    LOOK_AHEAD = 6
};

typedef struct batch {
    sv_copies *copies;
    sv_comm *comm;
    sv_merge merge;
} batch;

static size_t change_size(const batch *batch)
{
    return batch->copies->setup->shape.dim * sizeof(float);
}

static sv_status pack(const batch *batch, sv_buffer *message, uint32_t place, const float *change,
                      sv_error *error)
{
    return sv_check_memory(sv_buffer_append(message, &place, sizeof place) &&
                               sv_buffer_append(message, change, change_size(batch)),
                           "merging", error);
}

typedef void (*record_fn)(const batch *batch, uint32_t place, const float *change);

static sv_status unpack(const batch *batch, record_fn take, sv_error *error)
{
    const size_t record_size = sizeof(uint32_t) + change_size(batch);
    float change[SV_MOST_DIM];
    memset(change, 0, batch->copies->setup->shape.width * sizeof *change);
    for (uint32_t rank = 0; rank < batch->comm->cluster.ranks; rank++) {
        const sv_buffer *message = &batch->comm->incoming[rank];
        for (size_t at = 0; at < message->length; at += record_size) {
            uint32_t place = UINT32_MAX;
            if (at + record_size <= message->length)
                memcpy(&place, message->bytes + at, sizeof place);
            if (place >= batch->merge.count)
                return sv_comm_fail_out_of_step(rank, error);
            memcpy(change, message->bytes + at + sizeof place, change_size(batch));
            take(batch, place, change);
        }
    }
    return SV_OK;
}

static void take_change(const batch *batch, uint32_t place, const float *change)
{
    const sv_copies *copies = batch->copies;
    const sv_sync_setup *setup = copies->setup;
    const uint32_t ranks = batch->comm->cluster.ranks;
    const size_t slot = place / ranks;
    const float uses_by_a_rank =
        batch->merge.rows[place].uses * (float)setup->plan.all_copies / (float)ranks;
    sv_fold_change(setup->shape, copies->sums + slot * setup->shape.width, !copies->has_sum[slot],
                   change, batch->merge.saturation_per_use * uses_by_a_rank);
    copies->has_sum[slot] = true;
}

static void take_sum(const batch *batch, uint32_t place, const float *sum)
{
    sv_copies_apply(batch->copies, batch->merge.rows[place], sum, batch->merge.peaks);
}

static sv_status send_changes(const batch *batch, sv_error *error)
{
    const sv_merge merge = batch->merge;
    sv_comm *comm = batch->comm;
    for (uint32_t place = 0; place < merge.count; place++) {
        float sum[SV_MOST_DIM];
        sv_copies_prefetch(batch->copies, merge.rows[sv_min(place + LOOK_AHEAD, merge.count - 1)]);
        if (sv_copies_fold(batch->copies, merge.rows[place], merge.saturation_per_use, sum))
            SV_TRY(pack(batch, &comm->outgoing[place % comm->cluster.ranks], place, sum, error));
    }
    return sv_comm_all_to_all(comm, error);
}

static sv_status send_sums(const batch *batch, sv_error *error)
{
    sv_copies *copies = batch->copies;
    const sv_cluster *cluster = &batch->comm->cluster;
    copies->message.length = 0;
    for (uint32_t place = cluster->rank; place < batch->merge.count; place += cluster->ranks) {
        const size_t slot = place / cluster->ranks;
        if (copies->has_sum[slot])
            SV_TRY(pack(batch, &copies->message, place,
                        copies->sums + slot * copies->setup->shape.width, error));
    }
    return sv_comm_all_gather(batch->comm, copies->message.bytes, copies->message.length, error);
}

sv_status sv_copies_merge_ranks(sv_copies *copies, sv_merge merge, sv_error *error)
{
    batch batch = {.copies = copies, .comm = copies->setup->comm, .merge = merge};
    const size_t most = (size_t)SV_ROWS_FOR_A_RANK * batch.comm->cluster.ranks;
    for (size_t first = 0; first < merge.count; first += most) {
        batch.merge.rows = merge.rows + first;
        batch.merge.count = sv_min(most, merge.count - first);
        memset(copies->has_sum, 0, SV_ROWS_FOR_A_RANK * sizeof *copies->has_sum);
        SV_TRY(send_changes(&batch, error));
        SV_TRY(unpack(&batch, take_change, error));
        SV_TRY(send_sums(&batch, error));
        SV_TRY(unpack(&batch, take_sum, error));
    }
    return SV_OK;
}
