#include "base/pipeline.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <pthread.h>

/* More threads than this would only wait for the calling one, and hold memory meanwhile. */
enum {
    MOST_THREADS = 16,
    JOBS_PER_THREAD = 2
};

typedef struct slot {
    void *job;
    bool worked;
    sv_error outcome;
} slot;

typedef struct flow {
    const sv_pipeline *pipeline;
    void *context;
    slot *slots; /* a ring buffer, indexed by the three counters below */
    size_t slot_count;
    /* The jobs that have been begun, claimed by a worker, and ended: ended <= claimed <= begun. */
    size_t begun;
    size_t claimed;
    size_t ended;
    bool exhausted; /* No more will be begun. */
    bool closed;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    sv_status status;
    sv_error *error;
} flow;

/* The three steps are entered and left with the lock held, and drop it to do their work. */

static void begin_next(flow *flow)
{
    void *job = flow->slots[flow->begun % flow->slot_count].job;
    pthread_mutex_unlock(&flow->lock);
    flow->status = flow->pipeline->begin(flow->context, job, &flow->exhausted, flow->error);
    pthread_mutex_lock(&flow->lock);
    flow->begun += flow->status == SV_OK && !flow->exhausted;
    pthread_cond_broadcast(&flow->changed);
}

static void work_or_wait(flow *flow)
{
    if (flow->claimed == flow->begun) {
        pthread_cond_wait(&flow->changed, &flow->lock);
        return;
    }
    slot *slot = &flow->slots[flow->claimed++ % flow->slot_count];
    pthread_mutex_unlock(&flow->lock);
    slot->outcome.size = sizeof slot->outcome;
    slot->outcome.status = flow->pipeline->work(flow->context, slot->job, &slot->outcome);
    pthread_mutex_lock(&flow->lock);
    slot->worked = true;
    pthread_cond_broadcast(&flow->changed);
}

static void end_oldest(flow *flow)
{
    slot *slot = &flow->slots[flow->ended++ % flow->slot_count];
    slot->worked = false;
    pthread_mutex_unlock(&flow->lock);
    if (slot->outcome.status == SV_OK)
        flow->status = flow->pipeline->end(flow->context, slot->job, flow->error);
    else
        flow->status = sv_fail(flow->error, slot->outcome.status, "%s", slot->outcome.message);
    pthread_mutex_lock(&flow->lock);
}

static bool can_begin(const flow *flow)
{
    const size_t under_way = flow->begun - flow->ended;
    const sv_pipeline *pipeline = flow->pipeline;
    return flow->status == SV_OK && !flow->exhausted && under_way < flow->slot_count &&
           !(under_way > 0 && pipeline->would_wait && pipeline->would_wait(flow->context));
}

/* The calling thread begins and ends jobs when it can, and otherwise works like the others. */
static void coordinate(flow *flow)
{
    while (flow->status == SV_OK && (!flow->exhausted || flow->ended < flow->begun)) {
        if (can_begin(flow))
            begin_next(flow);
        else if (flow->slots[flow->ended % flow->slot_count].worked)
            end_oldest(flow);
        else
            work_or_wait(flow);
    }
    flow->closed = true;
    pthread_cond_broadcast(&flow->changed);
}

static void run_worker(void *context, uint32_t worker)
{
    flow *flow = context;
    pthread_mutex_lock(&flow->lock);
    if (worker == 0)
        coordinate(flow);
    while (!flow->closed)
        work_or_wait(flow);
    pthread_mutex_unlock(&flow->lock);
}

/* A stream of one job, such as each of many small files, is not worth starting threads for. */
static sv_status start(flow *flow, uint32_t threads)
{
    pthread_mutex_lock(&flow->lock);
    while (flow->begun < 2 && can_begin(flow))
        begin_next(flow);
    pthread_mutex_unlock(&flow->lock);
    return sv_parallel_run(flow->begun < 2 && flow->exhausted ? 1 : threads, run_worker, flow,
                           flow->error);
}

sv_status sv_pipeline_run(const sv_pipeline *pipeline, uint32_t threads, void *context,
                          sv_error *error)
{
    threads = (uint32_t)sv_min(threads, MOST_THREADS);
    const size_t job_size = sv_round_up(pipeline->job_size, SV_CACHE_LINE);
    flow flow = {
        .pipeline = pipeline,
        .context = context,
        .slot_count = threads > 1 ? (size_t)threads * JOBS_PER_THREAD : 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .error = error,
    };
    flow.slots = sv_allocate(flow.slot_count, sizeof *flow.slots);
    char *jobs = sv_allocate_private(flow.slot_count, job_size);

    sv_status status = flow.slots && jobs ? SV_OK : sv_fail_memory(error, "a queue of work");
    if (status == SV_OK) {
        for (size_t i = 0; i < flow.slot_count; i++)
            flow.slots[i].job = jobs + i * job_size;
        status = start(&flow, threads);
        for (size_t i = 0; i < flow.slot_count; i++)
            pipeline->release(flow.slots[i].job);
    }
    pthread_cond_destroy(&flow.changed);
    pthread_mutex_destroy(&flow.lock);
    free(jobs);
    free(flow.slots);
    return status == SV_OK ? flow.status : status;
}
