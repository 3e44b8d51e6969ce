#include "base/parallel.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include "base/cgroup.h"
#include "base/limits.h"
#include "base/memory.h"

enum { STACK_BYTES = 1 << 20 };

typedef struct {
    Pool *pool;
    pthread_t thread;
} Worker;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work, all_done;
    Task *task;
    void *context;
    size_t count, begun, done;
    bool closing;
    unsigned size;
    Worker workers[];
};

unsigned available_cores(void)
{
    cpu_set_t allowed[8]; /* the call fails if the kernel's mask is the longer */
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    size_t count = (size_t)CPU_COUNT_S(sizeof allowed, allowed);
    double quota = ceil(cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
    return (unsigned)fmin(quota, (double)min_size(max_size(count, 1), MAX_THREADS));
}

/* Called, and returns, with the lock held. */
static void take_tasks(Pool *pool, unsigned worker)
{
    while (pool->begun < pool->count) {
        size_t index = pool->begun++;
        pthread_mutex_unlock(&pool->lock);
        pool->task(pool->context, index, worker);
        pthread_mutex_lock(&pool->lock);
        if (++pool->done == pool->count)
            pthread_cond_signal(&pool->all_done);
    }
}

static void *serve(void *argument)
{
    Worker *worker = argument;
    Pool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->begun < pool->count)
            take_tasks(pool, (unsigned)(worker - pool->workers));
        else
            pthread_cond_wait(&pool->has_work, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* The workers block every signal, so that one always interrupts the owner's read. */
static void start_workers(Pool *pool, unsigned threads)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; pool->size < threads; pool->size++) {
        Worker *worker = &pool->workers[pool->size];
        worker->pool = pool;
        if (pthread_create(&worker->thread, &attributes, serve, worker) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

Pool *pool_open(unsigned threads, Error *error)
{
    Pool *pool = allocate(1, sizeof *pool + threads * sizeof(Worker), error);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_work, NULL);
    pthread_cond_init(&pool->all_done, NULL);
    pool->size = 1;
    start_workers(pool, threads);
    return pool;
}

void pool_close(Pool *pool)
{
    if (!pool)
        return;
    pool_finish(pool);
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->has_work);
    for (unsigned i = 1; i < pool->size; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->all_done);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

unsigned pool_size(const Pool *pool)
{
    return pool ? pool->size : 1;
}

void pool_start(Pool *pool, Task *task, void *context, size_t count)
{
    if (pool_size(pool) == 1) {
        for (size_t i = 0; i < count; i++)
            task(context, i, 0);
        return;
    }
    pool_finish(pool);
    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->context = context;
    pool->count = count;
    pool->begun = pool->done = 0;
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < min_size(count, pool->size - 1); i++)
        pthread_cond_signal(&pool->has_work);
}

void pool_finish(Pool *pool)
{
    if (pool_size(pool) == 1)
        return;
    pthread_mutex_lock(&pool->lock);
    take_tasks(pool, 0);
    while (pool->done < pool->count)
        pthread_cond_wait(&pool->all_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void pool_run(Pool *pool, Task *task, void *context, size_t count)
{
    pool_start(pool, task, context, count);
    pool_finish(pool);
}
