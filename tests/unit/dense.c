/* Every kernel's Gram update and dot product: right, and the same bytes as the reference's. */
#include "kernel/dense.h"

#include <math.h>

#include "base/cpu.h"
#include "base/memory.h"
#include "check.h"
#include "num/gram.h"
#include "num/random.h"

static Error error;

/* In memory of just that size, so that a sanitizer sees a read past the end. */
static void *draw(Precision precision, size_t count, const char *purpose)
{
    Random random;
    random_start(&random, count, purpose);
    void *values = allocate(count, precision_bytes(precision), &error);
    REQUIRE(values != NULL);
    for (size_t i = 0; i < count; i++)
        element_set(precision, values, i, random_normal(&random));
    return values;
}

static void test_dot(Precision precision, size_t count)
{
    double *weights = draw(PRECISION_F64, count, "weights");
    void *values = draw(precision, count, "values");
    double plain = 0;
    for (size_t i = 0; i < count; i++)
        plain += weights[i] * element_get(precision, values, i);
    cpu_force(KERNEL_REFERENCE);
    double reference = dense_kernels()->dot[precision](weights, values, count);
    CHECK(fabs(reference - plain) < 1e-12);
    for (Kernel kernel = 0; kernel < KERNEL_COUNT && checks_have_kernel(kernel); kernel++) {
        cpu_force(kernel);
        CHECK(dense_kernels()->dot[precision](weights, values, count) == reference);
    }
    free(weights);
    free(values);
}

typedef struct {
    GramShape shape;
    size_t rows;
    char *values;
    double *extras;
} Rows;

static Triangle accumulate(const Rows *rows, unsigned threads)
{
    static const double origins[128];
    GramShape shape = rows->shape;
    Triangle sums;
    Pool *pool = pool_open(threads, &error);
    Gram *gram = gram_open(shape, pool, &error);
    REQUIRE(pool && gram && triangle_allocate(&sums, shape.size, shape.extra, &error));
    for (size_t row = 0; row < rows->rows; row++) {
        gram_put(gram, 0, 0, shape.precision,
                 rows->values + row * shape.size * precision_bytes(shape.precision), origins,
                 shape.size);
        gram_put(gram, 0, round_up(shape.size, PANEL), PRECISION_F64,
                 rows->extras + row * shape.extra, origins, shape.extra);
        gram_end_row(gram, 0, &sums);
    }
    gram_flush(gram, 0, &sums);
    gram_close(gram);
    pool_close(pool);
    return sums;
}

static double value_at(const Rows *rows, size_t row, size_t index)
{
    GramShape shape = rows->shape;
    if (index >= shape.size)
        return rows->extras[row * shape.extra + index - shape.size];
    return element_get(shape.precision, rows->values, row * shape.size + index);
}

static void check_against_plain_sums(const Rows *rows, const Triangle *sums)
{
    for (size_t i = 0; i < sums->size + sums->extra; i++) {
        for (size_t j = 0; j < min_size(i + 1, sums->size); j++) {
            double left = i < sums->size ? *triangle_at(sums, i, j)
                                         : *triangle_extra_at(sums, i - sums->size, j);
            for (size_t row = 0; row < rows->rows; row++)
                left -= value_at(rows, row, i) * value_at(rows, row, j);
            CHECK(fabs(left) < 1e-9);
        }
    }
}

static void test_gram(Precision precision, size_t size, size_t extra, size_t count)
{
    Rows rows = {{size, extra, 1, precision},
                 count,
                 draw(precision, count * size, "values"),
                 draw(PRECISION_F64, count * extra, "extras")};
    cpu_force(KERNEL_REFERENCE);
    Triangle reference = accumulate(&rows, 1);
    check_against_plain_sums(&rows, &reference);
    for (Kernel kernel = 0; kernel < KERNEL_COUNT && checks_have_kernel(kernel); kernel++) {
        cpu_force(kernel);
        Triangle sums = accumulate(&rows, 2 + kernel);
        CHECK(memcmp(sums.cells, reference.cells, (size_t)triangle_bytes(size, extra)) == 0);
        triangle_free(&sums);
    }
    triangle_free(&reference);
    free(rows.values);
    free(rows.extras);
}

int main(void)
{
    for (Precision precision = PRECISION_F32; precision <= PRECISION_F64; precision++) {
        for (size_t count = 0; count < 110; count++)
            test_dot(precision, count);
        test_gram(precision, 1, 1, 9001);
        test_gram(precision, 24, 8, 256);
        test_gram(precision, 37, 35, 2049);
        test_gram(precision, 101, 2, 1555);
    }
    return checks_finish();
}
