/* A pool runs each task once, and never two at a time on one worker. */
#include "base/parallel.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "base/cgroup.h"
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

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static double quota_of(const char *membership)
{
    put("cgroup", membership);
    return cgroup_cores("cgroup", "fs");
}

/* In the empty folder that each test runs in. */
static void test_quota(void)
{
    const char *const folders[] = {"fs", "fs/a", "fs/a/b", "fs/cpu,cpuacct", "fs/cpu,cpuacct/c"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        (void)mkdir(folders[i], 0700);
    put("fs/cpu.max", "max 100000\n");
    put("fs/a/cpu.max", "150000 100000\n");
    put("fs/a/b/cpu.max", "400000 100000\n");
    put("fs/cpu,cpuacct/cpu.cfs_quota_us", "150000\n");
    put("fs/cpu,cpuacct/cpu.cfs_period_us", "50000\n");
    put("fs/cpu,cpuacct/c/cpu.cfs_quota_us", "-1\n");
    put("fs/cpu,cpuacct/c/cpu.cfs_period_us", "100000\n");
    CHECK(isinf(quota_of("0::/\n")) && isinf(cgroup_cores("absent", "fs")));
    CHECK(quota_of("0::/a/b\n") == 1.5);
    CHECK(quota_of("5:memory:/a\n4:cpu,cpuacct:/c\n0::/\n") == 3);
    CHECK(quota_of("4:cpu,cpuacct:/docker/unmounted\n") == 3);
    put("fs/cpu.max", "50000 100000\n");
    CHECK(quota_of("0::/\n") == 0.5);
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
    test_quota();
    return checks_finish();
}
