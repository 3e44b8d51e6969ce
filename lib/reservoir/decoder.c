#include "reservoir/decoder.h"

#include "base/memory.h"
#include "num/least_squares.h"

enum { POINTS_PER_UNIT = 4, FEWEST_POINTS = 1000 };

/* Wider than the inputs' cube, since a decoded window strays a little outside it. */
#define FITTED_RADIUS 1.25
#define FITTED_RIDGE 1e-10

size_t decoder_columns(const Recipe *recipe, size_t length)
{
    if (recipe->decoder == DECODER_FITTED)
        return min_size(recipe->units, MOST_FITTED_UNITS);
    return 2 * min_size(2 * (length + 1), recipe->units / 2);
}

double decoder_bytes(const Recipe *recipe, size_t length)
{
    if (recipe->decoder == DECODER_TRANSPOSE)
        return 0;
    size_t columns = decoder_columns(recipe, length);
    return recipe->decoder == DECODER_FITTED ? least_squares_bytes(columns + 1, length)
                                             : least_squares_bytes(length + 1, columns / 2);
}

DecoderMatrix decoder_matrix(const Spec *spec)
{
    const Recipe *recipe = &spec->recipe;
    if (recipe->decoder != DECODER_TRANSPOSE)
        return (DecoderMatrix){&spec->arrays[ARRAY_RECURRENT], 1};
    double slope = activation_odd_slope(recipe->activation);
    return (DecoderMatrix){&spec->arrays[ARRAY_INPUT],
                           2 / (slope * recipe->units * recipe_second_moment(recipe))};
}

static bool solve(LeastSquares *problem, const Reporter *reporter, Error *error)
{
    return least_squares_solve(problem, reporter) ||
           FAIL(error, "these weights give no decoder; try another --seed, --weight-scale or "
                       "--bias-scale, or more --units");
}

/* Random windows as the targets; their units, and a 1 for the intercept, as the features. */
static bool add_windows(const Spec *spec, LeastSquares *problem, const Reporter *reporter,
                        Error *error)
{
    Precision precision = spec->recipe.precision;
    const StepKernel *kernel = step_kernel(cpu_kernel(), precision);
    Layer layer = kind_layer(spec);
    layer.units = spec->arrays[ARRAY_RECURRENT].columns;
    char *window = allocate(layer.inputs + layer.units, precision_bytes(precision), error);
    if (!window)
        return false;
    void *units = window + layer.inputs * precision_bytes(precision);
    /* Sequences start from zero units, which no window gives; a wild decoding would diverge. */
    *least_squares_feature(problem, layer.units) = 1;
    least_squares_next(problem);
    Random random;
    random_start(&random, spec->recipe.seed, "decoder points");
    size_t points = max_size(POINTS_PER_UNIT * layer.units, FEWEST_POINTS);
    for (size_t point = 0; point < points; point++) {
        for (size_t place = 0; place < layer.inputs; place++) {
            element_set(precision, window, place,
                        random_uniform(&random, -FITTED_RADIUS, FITTED_RADIUS));
            *least_squares_target(problem, place) = element_get(precision, window, place);
        }
        kernel->expand(&layer, window, 1, &units);
        for (size_t unit = 0; unit < layer.units; unit++)
            *least_squares_feature(problem, unit) = element_get(precision, units, unit);
        *least_squares_feature(problem, layer.units) = 1;
        least_squares_next(problem);
        report_progress(reporter, "fitting the decoder", (double)point + 1, (double)points);
    }
    free(window);
    return true;
}

static bool make_fitted(Spec *spec, LeastSquares *problem, const Reporter *reporter, Error *error)
{
    size_t length = spec->arrays[ARRAY_RECURRENT].rows,
           units = spec->arrays[ARRAY_RECURRENT].columns;
    if (!least_squares_open(problem, units + 1, length, error) ||
        !add_windows(spec, problem, reporter, error))
        return false;
    least_squares_penalise(problem, units, FITTED_RIDGE);
    if (!solve(problem, reporter, error))
        return false;
    for (size_t place = 0; place < length; place++) {
        for (size_t unit = 0; unit < units; unit++)
            weight_set(spec, ARRAY_RECURRENT, place, unit,
                       least_squares_weight(problem, place, unit));
        weight_set(spec, ARRAY_INTERCEPT, 0, place, least_squares_weight(problem, place, units));
    }
    return true;
}

/* Copies a weight, negated, from the first unit of a pair to the second, and returns it. */
static double mirror(Spec *spec, int array, size_t row, size_t pair)
{
    double weight = weight_get(spec, array, row, 2 * pair);
    weight_set(spec, array, row, 2 * pair + 1, -weight);
    return weight;
}

/*
 * The difference of a pair is linear in the window and a constant 1, so the pseudo-inverse of the
 * pairs' [W b] undoes it. That inverse is the least-squares answer for the identity as targets.
 */
static bool make_exact(Spec *spec, LeastSquares *problem, const Reporter *reporter, Error *error)
{
    size_t length = spec->arrays[ARRAY_RECURRENT].rows;
    size_t pairs = spec->arrays[ARRAY_RECURRENT].columns / 2;
    bool biased = spec->recipe.bias_scale > 0;
    if (!least_squares_open(problem, length + biased, pairs, error))
        return false;
    for (size_t pair = 0; pair < pairs; pair++) {
        for (size_t place = 0; place < length; place++)
            *least_squares_feature(problem, place) = mirror(spec, ARRAY_INPUT, place, pair);
        if (biased)
            *least_squares_feature(problem, length) = mirror(spec, ARRAY_BIAS, 0, pair);
        *least_squares_target(problem, pair) = 1;
        least_squares_next(problem);
    }
    if (!solve(problem, reporter, error))
        return false;
    double slope = activation_odd_slope(spec->recipe.activation);
    for (size_t place = 0; place < length; place++) {
        for (size_t pair = 0; pair < pairs; pair++) {
            weight_set(spec, ARRAY_RECURRENT, place, 2 * pair,
                       least_squares_weight(problem, pair, place) / slope);
            mirror(spec, ARRAY_RECURRENT, place, pair);
        }
    }
    return true;
}

bool decoder_make(Spec *spec, const Reporter *reporter, Error *error)
{
    if (spec->recipe.decoder == DECODER_TRANSPOSE)
        return true;
    LeastSquares problem = {0};
    bool made = spec->recipe.decoder == DECODER_FITTED
                    ? make_fitted(spec, &problem, reporter, error)
                    : make_exact(spec, &problem, reporter, error);
    least_squares_close(&problem);
    return made;
}
