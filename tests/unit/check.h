/* The whole unit-test harness: CHECK counts failures, and main returns checks_finish(). */
#ifndef ESN_TESTS_CHECK_H
#define ESN_TESTS_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static unsigned long checks_run, checks_failed;

static inline bool check_at(bool passed, const char *what, const char *file, int line)
{
    checks_run++;
    if (!passed && ++checks_failed <= 20)
        printf("%s:%d: failed: %s\n", file, line, what);
    return passed;
}

#define CHECK(condition) check_at(condition, #condition, __FILE__, __LINE__)

/* For a step that the rest of the test cannot do without. */
#define REQUIRE(condition) (CHECK(condition) ? (void)0 : exit(1))

static inline int checks_finish(void)
{
    printf("%lu checks, %lu failed\n", checks_run, checks_failed);
    return checks_run == 0 || checks_failed > 0;
}

#endif
