/* Messages between the ranks of a distributed run, built on the caller's all-to-all callback. */
#ifndef SV_IO_CLUSTER_H
#define SV_IO_CLUSTER_H

#include "base/memory.h"
#include "subvec.h"

/* A communicator, as in MPI. It has two buffers for each rank, this one included. */
typedef struct sv_comm {
    sv_cluster cluster;
    sv_buffer *outgoing;
    sv_buffer *incoming;
    uint64_t bytes_sent;

    const void **sources; /* the callback's arguments */
    void **destinations;
    size_t *sizes;
} sv_comm;

sv_status sv_comm_init(sv_comm *comm, const sv_cluster *cluster, sv_error *error);
void sv_comm_release(sv_comm *comm);

/* Empties each outgoing buffer into its rank's incoming one. */
sv_status sv_comm_all_to_all(sv_comm *comm, sv_error *error);

/* Gives every rank the same bytes, so that `incoming` is alike everywhere. */
sv_status sv_comm_all_gather(sv_comm *comm, const void *bytes, size_t length, sv_error *error);

/* Shares an array of numbers, and replaces each by its sum over the ranks. */
sv_status sv_comm_sum(sv_comm *comm, double *numbers, size_t count, sv_error *error);

sv_status sv_comm_fail_out_of_step(uint32_t rank, sv_error *error);

#endif
