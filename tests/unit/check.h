/* The whole unit-test harness: CHECK counts failures, and main returns checks_finish(). */
#ifndef ESN_TESTS_CHECK_H
#define ESN_TESTS_CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/cpu.h"

enum { EXIT_SKIPPED = 77 }; /* tests/unit.bats then takes the last line as the reason */

static unsigned long checks_run, checks_failed;
static const char *checks_lack; /* what some checks needed, and did not have */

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

/* Guards checks that need `what`. Without it the test can still fail, but not pass. */
static inline bool checks_have(bool available, const char *what)
{
    if (!available && !checks_lack)
        checks_lack = what;
    return available;
}

/* A kernel of another architecture is not in the build, so nothing is missed without it. */
static inline bool checks_have_kernel(Kernel kernel)
{
#ifdef __x86_64__
    return checks_have(cpu_supports(kernel), kernel_names[kernel]);
#else
    return cpu_supports(kernel);
#endif
}

static inline int checks_finish(void)
{
    if (checks_lack && checks_failed == 0) {
        printf("%lu checks passed, but others need %s\n", checks_run, checks_lack);
        return EXIT_SKIPPED;
    }
    printf("%lu checks, %lu failed\n", checks_run, checks_failed);
    return checks_run == 0 || checks_failed > 0;
}

#endif
