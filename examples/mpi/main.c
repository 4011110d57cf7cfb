/* subvec-mpi: the subvec program, with MPI carrying the library's one collective operation. */
#include "../cli/cli.h"

#include <mpi.h>
#include <stdlib.h>

/* MPI counts in ints, so a larger message goes in pieces. */
enum {
    PIECE = 1 << 30
};

typedef struct network {
    int ranks;
    MPI_Request *requests; /* two for each rank */
} network;

static int piece_at(size_t size, size_t start)
{
    return size - start < PIECE ? (int)(size - start) : PIECE;
}

static int32_t exchange(void *user, const void *const *outgoing, const size_t *outgoing_sizes,
                        void *const *incoming, const size_t *incoming_sizes)
{
    const network *network = user;
    for (size_t start = 0;; start += PIECE) {
        int count = 0;
        for (int rank = 0; rank < network->ranks; rank++) {
            if (incoming_sizes[rank] > start)
                MPI_Irecv((char *)incoming[rank] + start, piece_at(incoming_sizes[rank], start),
                          MPI_BYTE, rank, 0, MPI_COMM_WORLD, &network->requests[count++]);
            if (outgoing_sizes[rank] > start)
                MPI_Isend((const char *)outgoing[rank] + start,
                          piece_at(outgoing_sizes[rank], start), MPI_BYTE, rank, 0, MPI_COMM_WORLD,
                          &network->requests[count++]);
        }
        if (count == 0)
            return 0;
        if (MPI_Waitall(count, network->requests, MPI_STATUSES_IGNORE) != MPI_SUCCESS)
            return 1;
    }
}

int main(int argc, char **argv)
{
    int rank = 0;
    int threading = 0;
    network network = {0};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &network.ranks);
    network.requests = calloc(2 * (size_t)network.ranks, sizeof(MPI_Request));

    const sv_cluster cluster = {sizeof cluster, (uint32_t)rank, (uint32_t)network.ranks, exchange,
                                &network};
    const int outcome = network.requests ? run_program(argc, argv, &cluster) : EXIT_FAILURE;
    /* The other ranks may be waiting for this one, and would wait for ever. */
    if (outcome != EXIT_SUCCESS)
        MPI_Abort(MPI_COMM_WORLD, outcome);
    free(network.requests);
    MPI_Finalize();
    return outcome;
}
