#include "train/worker.h"

enum {
    MEMBERS_AHEAD = 24,
    WORDS_AHEAD = 64
};

static sv_composed visitor_at(const sv_worker *worker, size_t position)
{
    float *now = worker->visitors + 2 * (position & worker->visitor_mask) * worker->plan.stride;
    return (sv_composed){now, now + worker->plan.stride};
}

/* Returns the end of the syncs. Which uses sync is chance, so nothing here branches on it. */
static sv_sync *plan_composed(sv_worker *worker, sv_sync *sync)
{
    const sv_stretch *stretch = &worker->stretch;
    const sv_residence *residences = worker->trainer->cache.of_word;
    const sv_bags bags = worker->trainer->bags;
    sv_random random = {sv_random_next(&worker->random)};
    for (uint32_t position = 0; position < stretch->count; position++) {
        const uint32_t later = stretch->words[sv_min(position + WORDS_AHEAD, stretch->count - 1)];
        __builtin_prefetch(&residences[later]);
        __builtin_prefetch(&bags.of_word[later]);
        const sv_residence residence = residences[stretch->words[position]];
        const sv_bag bag = bags.of_word[stretch->words[position]];
        const bool cached = residence.row != SV_NO_ROW;
        float *const homes[] = {visitor_at(worker, position).now,
                                sv_replica_row(&worker->inputs, residence.row * cached)};
        worker->input_rows[position] = homes[cached];
        worker->sizes[position] = worker->plan.textbook ? 1 : bag.size;
        worker->gains[position] =
            bag.gain < worker->pace.most_gain ? bag.gain : worker->pace.most_gain;
        *sync = (sv_sync){position, residence.row, bags.members + bag.first, bag.count};
        sync += (uint32_t)sv_random_next(&random) <= residence.sync_chance;
    }
    return sync;
}

static void plan_plain(sv_worker *worker)
{
    const sv_stretch *stretch = &worker->stretch;
    for (size_t position = 0; position < stretch->count; position++)
        worker->input_rows[position] = sv_replica_row(&worker->inputs, stretch->words[position]);
    for (size_t position = 0; worker->trainer->model->options.freeze && position < stretch->count;
         position++)
        worker->gains[position] =
            sv_trainer_freezes(worker->trainer, stretch->words[position]) ? 0 : 1;
}

void sv_visits_plan(sv_worker *worker)
{
    sv_sync *syncs = worker->visits.syncs;
    worker->visits = (sv_visits){syncs, syncs, syncs, syncs, syncs};
    if (worker->plan.subwords)
        syncs = plan_composed(worker, syncs);
    else
        plan_plain(worker);
    syncs->position = UINT32_MAX;
}

void sv_visits_announce(sv_worker *worker, size_t first, size_t end)
{

    sv_visits *visits = &worker->visits;
    for (size_t position = first; position < end; position++)
        sv_worker_expect(worker, worker->input_rows[position]);

    /* The list of a bag's rows has to be fetched before the rows can be. */
    for (; visits->scouted->position < end + MEMBERS_AHEAD; visits->scouted++)
        for (size_t line = 0; line < 4; line++)
            __builtin_prefetch((const char *)visits->scouted->members + line * SV_CACHE_LINE);
    for (; visits->announced->position < end; visits->announced++) {
        const sv_sync *sync = visits->announced;
        for (size_t i = 0; i < sync->member_count; i++)
            sv_worker_expect(worker,
                             worker->weights.input + sync->members[i].row * worker->plan.stride);
        if (sync->cache_row != SV_NO_ROW)
            sv_worker_expect(worker, sv_weights_cached(&worker->weights, sync->cache_row).before);
    }
}

void sv_visits_arrive(sv_worker *worker, size_t end)
{

    for (const sv_sync *sync; (sync = worker->visits.arrived)->position < end;
         worker->visits.arrived++) {
        const uint32_t word = worker->stretch.words[sync->position];
        if (sync->cache_row == SV_NO_ROW)
            sv_composed_pull(visitor_at(worker, sync->position), &worker->weights, word);
        else
            sv_weights_sync(&worker->weights, word, worker->pace.settling_per_use);
    }
}

void sv_visits_leave(sv_worker *worker, size_t end)
{

    for (const sv_sync *sync; (sync = worker->visits.left)->position < end; worker->visits.left++)
        if (sync->cache_row == SV_NO_ROW)
            sv_composed_push(visitor_at(worker, sync->position), &worker->weights,
                             worker->stretch.words[sync->position]);
}
