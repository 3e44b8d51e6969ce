/* A small pool of threads that sleep when they have nothing to do. */
#ifndef ESN_BASE_PARALLEL_H
#define ESN_BASE_PARALLEL_H

#include "base/error.h"

/* The cores that this process may run on, and has the quota to keep busy: from 1 to MAX_THREADS. */
unsigned available_cores(void);

/* One thread owns a pool, and is its worker 0. A NULL pool is that thread alone. */
typedef struct Pool Pool;

/* Tasks begin in the order of `index`. No two run at once with the same `worker`. */
typedef void Task(void *context, size_t index, unsigned worker);

/* `threads` counts the owner. If the system refuses some, the pool does without them. */
Pool *pool_open(unsigned threads, Error *error);
/* Finishes any job first. */
void pool_close(Pool *pool);
unsigned pool_size(const Pool *pool);

/* Finishes any earlier job, and starts this one. The owner may do other work meanwhile. */
void pool_start(Pool *pool, Task *task, void *context, size_t count);
/* The owner takes its share of what is left, then waits for the rest. */
void pool_finish(Pool *pool);
/* Both of those. */
void pool_run(Pool *pool, Task *task, void *context, size_t count);

#endif
