/*
 * The radius is the rate at which repeated products grow. A random matrix has many eigenvalues
 * near its edge, mostly in complex pairs, so no single product settles; but their beats cancel in
 * a mean of the logarithms that tapers at both ends.
 */
#include "num/spectral_radius.h"

#include <math.h>

#include "base/memory.h"
#include "num/elementary.h"
#include "num/random.h"

enum { PRODUCTS_PER_ROUND = 4, FEWEST_ROUNDS = 150, MOST_ROUNDS = 2000 };

/* Large matrices get fewer rounds: their outer eigenvalues differ less. */
#define WORK_BUDGET 5e8

/* Returns the length that the vector had. */
static double normalise(Precision precision, void *vector, size_t count)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += element_get(precision, vector, i) * element_get(precision, vector, i);
    double length = sqrt(squares), factor = length > 0 ? 1 / length : 0;
    for (size_t i = 0; i < count; i++)
        element_set(precision, vector, i, element_get(precision, vector, i) * factor);
    return length;
}

static double growth_rate(const Layer *product, Precision precision, void *vector,
                          const Reporter *reporter)
{
    const StepKernel *kernel = step_kernel(cpu_kernel(), precision);
    double affordable = WORK_BUDGET / ((double)product->units * (double)product->links);
    size_t rounds = (size_t)fmin(fmax(affordable, FEWEST_ROUNDS), MOST_ROUNDS);
    size_t first = rounds / 2;
    double sum = 0, total_weight = 0;
    for (size_t round = 0; round < rounds; round++) {
        for (int i = 0; i < PRODUCTS_PER_ROUND; i++)
            kernel->advance(product, NULL, vector);
        double growth = normalise(precision, vector, product->units);
        if (round > first) {
            double weight = (double)((round - first) * (rounds - round));
            sum += weight * portable_log(growth);
            total_weight += weight;
        }
        report_progress(reporter, "finding the spectral radius", (double)round + 1, (double)rounds);
    }
    return portable_exp(sum / total_weight / PRODUCTS_PER_ROUND);
}

bool spectral_radius(const Layer *links, Precision precision, double *radius,
                     const Reporter *reporter, Error *error)
{
    size_t row_bytes = links->stride * precision_bytes(precision);
    char *zeros =
        allocate_vectors(4 * links->stride + STEP_TILE, precision_bytes(precision), error);
    if (!zeros)
        return false;
    char *ones = zeros + row_bytes, *vector = ones + row_bytes;
    Random random;
    random_start(&random, 0, "spectral radius");
    for (size_t unit = 0; unit < links->units; unit++) {
        element_set(precision, ones, unit, 1);
        element_set(precision, vector, unit, random_uniform(&random, -1, 1));
    }
    Layer product = *links; /* a step that only multiplies */
    product.activation = ACTIVATION_IDENTITY;
    product.inputs = 0;
    product.bias = zeros;
    product.leak = ones;
    product.previous = vector + row_bytes;
    *radius = growth_rate(&product, precision, vector, reporter);
    free(zeros);
    if (!(*radius > 0 && isfinite(*radius)))
        return FAIL(error, "these links have no spectral radius to scale; try another --seed");
    return true;
}
