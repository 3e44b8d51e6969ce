/* shift, sparse, ring and dense against their equation, worked out from the dumped matrices. */
#include <math.h>

#include "reservoir/kind.h"
#include "specs.h"

enum { INPUTS = 2, ROWS = 60, LAGS = 5 };

static void check_equation(Kind kind, Precision precision, unsigned units)
{
    Recipe recipe = recipe_of(kind, precision, units);
    recipe.taps = LAGS;
    Spec spec = spec_of(recipe, INPUTS);
    double *w1 = matrix_of(&spec, "W1"), *w2 = matrix_of(&spec, "W2");
    double *bias = matrix_of(&spec, "b"), *leak = matrix_of(&spec, "leak");
    double *states = zeroed((size_t)(ROWS + 1) * units, sizeof *states);
    double inputs[ROWS][INPUTS], tolerance = precision == PRECISION_F32 ? 1e-5 : 1e-13;
    Run run = run_start(&spec);
    for (size_t row = 0; row < ROWS; row++) {
        inputs[row][0] = sin((double)row);
        inputs[row][1] = 2 * cos((double)(row * row));
        CHECK(reservoir_step(run.reservoir, run.state, inputs[row]));
        double *old = states + row * units, *now = old + units;
        for (size_t i = 0; i < units; i++) {
            double z = bias[i] + w2[2 * i] * inputs[row][0] + w2[2 * i + 1] * inputs[row][1];
            for (size_t j = 0; j < units; j++)
                z += w1[i * units + j] * old[j];
            now[i] = (1 - leak[i]) * old[i] + leak[i] * tanh(z);
            CHECK(fabs(element_get(precision, run.state, i) - now[i]) < tolerance);
        }
        for (size_t tap = 0; tap < spec_blocks(&spec).at[BLOCK_TAPS].size.width; tap++) {
            double input = tap / INPUTS > row ? 0 : inputs[row - tap / INPUTS][tap % INPUTS];
            CHECK(fabs(element_get(precision, run.state, units + tap) - input) < tolerance);
        }
    }
    run_finish(&run);
    free(states), free(w1), free(w2), free(bias), free(leak);
    spec_free(&spec);
}

/* Gelfand's formula, by squaring the matrix 30 times. */
static double radius_by_squaring(double *matrix, size_t size)
{
    double *square = zeroed(size * size, sizeof *square), log_radius = 0;
    for (int round = 1; round <= 30; round++) {
        double largest = 0;
        for (size_t cell = 0; cell < size * size; cell++) {
            square[cell] = 0;
            for (size_t k = 0; k < size; k++)
                square[cell] += matrix[cell / size * size + k] * matrix[k * size + cell % size];
            largest = fmax(largest, fabs(square[cell]));
        }
        for (size_t cell = 0; cell < size * size; cell++)
            matrix[cell] = square[cell] / largest;
        log_radius += ldexp(log(largest), -round);
    }
    free(square);
    return exp(log_radius);
}

static void check_radius(Kind kind, unsigned units, unsigned links, uint64_t seed)
{
    Recipe recipe = recipe_of(kind, PRECISION_F32, units);
    recipe.seed = seed;
    recipe.links = links;
    recipe.gain = (Range){1.25, 1.25};
    Spec spec = spec_of(recipe, 1);
    double *w1 = matrix_of(&spec, "W1");
    for (size_t unit = 0; links != UNSET && unit < units; unit++) {
        unsigned used = 0;
        for (size_t source = 0; source < units; source++)
            used += w1[unit * units + source] != 0;
        CHECK(used == links);
    }
    CHECK(fabs(radius_by_squaring(w1, units) / 1.25 - 1) < 1e-3);
    free(w1);
    spec_free(&spec);
}

static void check_default_weights(void)
{
    Spec spec = spec_of(recipe_blank(), 4);
    CHECK(spec.recipe.units == 300 && spec.recipe.taps == 32 && spec.washout == 100);
    double squares = 0, log_scales = 0, order = 0;
    for (size_t unit = 0; unit < 300; unit++) {
        double share = (double)unit / 299;
        CHECK(fabs(weight_get(&spec, ARRAY_LEAK, 0, unit) - 0.05 * pow(20, share)) < 1e-7);
        CHECK(fabs(weight_get(&spec, ARRAY_BIAS, 0, unit)) <= 0.5);
        double scale = 2 * fabs(weight_get(&spec, ARRAY_INPUT, 0, unit));
        CHECK(scale == 2 * fabs(weight_get(&spec, ARRAY_INPUT, 3, unit)));
        CHECK(scale > 0.0999 && scale < 0.6001);
        log_scales += log(scale) / 300;
        order += (share - 0.5) * log(scale) / 300;
        for (size_t link = 0; link < 6; link++)
            squares += pow(weight_get(&spec, ARRAY_RECURRENT, link, unit), 2) / 300;
    }
    CHECK(fabs(log_scales - log(0.1 * 0.6) / 2) < 1e-6);
    CHECK(fabs(order) < 0.03); /* 0.15 if the scales were not shuffled */
    CHECK(fabs(sqrt(squares) - 0.9) < 0.03);
    spec_free(&spec);
}

/* Starting a washout earlier, on other inputs, makes almost no difference. */
static void check_washout(Kind kind)
{
    Spec spec = spec_of(recipe_of(kind, PRECISION_F64, 100), 4);
    Run early = run_start(&spec), late = run_start(&spec);
    Random random;
    random_start(&random, 1, "inputs");
    for (size_t row = 0; row <= 2 * (size_t)spec.washout; row++) {
        double inputs[4];
        for (size_t i = 0; i < COUNT_OF(inputs); i++)
            inputs[i] = random_normal(&random);
        CHECK(reservoir_step(early.reservoir, early.state, inputs));
        if (row >= spec.washout)
            CHECK(reservoir_step(late.reservoir, late.state, inputs));
    }
    double squares = 0;
    for (size_t i = 0; i < spec_feature_count(&spec); i++)
        squares += pow(((double *)early.state)[i] - ((double *)late.state)[i], 2);
    if (!CHECK(sqrt(squares / 100) < 0.03))
        printf("%s: %g\n", kind_names[kind], sqrt(squares / 100));
    run_finish(&early);
    run_finish(&late);
    spec_free(&spec);
}

/* Whether 500 steps on one input, its sign alternating, end without diverging. */
static bool survives(Activation activation, double gain, double input)
{
    Recipe recipe = recipe_of(KIND_SHIFT, PRECISION_F32, 70);
    recipe.activation = activation;
    recipe.gain = (Range){gain, gain};
    Spec spec = spec_of(recipe, 2);
    Run run = run_start(&spec);
    bool calm = true;
    for (int row = 0; calm && row < 500; row++)
        calm =
            reservoir_step(run.reservoir, run.state, (double[]){input, row % 2 ? input : -input});
    for (size_t i = 0; calm && i < spec_feature_count(&spec); i++)
        CHECK(isfinite(((float *)run.state)[i]));
    run_finish(&run);
    spec_free(&spec);
    return calm;
}

static void check_decay_reaches_zero(void)
{
    Recipe recipe = recipe_of(KIND_RING, PRECISION_F32, 5);
    recipe.bias_scale = 0;
    recipe.leak = (Range){1, 1};
    Spec spec = spec_of(recipe, 1);
    Run run = run_start(&spec);
    for (int row = 0; row < 800; row++) {
        CHECK(reservoir_step(run.reservoir, run.state, (double[]){row == 0 ? 1 : 1e-42}));
        for (size_t i = 0; i < spec_feature_count(&spec); i++)
            CHECK(fpclassify(((float *)run.state)[i]) != FP_SUBNORMAL);
    }
    CHECK(((float *)run.state)[0] == 0);
    run_finish(&run);
    spec_free(&spec);
}

int main(void)
{
    for (Kind kind = KIND_SHIFT; kind <= KIND_DENSE; kind++) {
        check_equation(kind, PRECISION_F32, 1);
        check_equation(kind, PRECISION_F64, 6);
        check_equation(kind, PRECISION_F32, 131);
        check_equation(kind, PRECISION_F64, 67);
        check_washout(kind);
    }
    for (unsigned seed = 1; seed <= 12; seed++) {
        check_radius(KIND_SPARSE, 60, seed, seed);
        check_radius(KIND_DENSE, seed * (seed + 1) / 2, UNSET, seed);
    }
    check_radius(KIND_RING, 20, UNSET, 1);
    check_default_weights();
    CHECK(survives(ACTIVATION_TANH, 0.9, 1e300) && survives(ACTIVATION_SIN, 50, 1e30));
    CHECK(survives(ACTIVATION_RELU, 0.9, 1e9));
    CHECK(!survives(ACTIVATION_IDENTITY, 2, 1) && !survives(ACTIVATION_RELU, 5, 1));
    check_decay_reaches_zero();
    return checks_finish();
}
