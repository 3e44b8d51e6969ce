/* universal and window against Li and Yang's equations, worked out from the dumped matrices. */
#include <math.h>

#include "num/random.h"
#include "specs.h"

enum { ROWS = 200, LONGEST = 16 };

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static Recipe universal(Decoder decoder, Precision precision, unsigned units, unsigned memory)
{
    Recipe recipe = recipe_of(KIND_UNIVERSAL, precision, units);
    recipe.decoder = decoder;
    recipe.memory = memory;
    return recipe;
}

/* Slides a window on by one random row, and returns that row. */
static double *slide(Random *random, double *window, size_t length, size_t inputs, double size)
{
    memmove(window, window + inputs, (length - inputs) * sizeof *window);
    for (size_t i = length - inputs; i < length; i++)
        window[i] = random_uniform(random, -size, size);
    return window + length - inputs;
}

/* Equation 14 with D = 24 W^T / n, and the same step from the dumps of D, W1 and W2. */
static void check_equation_14(Precision precision, double tolerance)
{
    enum { UNITS = 1100, MEMORY = 3, INPUTS = 2, LENGTH = MEMORY * INPUTS };
    Spec spec = spec_of(universal(DECODER_TRANSPOSE, precision, UNITS, MEMORY), INPUTS);
    double *w = matrix_of(&spec, "W"), *b = matrix_of(&spec, "b"), *d = matrix_of(&spec, "D");
    double *w1 = matrix_of(&spec, "W1"), *w2 = matrix_of(&spec, "W2");
    double state[UNITS] = {0}, next[UNITS];
    Run run = run_start(&spec);
    Random random;
    random_start(&random, 1, "inputs");
    for (size_t row = 0; row < 30; row++) {
        double window[LENGTH] = {0};
        for (size_t j = 0; j < LENGTH; j++) {
            for (size_t i = 0; i < UNITS; i++)
                window[j] += 24. / UNITS * w[i * LENGTH + j] * state[i];
            CHECK(fabs(dot(d + j * (UNITS + 1), state, UNITS) - window[j]) < 1e-12);
        }
        double *inputs = slide(&random, window, LENGTH, INPUTS, 1);
        CHECK(reservoir_step(run.reservoir, run.state, inputs));
        for (size_t i = 0; i < UNITS; i++) {
            next[i] = fmax(0, dot(w + i * LENGTH, window, LENGTH) + b[i]);
            CHECK(fabs(element_get(precision, run.state, i) - next[i]) < tolerance);
            double z = dot(w1 + i * UNITS, state, UNITS) + dot(w2 + i * INPUTS, inputs, INPUTS);
            CHECK(fabs(fmax(0, z + b[i]) - next[i]) < 1e-12);
        }
        memcpy(state, next, sizeof state);
    }
    run_finish(&run);
    free(w), free(b), free(d), free(w1), free(w2);
    spec_free(&spec);
}

/* In f64 with ReLU: the units are f(W window + b) once the washout has pushed wild inputs out. */
static void check_true_window(Recipe recipe, size_t inputs)
{
    Spec spec = spec_of(recipe, inputs);
    size_t length = spec_window_length(&spec);
    CHECK(spec.washout == recipe.memory - 1);
    double *w = matrix_of(&spec, "W"), *b = matrix_of(&spec, "b"), window[LONGEST] = {0};
    Run run = run_start(&spec);
    Random random;
    random_start(&random, 1, "inputs");
    for (size_t row = 0; row < ROWS; row++) {
        double *newest = slide(&random, window, length, inputs, row < 20 ? 1000 : 1);
        CHECK(reservoir_step(run.reservoir, run.state, newest));
        for (size_t i = 0; row >= 20 + spec.washout && i < recipe.units; i++)
            CHECK(fabs(((double *)run.state)[i] -
                       fmax(0, dot(w + i * length, window, length) + b[i])) < 1e-10);
    }
    run_finish(&run);
    free(w), free(b);
    spec_free(&spec);
}

/* The rms distance between the true window and the one in use, in closed loop. */
static double window_error(Recipe recipe)
{
    Spec spec = spec_of(recipe, 1);
    double window[LONGEST] = {0}, used[LONGEST], squares = 0;
    Run run = run_start(&spec);
    Random random;
    random_start(&random, 1, "inputs");
    for (size_t row = 0; row < spec.washout + ROWS; row++) {
        CHECK(
            reservoir_step(run.reservoir, run.state, slide(&random, window, recipe.memory, 1, 1)));
        units_last_window(reservoir_units(run.reservoir), used);
        for (size_t i = 0; row >= spec.washout && i < recipe.memory; i++)
            squares += pow(used[i] - window[i], 2);
    }
    run_finish(&run);
    spec_free(&spec);
    return sqrt(squares / ROWS / recipe.memory);
}

static void check_error_below(Recipe recipe, double bound)
{
    double error = window_error(recipe);
    if (!CHECK(error < bound))
        printf("%s, %s: %g\n", decoder_names[recipe.decoder], activation_names[recipe.activation],
               error);
}

static void check_decoders(Activation activation)
{
    Recipe recipe = universal(DECODER_FITTED, PRECISION_F32, 400, 10);
    recipe.activation = activation;
    check_error_below(recipe, 0.02);
    for (WeightLaw law = 0; activation_odd_slope(activation) > 0 && law <= WEIGHTS_LAPLACE; law++) {
        recipe = universal(DECODER_EXACT, PRECISION_F64, 60, 10);
        recipe.activation = activation;
        recipe.weights = law;
        check_error_below(recipe, 1e-12);
        recipe = universal(DECODER_TRANSPOSE, PRECISION_F32, 30000, 2);
        recipe.activation = activation;
        recipe.weights = law;
        recipe.weight_scale = 2;
        check_error_below(recipe, 0.025);
    }
}

static void check_transpose_rate(void)
{
    double log_ratio = 0;
    for (uint64_t seed = 1; seed <= 10; seed++) {
        Recipe recipe = universal(DECODER_TRANSPOSE, PRECISION_F32, 500, 4);
        recipe.seed = seed;
        log_ratio -= log(window_error(recipe)) / 10;
        recipe.units *= 64;
        log_ratio += log(window_error(recipe)) / 10;
    }
    CHECK(fabs(log_ratio / log(64) + 0.5) < 0.1);
}

/* A million terms in float32: the decoder's sum agrees with one in double. */
static void check_long_sum(void)
{
    enum { UNITS = 1000003 };
    Spec spec = spec_of(universal(DECODER_TRANSPOSE, PRECISION_F32, UNITS, 1), 1);
    CHECK(spec_generation_bytes(&spec) < 8.1 * UNITS);
    Run run = run_start(&spec);
    double *w = matrix_of(&spec, "W"), decoded, sum = 0;
    CHECK(units_encode(reservoir_units(run.reservoir), (double[]){0.7}, run.state));
    units_decode(reservoir_units(run.reservoir), run.state, &decoded);
    for (size_t i = 0; i < UNITS; i++)
        sum += w[i] * ((float *)run.state)[i];
    CHECK(fabs(decoded - 24 * sum / UNITS) < 1e-7 && fabs(decoded - 0.7) < 0.005);
    free(w);
    run_finish(&run);
    spec_free(&spec);
}

int main(void)
{
    check_equation_14(PRECISION_F32, 1e-5);
    check_equation_14(PRECISION_F64, 1e-12);
    Recipe recipe = universal(DECODER_EXACT, PRECISION_F64, 101, 5);
    check_true_window(recipe, 3);
    recipe.bias_scale = 0;
    check_true_window(recipe, 1);
    recipe.kind = KIND_WINDOW;
    recipe.decoder = (Decoder)UNSET;
    recipe.taps = 2;
    check_true_window(recipe, 3);
    for (Activation activation = 0; activation < ACTIVATION_IDENTITY; activation++)
        check_decoders(activation);
    check_transpose_rate();
    check_long_sum();
    return checks_finish();
}
