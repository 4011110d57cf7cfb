#include "kernels/openblas_lock.h"

#include <cblas.h>
#include <pthread.h>
#include <semaphore.h>

static constexpr unsigned MOST_CALLERS = 48;

static sem_t callers;
static pthread_once_t callers_once = PTHREAD_ONCE_INIT;

static void open_to_callers(void)
{
    sem_init(&callers, 0, openblas_get_parallel() == 0 ? 1 : MOST_CALLERS);
}

static void prepare_callers(void)
{
    open_to_callers();
    /* The threads that were inside at a fork do not exist in the child. */
    pthread_atfork(nullptr, nullptr, open_to_callers);
}

void sv_openblas_prepare(void)
{
    pthread_once(&callers_once, prepare_callers);
}

void sv_openblas_enter(void)
{
    while (sem_wait(&callers) != 0)
        continue; /* interrupted by a signal */
}

void sv_openblas_leave(void)
{
    sem_post(&callers);
}
