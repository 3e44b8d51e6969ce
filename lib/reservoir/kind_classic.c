#include "reservoir/kind_classic.h"

#include <math.h>

#include "base/limits.h"
#include "base/memory.h"
#include "num/elementary.h"
#include "num/spectral_radius.h"

enum { DEFAULT_UNITS = 300, DEFAULT_TAP_VALUES = 128, FEWEST_DEFAULT_LAGS = 4 };

static bool settle_range(Range *range, const char *option, Range fallback, double least,
                         double most, Error *error)
{
    if (!settle_number(&range->low, option, fallback.low, least, most, error) ||
        !settle_number(&range->high, option, fallback.high, least, most, error))
        return false;
    if (range->low > range->high)
        return FAIL_USAGE(error, "%s: the range runs backwards; write %g:%g", option, range->high,
                          range->low);
    if (range->low == 0 && range->high > 0)
        return FAIL_USAGE(error, "%s: a range is log-spaced, so it cannot start at 0; try %g:%g",
                          option, range->high / 10, range->high);
    return true;
}

static bool refuse_papers_options(const Recipe *recipe, Error *error)
{
    const char *reason = "that belongs to --kind universal";
    return settle_absent(recipe, recipe->memory != UNSET, "--memory",
                         "its memory comes from --leak, --gain and --taps", error) &&
           settle_absent(recipe, recipe->decoder != UNSET, "--decoder", reason, error) &&
           settle_absent(recipe, recipe->weights != UNSET, "--weights", reason, error) &&
           settle_absent(recipe, !isnan(recipe->weight_scale), "--weight-scale",
                         "--gain and --input-scale size its weights", error);
}

static bool settle_links(Recipe *recipe, Error *error)
{
    unsigned fallback = kind_rules(recipe->kind)->default_links;
    if (fallback == 0)
        return settle_absent(recipe, recipe->links != UNSET, "--links",
                             "only shift, sparse and orthogonal have a choice of them", error);
    return settle_count(&recipe->links, "--links", fallback, 1,
                        recipe->units / recipe_layers(recipe), error);
}

static void warn_of_growth(const Recipe *recipe, const Reporter *reporter)
{
    double stable = activation_stable_gain(recipe->activation);
    double typical = sqrt(recipe->gain.low * recipe->gain.high);
    if (typical >= stable)
        report_warning(reporter,
                       "with --activation %s, a gain of %g will probably diverge; --gain 0.9 works",
                       activation_names[recipe->activation], typical);
}

bool classic_settle(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error)
{
    if (recipe->activation == UNSET)
        recipe->activation = ACTIVATION_TANH;
    size_t lags = max_size(FEWEST_DEFAULT_LAGS, DEFAULT_TAP_VALUES / inputs);
    bool settled =
        refuse_papers_options(recipe, error) &&
        settle_count(&recipe->units, "--units", DEFAULT_UNITS, 1, MAX_FEATURES, error) &&
        settle_count(&recipe->taps, "--taps", lags, 0, MAX_FEATURES, error) &&
        (recipe->layers == UNSET ||
         settle_count(&recipe->layers, "--layers", 1, 1,
                      (unsigned)min_size(MAX_LAYERS, recipe->units), error)) &&
        settle_links(recipe, error) &&
        settle_range(&recipe->gain, "--gain", (Range){0.9, 0.9}, 0, LARGEST_SCALE, error) &&
        settle_range(&recipe->leak, "--leak", (Range){0.05, 1}, LEAST_LEAK, 1, error) &&
        settle_range(&recipe->input_scale, "--input-scale", (Range){0.1, 0.6}, 0, LARGEST_SCALE,
                     error) &&
        settle_number(&recipe->bias_scale, "--bias-scale", 0.5, 0, LARGEST_SCALE, error);
    if (settled)
        warn_of_growth(recipe, reporter);
    return settled;
}

void classic_shape(const Recipe *recipe, size_t inputs, Array *arrays)
{
    Wiring wiring = kind_rules(recipe->kind)->wiring;
    size_t links = wiring == WIRING_ALL     ? recipe->units
                   : recipe->links == UNSET ? 1
                                            : recipe->links;
    array_shape(&arrays[ARRAY_BIAS], 1, recipe->units);
    array_shape(&arrays[ARRAY_INPUT], inputs, recipe->units);
    array_shape(&arrays[ARRAY_LEAK], 1, recipe->units);
    array_shape(&arrays[ARRAY_RECURRENT], links, recipe->units);
    if (wiring == WIRING_LISTED)
        array_shape(&arrays[ARRAY_SOURCES], links, recipe->units);
    if (wiring == WIRING_DIAGONALS)
        array_shape(&arrays[ARRAY_SOURCES], 1, links);
}

void classic_draw_links(Spec *spec)
{
    Random random;
    random_start(&random, spec->recipe.seed, "links");
    size_t links = spec->arrays[ARRAY_RECURRENT].rows;
    double width = sqrt(3 / (double)links);
    for (size_t link = 0; link < links; link++)
        for (size_t unit = 0; unit < spec->recipe.units; unit++)
            weight_set(spec, ARRAY_RECURRENT, link, unit, random_uniform(&random, -width, width));
}

void classic_draw_sources(Random *random, uint32_t *sources, size_t stride, size_t count,
                          size_t bound)
{
    for (size_t drawn = 0; drawn < count; drawn++) {
        /* A rank among the numbers still free; those taken above it make way. */
        size_t rank = (size_t)random_below(random, bound - drawn);
        size_t at = drawn;
        for (; at > 0 && sources[(at - 1) * stride] >= rank + at; at--)
            sources[at * stride] = sources[(at - 1) * stride];
        sources[at * stride] = (uint32_t)(rank + at);
    }
}

static double log_spaced(Range range, size_t index, size_t count)
{
    if (range.low == range.high)
        return range.low;
    double share = count == 1 ? 0.5 : (double)index / (double)(count - 1);
    double low = portable_log(range.low), high = portable_log(range.high);
    double value = portable_exp(low + share * (high - low));
    return share == 0 ? range.low : share == 1 ? range.high : fmin(value, range.high);
}

static void spread_shuffled(const Recipe *recipe, Range range, const char *purpose, double *values)
{
    Random random;
    random_start(&random, recipe->seed, purpose);
    for (size_t unit = 0; unit < recipe->units; unit++) {
        size_t other = (size_t)random_below(&random, unit + 1);
        values[unit] = values[other];
        values[other] = log_spaced(range, unit, recipe->units);
    }
}

static void draw_input_weights(Spec *spec, const double *scales)
{
    Random random;
    random_start(&random, spec->recipe.seed, "input signs");
    double root = sqrt((double)spec_channel_count(spec));
    for (size_t input = 0; input < spec_channel_count(spec); input++)
        for (size_t unit = 0; unit < spec->recipe.units; unit++)
            weight_set(spec, ARRAY_INPUT, input, unit, random_sign(&random) * scales[unit] / root);
}

/* Signs alone mix a few inputs in only a few ways. With cubes, a unit favours some of them. */
static void draw_uneven_input_weights(Spec *spec, const double *scales)
{
    Random random;
    random_start(&random, spec->recipe.seed, "input cubes");
    for (size_t unit = 0; unit < spec->recipe.units; unit++) {
        double squares = 0;
        for (size_t input = 0; input < spec_channel_count(spec); input++) {
            double root = random_sign(&random) * random_uniform(&random, 0.01, 1),
                   cube = root * root * root;
            weight_set(spec, ARRAY_INPUT, input, unit, cube);
            squares += cube * cube;
        }
        for (size_t input = 0; input < spec_channel_count(spec); input++)
            weight_set(spec, ARRAY_INPUT, input, unit,
                       weight_get(spec, ARRAY_INPUT, input, unit) * scales[unit] / sqrt(squares));
    }
}

static void draw_bias_and_leak(Spec *spec)
{
    const Recipe *recipe = &spec->recipe;
    Random random;
    random_start(&random, recipe->seed, "bias");
    for (size_t unit = 0; unit < recipe->units; unit++) {
        weight_set(spec, ARRAY_BIAS, 0, unit,
                   random_uniform(&random, -recipe->bias_scale, recipe->bias_scale));
        weight_set(spec, ARRAY_LEAK, 0, unit, log_spaced(recipe->leak, unit, recipe->units));
    }
}

/*
 * Five time constants of the slowest leak, or ten of the loop, and half as much for each further
 * layer. Near a gain of 1 it is saturation that makes the loop forget, so its share is capped.
 */
uint32_t classic_washout(const Recipe *recipe)
{
    double loop = 10 / fmax(1 - recipe->gain.high, 1. / 30);
    return (uint32_t)(fmax(5 / recipe->leak.low, loop) * (1 + recipe_layers(recipe)) / 2 + 0.5);
}

bool classic_finish(Spec *spec, double radius, Error *error)
{
    const Recipe *recipe = &spec->recipe;
    double *spread = allocate(recipe->units, sizeof *spread, error);
    if (!spread)
        return false;
    spread_shuffled(recipe, recipe->gain, "gain", spread);
    for (size_t link = 0; link < spec->arrays[ARRAY_RECURRENT].rows; link++)
        for (size_t unit = 0; unit < recipe->units; unit++)
            weight_set(spec, ARRAY_RECURRENT, link, unit,
                       weight_get(spec, ARRAY_RECURRENT, link, unit) * spread[unit] / radius);
    spread_shuffled(recipe, recipe->input_scale, "input scale", spread);
    (recipe_pools(recipe) ? draw_uneven_input_weights : draw_input_weights)(spec, spread);
    free(spread);
    draw_bias_and_leak(spec);
    spec->washout = classic_washout(recipe);
    return true;
}

bool classic_draw_to_radius(Spec *spec, const Reporter *reporter, Error *error)
{
    classic_draw_links(spec);
    Layer layer = kind_layer(spec);
    double radius;
    return spectral_radius(&layer, spec->recipe.precision, &radius, reporter, error) &&
           classic_finish(spec, radius, error);
}
