/* Arrays come zeroed, aligned and apart, from the heap and from the arena, which reuses gaps. */
#include "base/arena.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "check.h"
#include "num/random.h"

enum { TASKS = 4, HELD = 8, ROUNDS = 300 };

static bool all_are(const double *cells, size_t count, double value)
{
    for (size_t i = 0; i < count; i++)
        if (cells[i] != value)
            return false;
    return true;
}

/* Each array is filled with a mark of its own, which it must still hold when it is freed. */
static void churn(void *context, size_t task, unsigned worker)
{
    (void)worker;
    Error error;
    Random random;
    random_start(&random, task, "arena");
    double *held[HELD] = {0};
    size_t counts[HELD] = {0};
    bool sound = true;
    for (size_t round = 0; sound && round < ROUNDS; round++) {
        size_t at = (size_t)random_uniform(&random, 0, HELD);
        double mark = (double)(1 + task * HELD + at);
        sound = all_are(held[at], counts[at], mark);
        cells_free(held[at]);
        counts[at] = round % 10 == 0 ? 0 : (size_t)random_uniform(&random, 1, 5000);
        held[at] = cells_allocate(counts[at], &error);
        sound = sound && held[at] && (uintptr_t)held[at] % VECTOR_BYTES == 0 &&
                all_are(held[at], counts[at], 0);
        for (size_t i = 0; sound && i < counts[at]; i++)
            held[at][i] = mark;
    }
    for (size_t i = 0; i < HELD; i++)
        cells_free(held[i]);
    ((bool *)context)[task] = sound;
}

static void test_churn(void)
{
    Error error;
    bool sound[TASKS] = {0};
    Pool *pool = pool_open(TASKS, &error);
    REQUIRE(pool != NULL);
    pool_run(pool, churn, sound, TASKS);
    pool_close(pool);
    for (size_t i = 0; i < TASKS; i++)
        CHECK(sound[i]);
    CHECK(!cells_allocate(SIZE_MAX, &error) && error.kind == ERROR_MEMORY);
}

static void test_gaps_and_overflow(void)
{
    Error error;
    double *first = cells_allocate(1000, &error), *second = cells_allocate(1000, &error);
    uintptr_t place = (uintptr_t)first;
    cells_free(first);
    size_t too_many = 40 << 20;
    double *large = cells_allocate(too_many, &error), *third = cells_allocate(500, &error);
    REQUIRE(second && large && third);
#ifdef __SANITIZE_ADDRESS__
    CHECK((uintptr_t)third != place); /* the arena is shut, so that a use after free shows */
#else
    CHECK((uintptr_t)third == place);
#endif
    CHECK(large[0] == 0 && large[too_many - 1] == 0);
    cells_free(second);
    cells_free(large);
    cells_free(third);
}

int main(void)
{
    test_churn();
    arena_open(0);
    test_churn();
    test_gaps_and_overflow();
    return checks_finish();
}
