#include "train/visits.h"

enum { MEMBERS_AHEAD = 8 };

static sv_composed visitor_at(const sv_worker *worker, size_t position)
{
    float *now = worker->visitors + 2 * (position & worker->visitor_mask) * worker->plan.stride;
    return (sv_composed){now, now + worker->plan.stride};
}

void sv_visits_plan(sv_worker *worker)
{
    const sv_trainer *trainer = worker->trainer;
    const sv_stretch *stretch = &worker->stretch;
    if (!worker->plan.subwords) {
        for (size_t position = 0; position < stretch->count; position++)
            worker->input_rows[position] = sv_replica_row(&worker->inputs, stretch->words[position]);
        return;
    }
    sv_random random = {sv_random_next(&worker->random)};
    for (size_t position = 0; position < stretch->count; position++) {
        const uint32_t word = stretch->words[position];
        const sv_residence residence = trainer->cache.of_word[word];
        const bool cached = residence.row != SV_NO_ROW;
        float *const homes[] = {visitor_at(worker, position).now,
                                sv_replica_row(&worker->inputs, residence.row * cached)};
        worker->input_rows[position] = homes[cached];
        worker->visits[position] = (sv_visit){
            .bag = trainer->bags.of_word[word],
            .cache_row = residence.row,
            .syncs = (uint32_t)sv_random_next(&random) <= residence.sync_chance,
        };
    }
}

static void announce_bag(sv_worker *worker, const sv_visit *visit)
{
    const sv_trainer *trainer = worker->trainer;
    const sv_member *members = trainer->bags.members + visit->bag.first;
    for (uint32_t i = 0; i < visit->bag.count; i++)
        sv_worker_expect(worker, sv_rows_at(&trainer->model->input, members[i].row));
    if (visit->cache_row != SV_NO_ROW)
        sv_worker_expect(worker, sv_cache_at(&trainer->cache, visit->cache_row).before);
}

void sv_visits_announce(sv_worker *worker, size_t first, size_t end)
{
    for (size_t position = first; position < end; position++) {
        sv_worker_expect(worker, worker->input_rows[position]);
        if (!worker->plan.subwords)
            continue;
        if (worker->visits[position].syncs)
            announce_bag(worker, &worker->visits[position]);

        const sv_visit *later = &worker->visits[sv_min(position + MEMBERS_AHEAD, worker->stretch.count - 1)];
        const char *members =
            (const char *)(worker->trainer->bags.members + (size_t)later->bag.first * later->syncs);
        for (size_t line = 0; line < 4; line++)
            __builtin_prefetch(members + line * SV_CACHE_LINE);
    }
}

void sv_visits_arrive(sv_worker *worker, size_t first, size_t end)
{
    const sv_trainer *trainer = worker->trainer;
    for (size_t position = first; position < end && worker->plan.subwords; position++) {
        const sv_visit *visit = &worker->visits[position];
        if (!visit->syncs)
            continue;
        const uint32_t word = worker->stretch.words[position];
        sv_composed vector = visitor_at(worker, position);
        if (visit->cache_row != SV_NO_ROW) {
            vector = sv_cache_at(&trainer->cache, visit->cache_row);
            sv_composed_push(vector, &trainer->bags, trainer->model, word, worker->plan.width);
        }
        sv_composed_pull(vector, &trainer->bags, trainer->model, word, worker->plan.width);
    }
}

void sv_visits_leave(sv_worker *worker, size_t first, size_t end)
{
    const sv_trainer *trainer = worker->trainer;
    for (size_t position = first; position < end && worker->plan.subwords; position++)
        if (worker->visits[position].cache_row == SV_NO_ROW)
            sv_composed_push(visitor_at(worker, position), &trainer->bags, trainer->model,
                             worker->stretch.words[position], worker->plan.width);
}
