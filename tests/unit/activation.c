/* The errors that activation.h states, against long double libm, through every kernel. */
#include <math.h>

#include "kernel/step.h"
#include "num/random.h"
#include "specs.h"

enum { POINTS = 1 << 15 };

typedef enum { RELATIVE, ABSOLUTE, MIXED } Measure;

static const struct {
    double largest[2]; /* by Precision */
    Measure measure;
} stated[ACTIVATION_COUNT] = {
    [ACTIVATION_TANH] = {{6e-7, 1e-15}, RELATIVE},
    [ACTIVATION_LEAKY_RELU] = {{1.2e-7, 3e-16}, RELATIVE},
    [ACTIVATION_SIGMOID] = {{2e-7, 4e-16}, ABSOLUTE},
    [ACTIVATION_SOFTPLUS] = {{3e-7, 6e-16}, MIXED},
    [ACTIVATION_GELU] = {{2e-7, 4e-16}, MIXED},
    [ACTIVATION_SILU] = {{2e-7, 4e-16}, MIXED},
    [ACTIVATION_SIN] = {{3e-7, 6e-16}, ABSOLUTE},
};

static long double truth(Activation activation, long double z)
{
    switch (activation) {
    case ACTIVATION_TANH:
        return tanhl(z);
    case ACTIVATION_RELU:
        return fmaxl(z, 0);
    case ACTIVATION_LEAKY_RELU:
        return z > 0 ? z : z / 100;
    case ACTIVATION_SIGMOID:
        return 1 / (1 + expl(-z));
    case ACTIVATION_SOFTPLUS:
        return z > 100 ? z : log1pl(expl(z));
    case ACTIVATION_GELU:
        return z * erfcl(-z / sqrtl(2)) / 2;
    case ACTIVATION_SILU:
        return z / (1 + expl(-z));
    case ACTIVATION_SIN:
        return sinl(z);
    case ACTIVATION_ABS:
        return fabsl(z);
    default:
        return z;
    }
}

/* A layer with no inputs is its activation of the bias. */
static bool apply(Kernel kernel, Precision precision, Activation activation, const void *points,
                  size_t count, void *values)
{
    Layer layer = {
        .units = count, .activation = activation, .bias = points, .input_weights = points};
    return step_kernel(kernel, precision)->expand(&layer, points, 1, &values);
}

static void fill_points(Precision precision, double farthest, void *points)
{
    Random random;
    random_start(&random, 1, "points");
    for (size_t i = 0; i < POINTS; i++) {
        double size = i % 2 ? 10 * pow(random_uniform(&random, 0, 1), 2)
                            : exp(random_uniform(&random, log(1e-25), log(farthest)));
        element_set(precision, points, i, i == 0 ? 0 : random_sign(&random) * size);
    }
}

static void check_errors(Precision precision, Activation activation, void *points, void *values,
                         void *others)
{
    double sine_range = precision == PRECISION_F32 ? 1e4 : 1e8;
    fill_points(precision, activation == ACTIVATION_SIN ? sine_range : 1e14, points);
    CHECK(apply(KERNEL_REFERENCE, precision, activation, points, POINTS, values));
    long double worst = 0;
    for (size_t i = 0; i < POINTS; i++) {
        long double right = truth(activation, element_get(precision, points, i));
        long double error = fabsl(element_get(precision, values, i) - right);
        Measure measure = stated[activation].measure;
        if (error > 0 && measure != ABSOLUTE)
            error /= measure == RELATIVE ? fabsl(right) : fmaxl(1, fabsl(right));
        worst = fmaxl(worst, error);
    }
    if (!CHECK(worst <= stated[activation].largest[precision]))
        printf("%s %s: %Lg\n", activation_names[activation], precision_names[precision], worst);
    for (Kernel kernel = KERNEL_BASELINE; kernel < KERNEL_COUNT; kernel++)
        if (checks_have_kernel(kernel))
            CHECK(apply(kernel, precision, activation, points, POINTS, others) &&
                  memcmp(values, others, POINTS * precision_bytes(precision)) == 0);
}

static void check_extremes(Kernel kernel, Precision precision, Activation activation, void *points,
                           void *values)
{
    static const double extremes[] = {1e20, -1e20, 3e38, -3e38, INFINITY, -INFINITY};
    bool bounded = isinf(activation_stable_gain(activation));
    memset(points, 0, STEP_TILE * sizeof(double));
    for (size_t i = 0; i < COUNT_OF(extremes); i++)
        element_set(precision, points, i, extremes[i]);
    CHECK(apply(kernel, precision, activation, points, COUNT_OF(extremes), values) == bounded);
    for (size_t i = 0; bounded && i < COUNT_OF(extremes); i++)
        CHECK(fabs(element_get(precision, values, i)) <= 1);
    memset(points, 0, STEP_TILE * sizeof(double));
    element_set(precision, points, 0, NAN);
    CHECK(!apply(kernel, precision, activation, points, 1, values));
}

static void check_odd_slope(Activation activation)
{
    double slope = activation_odd_slope(activation);
    long double at_one = truth(activation, 1) - truth(activation, -1);
    long double at_three = truth(activation, 3) - truth(activation, -3);
    CHECK(fabsl(slope - (fabsl(at_three - 3 * at_one) < 1e-12L ? at_one : 0)) < 1e-12L);
}

int main(void)
{
    Error error;
    double *points = allocate_vectors(POINTS, 3 * sizeof *points, &error);
    REQUIRE(points);
    double *values = points + POINTS, *others = values + POINTS;
    for (Activation activation = 0; activation < ACTIVATION_COUNT; activation++) {
        check_odd_slope(activation);
        for (Precision precision = PRECISION_F32; precision <= PRECISION_F64; precision++) {
            check_errors(precision, activation, points, values, others);
            for (Kernel kernel = 0; kernel < KERNEL_COUNT; kernel++)
                if (checks_have_kernel(kernel))
                    check_extremes(kernel, precision, activation, points, values);
        }
    }
    free(points);
    return checks_finish();
}
