#include "io/cluster.h"

#include "base/error.h"

#include <string.h>

sv_status sv_comm_init(sv_comm *comm, const sv_cluster *cluster, sv_error *error)
{
    const size_t ranks = cluster->ranks;
    *comm = (sv_comm){
        .cluster = *cluster,
        .outgoing = sv_allocate(ranks, sizeof(sv_buffer)),
        .incoming = sv_allocate(ranks, sizeof(sv_buffer)),
        .sources = sv_allocate(ranks, sizeof(void *)),
        .destinations = sv_allocate(ranks, sizeof(void *)),
        .sizes = sv_allocate(3 * ranks, sizeof(size_t)),
    };
    return sv_check_memory(comm->outgoing && comm->incoming && comm->sources &&
                               comm->destinations && comm->sizes,
                           "messages", error);
}

void sv_comm_release(sv_comm *comm)
{
    if (comm->outgoing && comm->incoming) {
        for (uint32_t rank = 0; rank < comm->cluster.ranks; rank++) {
            free(comm->outgoing[rank].bytes);
            free(comm->incoming[rank].bytes);
        }
    }
    free(comm->outgoing);
    free(comm->incoming);
    free(comm->sources);
    free(comm->destinations);
    free(comm->sizes);
    *comm = (sv_comm){};
}

static sv_status call_host(sv_comm *comm, size_t *outgoing_sizes, size_t *incoming_sizes,
                           sv_error *error)
{
    const sv_cluster *cluster = &comm->cluster;
    outgoing_sizes[cluster->rank] = incoming_sizes[cluster->rank] = 0;
    for (uint32_t rank = 0; rank < cluster->ranks; rank++)
        comm->bytes_sent += outgoing_sizes[rank];
    const int32_t result = cluster->exchange(cluster->user, comm->sources, outgoing_sizes,
                                             comm->destinations, incoming_sizes);
    if (result != 0)
        return sv_fail(error, SV_ERROR_CALLBACK, "the exchange callback returned %d", result);
    return SV_OK;
}

/*
 * Exchanges the lengths first, so that each rank can make room, and then the messages. Unless
 * `common` is NULL, it is sent to every rank in place of the outgoing buffers.
 */
static sv_status deliver(sv_comm *comm, const void *common, size_t common_length, sv_error *error)
{
    const size_t ranks = comm->cluster.ranks;
    const uint32_t own = comm->cluster.rank;
    size_t *outgoing_sizes = comm->sizes;
    size_t *incoming_sizes = comm->sizes + ranks;
    size_t *length_sizes = comm->sizes + 2 * ranks;
    for (uint32_t rank = 0; rank < ranks; rank++) {
        outgoing_sizes[rank] = common ? common_length : comm->outgoing[rank].length;
        length_sizes[rank] = sizeof(size_t);
        comm->sources[rank] = &outgoing_sizes[rank];
        comm->destinations[rank] = &incoming_sizes[rank];
    }
    incoming_sizes[own] = outgoing_sizes[own];
    SV_TRY(call_host(comm, length_sizes, length_sizes, error));

    for (uint32_t rank = 0; rank < ranks; rank++) {
        sv_buffer *message = &comm->incoming[rank];
        message->length = comm->outgoing[rank].length = 0;
        SV_TRY(
            sv_check_memory(sv_buffer_reserve(message, incoming_sizes[rank]), "messages", error));
        message->length = incoming_sizes[rank];
        comm->sources[rank] = common ? common : comm->outgoing[rank].bytes;
        comm->destinations[rank] = message->bytes;
    }
    if (incoming_sizes[own] > 0)
        memcpy(comm->destinations[own], comm->sources[own], incoming_sizes[own]);
    return call_host(comm, outgoing_sizes, incoming_sizes, error);
}

sv_status sv_comm_all_to_all(sv_comm *comm, sv_error *error)
{
    return deliver(comm, nullptr, 0, error);
}

sv_status sv_comm_all_gather(sv_comm *comm, const void *bytes, size_t length, sv_error *error)
{
    return deliver(comm, length > 0 ? bytes : "", length, error);
}

sv_status sv_comm_sum(sv_comm *comm, double *numbers, size_t count, sv_error *error)
{
    SV_TRY(sv_comm_all_gather(comm, numbers, count * sizeof *numbers, error));
    memset(numbers, 0, count * sizeof *numbers);
    for (uint32_t rank = 0; rank < comm->cluster.ranks; rank++) {
        if (comm->incoming[rank].length != count * sizeof *numbers)
            return sv_comm_fail_out_of_step(rank, error);
        for (size_t i = 0; i < count; i++)
            numbers[i] += ((const double *)comm->incoming[rank].bytes)[i];
    }
    return SV_OK;
}

sv_status sv_comm_fail_out_of_step(uint32_t rank, sv_error *error)
{
    return sv_fail(error, SV_ERROR_STATE, "rank %u is out of step with this one", rank);
}
