/* A pool runs each task once, and never two at a time on one worker. */
#include "base/parallel.h"

#include <sched.h>
#include <stdatomic.h>

#include "check.h"

enum { MOST_TASKS = 50, MOST_THREADS = 6 };

typedef struct {
    unsigned runs[MOST_TASKS];
    atomic_uint busy[MOST_THREADS], clashes;
} Counts;

static void count_run(void *context, size_t index, unsigned worker)
{
    Counts *counts = context;
    counts->clashes += counts->busy[worker]++;
    counts->runs[index]++;
    counts->busy[worker]--;
}

static void test_pool(Pool *pool)
{
    Counts counts = {0};
    for (size_t count = 0; count <= MOST_TASKS; count++)
        (count % 2 ? pool_start : pool_run)(pool, count_run, &counts, count);
    pool_close(pool);
    CHECK(counts.clashes == 0);
    for (size_t i = 0; i < MOST_TASKS; i++)
        CHECK(counts.runs[i] == MOST_TASKS - i);
}

static void test_affinity(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK(available_cores() == 1);
}

int main(void)
{
    Error error;
    test_pool(NULL);
    for (unsigned threads = 1; threads <= MOST_THREADS; threads++) {
        Pool *pool = pool_open(threads, &error);
        REQUIRE(pool && pool_size(pool) == threads);
        test_pool(pool);
    }
    test_affinity();
    return checks_finish();
}
