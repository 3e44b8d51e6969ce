/* Cholesky solves what it is given, with the same bytes on every kernel and thread count. */
#include "num/cholesky.h"

#include <math.h>

#include "base/cpu.h"
#include "base/memory.h"
#include "check.h"

static Error error;

static double pattern(size_t a, size_t b)
{
    return (double)((a * 7919 + b * 104729 + a * b * 31) % 1009) / 1009 - 0.5;
}

/* Symmetric, and positive definite because its diagonal dominates. */
static double entry(size_t size, size_t i, size_t j)
{
    return i == j ? (double)size : pattern(max_size(i, j), min_size(i, j));
}

/* The answer to right-hand side r is pattern(r, column). */
static Triangle make_system(size_t size, size_t sides)
{
    Triangle system;
    REQUIRE(triangle_allocate(&system, size, sides, &error));
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j <= i; j++)
            *triangle_at(&system, i, j) = entry(size, i, j);
        for (size_t r = 0; r < sides; r++)
            for (size_t j = 0; j < size; j++)
                *triangle_extra_at(&system, r, i) += entry(size, i, j) * pattern(r, j);
    }
    return system;
}

static void substitute_and_check(Triangle *system)
{
    cholesky_substitute(system);
    double worst = 0;
    for (size_t r = 0; r < system->extra; r++)
        for (size_t i = 0; i < system->size; i++)
            worst += fabs(*triangle_extra_at(system, r, i) - pattern(r, i));
    CHECK(worst < 1e-11);
}

static void test_kernels_agree(size_t size, size_t sides, Pool *pool)
{
    cpu_force(KERNEL_REFERENCE);
    Triangle reference = make_system(size, sides);
    CHECK(cholesky_factor(&reference, NULL, NULL));
    substitute_and_check(&reference);
    for (Kernel kernel = 0; kernel < KERNEL_COUNT && checks_have_kernel(kernel); kernel++) {
        cpu_force(kernel);
        Triangle system = make_system(size, sides);
        CHECK(cholesky_factor(&system, pool, NULL));
        cholesky_substitute(&system);
        CHECK(memcmp(system.cells, reference.cells, (size_t)triangle_bytes(size, sides)) == 0);
        triangle_free(&system);
    }
    triangle_free(&reference);
}

static void test_refuses(double diagonal)
{
    Triangle system = make_system(21, 1);
    *triangle_at(&system, 20, 20) = diagonal;
    CHECK(!cholesky_factor(&system, NULL, NULL));
    triangle_free(&system);
}

int main(void)
{
    Pool *pool = pool_open(3, &error);
    REQUIRE(pool != NULL);
    static const size_t sizes[] = {1, 7, 8, 9, 23, 25, 67, 203, 401};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        test_kernels_agree(sizes[i], 1 + i * 5 % 27, pool);
    pool_close(pool);
    test_refuses(0);
    test_refuses(-1);
    test_refuses(NAN);
    test_refuses(INFINITY);
    return checks_finish();
}
