#include "ranks.h"

#include "support.h"

#include <pthread.h>

typedef struct rank {
    struct network *network;
    sv_cluster cluster;
    sv_error *outcome;
    pthread_t thread;
    const void *const *outgoing;
    const size_t *sizes;
} rank;

typedef struct network {
    rank ranks[MOST_RANKS];
    rank_fn work;
    void *user;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint32_t waiting;
    uint64_t meetings;
    bool deserted;
} network;

static bool meet(network *network, uint32_t count)
{
    pthread_mutex_lock(&network->lock);
    const uint64_t meeting = network->meetings;
    if (!network->deserted && ++network->waiting == count) {
        network->waiting = 0;
        network->meetings++;
        pthread_cond_broadcast(&network->changed);
    }
    while (network->meetings == meeting && !network->deserted)
        pthread_cond_wait(&network->changed, &network->lock);
    const bool met = network->meetings != meeting;
    pthread_mutex_unlock(&network->lock);
    return met;
}

static int32_t exchange(void *user, const void *const *outgoing, const size_t *outgoing_sizes,
                        void *const *incoming, const size_t *incoming_sizes)
{
    rank *self = user;
    self->outgoing = outgoing;
    self->sizes = outgoing_sizes;
    if (!meet(self->network, self->cluster.ranks))
        return 1;
    bool sizes_agree = true;
    for (uint32_t i = 0; i < self->cluster.ranks; i++) {
        const rank *sender = &self->network->ranks[i];
        sizes_agree &= sender->sizes[self->cluster.rank] == incoming_sizes[i];
        if (sizes_agree && incoming_sizes[i] > 0)
            memcpy(incoming[i], sender->outgoing[self->cluster.rank], incoming_sizes[i]);
    }
    return meet(self->network, self->cluster.ranks) && sizes_agree ? 0 : 1;
}

static void *take_part(void *argument)
{
    rank *self = argument;
    network *network = self->network;
    *self->outcome = (sv_error){.size = sizeof(sv_error)};
    self->outcome->status = network->work(&self->cluster, network->user, self->outcome);
    pthread_mutex_lock(&network->lock);
    network->deserted = true;
    pthread_cond_broadcast(&network->changed);
    pthread_mutex_unlock(&network->lock);
    return nullptr;
}

void run_ranks(uint32_t count, rank_fn work, void *user, sv_error *outcomes)
{
    network network = {.work = work,
                       .user = user,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    assert_in_range(count, 1, MOST_RANKS);
    for (uint32_t i = 0; i < count; i++)
        network.ranks[i] = (rank){
            &network, {sizeof(sv_cluster), i, count, exchange, &network.ranks[i]}, &outcomes[i]};
    for (uint32_t i = 0; i < count; i++)
        assert_int_equal(
            pthread_create(&network.ranks[i].thread, nullptr, take_part, &network.ranks[i]), 0);
    for (uint32_t i = 0; i < count; i++)
        pthread_join(network.ranks[i].thread, nullptr);
}
