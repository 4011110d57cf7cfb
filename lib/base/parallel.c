#include "base/parallel.h"

#include "base/error.h"
#include "base/memory.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

typedef struct team {
    sv_worker_fn work;
    void *context;
    pthread_mutex_t start_lock; /* held until it is known whether every thread started */
    bool all_started;
} team;

typedef struct member {
    team *team;
    pthread_t thread;
    uint32_t worker;
} member;

static void *run_member(void *argument)
{
    const member *self = argument;
    pthread_mutex_lock(&self->team->start_lock);
    pthread_mutex_unlock(&self->team->start_lock);
    if (self->team->all_started)
        self->team->work(self->team->context, self->worker);
    return nullptr;
}

/* Returns how many workers there are now, the caller included. */
static uint32_t start_members(team *team, member *members, uint32_t threads)
{
    /* New threads inherit this mask, so signals keep going to the application's own threads. */
    sigset_t blocked;
    sigset_t original_mask;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &original_mask);
    uint32_t started = 1;
    for (; started < threads; started++) {
        members[started] = (member){.team = team, .worker = started};
        if (pthread_create(&members[started].thread, nullptr, run_member, &members[started]) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &original_mask, nullptr);
    return started;
}

sv_status sv_parallel_run(uint32_t threads, sv_worker_fn work, void *context, sv_error *error)
{
    if (threads <= 1) {
        work(context, 0);
        return SV_OK;
    }
    member *members = sv_allocate(threads, sizeof *members);
    if (!members)
        return sv_fail_memory(error, "threads");

    team team = {.work = work, .context = context, .start_lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_mutex_lock(&team.start_lock);
    const uint32_t started = start_members(&team, members, threads);
    team.all_started = started == threads;
    pthread_mutex_unlock(&team.start_lock);
    if (team.all_started)
        work(context, 0);
    for (uint32_t worker = 1; worker < started; worker++)
        pthread_join(members[worker].thread, nullptr);
    pthread_mutex_destroy(&team.start_lock);
    free(members);

    if (!team.all_started)
        return sv_fail(error, SV_ERROR_THREAD, "cannot start thread %u of %u", started + 1,
                       threads);
    return SV_OK;
}

typedef struct loop {
    sv_task_fn task;
    void *context;
    size_t count;
    size_t grain;
    atomic_size_t next;
    _Atomic sv_status status;
    sv_error *error; /* written only by the thread that sets `status` */
} loop;

static void take_tasks(void *context, uint32_t worker)
{
    loop *loop = context;
    while (atomic_load(&loop->status) == SV_OK) {
        const size_t first = atomic_fetch_add(&loop->next, loop->grain);
        if (first >= loop->count)
            break;
        sv_error error = {.size = sizeof error};
        const size_t end = sv_min(first + loop->grain, loop->count);
        const sv_status status = loop->task(loop->context, first, end, worker, &error);
        sv_status unset = SV_OK;
        if (status != SV_OK && atomic_compare_exchange_strong(&loop->status, &unset, status))
            sv_error_set(loop->error, status, "%s", error.message);
    }
}

sv_status sv_parallel_for(uint32_t threads, size_t count, size_t grain, sv_task_fn task,
                          void *context, sv_error *error)
{
    loop loop = {.task = task, .context = context, .count = count, .grain = grain, .error = error};
    const uint32_t useful = (uint32_t)sv_min(threads, sv_divide_up(count, grain));
    SV_TRY(sv_parallel_run(useful, take_tasks, &loop, error));
    return atomic_load(&loop.status);
}
