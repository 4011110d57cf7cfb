/* subvec-mpi: the subvec program, with MPI carrying the library's one collective operation. */
#include "../cli/cli.h"

#include <mpi.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* ---- What Open MPI's launcher does to a job, as it tells through the environment ---- */

static long setting(const char *name, long otherwise)
{
    const char *value = getenv(name);
    return value ? strtol(value, nullptr, 10) : otherwise;
}

/* The launcher starts each rank as a process group, whose leader may be a script around us. */
static pid_t find_launcher(void)
{
    char line[256];
    (void)snprintf(line, sizeof line, "/proc/%ld/status", (long)getpgrp());
    FILE *status = fopen(line, "r");
    pid_t launcher = getppid();
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "PPid:", 5) == 0)
            launcher = (pid_t)strtol(line + 5, nullptr, 10);
    if (status)
        (void)fclose(status);
    return launcher;
}

/*
 * By default a rank is bound to one core, where all its threads would take turns. So unless the
 * user has placed the ranks, each takes an equal share of the processors that the launcher has.
 */
static void share_processors(void)
{
    const long rank = setting("OMPI_COMM_WORLD_LOCAL_RANK", 0);
    const long ranks = setting("OMPI_COMM_WORLD_LOCAL_SIZE", 0);
    const bool is_placed =
        getenv("OMPI_MCA_hwloc_base_binding_policy") || getenv("OMPI_MCA_hwloc_base_cpu_set") ||
        getenv("OMPI_MCA_rmaps_base_mapping_policy") || getenv("OMPI_MCA_orte_rankfile");
    cpu_set_t all;
    if (is_placed || ranks == 0 || sched_getaffinity(find_launcher(), sizeof all, &all) != 0 ||
        CPU_COUNT(&all) < ranks)
        return;
    cpu_set_t share;
    CPU_ZERO(&share);
    long seen = 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &all) && seen++ * ranks / CPU_COUNT(&all) == rank)
            CPU_SET(cpu, &share);
    (void)sched_setaffinity(0, sizeof share, &share);
}

static long seconds_to_stop(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") ? setting("OMPI_MCA_odls_base_sigkill_timeout", 1)
                                          : NO_DEADLINE;
}

int main(int argc, char **argv)
{
    int rank = 0;
    int threading = 0;
    network network = {};
    share_processors();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &network.ranks);
    network.requests = calloc(2 * (size_t)network.ranks, sizeof(MPI_Request));

    const sv_cluster cluster = {.size = sizeof cluster,
                                .rank = (uint32_t)rank,
                                .ranks = (uint32_t)network.ranks,
                                .exchange = exchange,
                                .user = &network};
    const int outcome =
        network.requests ? run_program(argc, argv, &cluster, seconds_to_stop()) : EXIT_FAILURE;
    /* The other ranks may be waiting for this one, and would wait for ever. */
    if (outcome != EXIT_SUCCESS)
        MPI_Abort(MPI_COMM_WORLD, outcome);
    free(network.requests);
    MPI_Finalize();
    return outcome;
}
