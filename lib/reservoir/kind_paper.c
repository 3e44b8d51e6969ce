#include "reservoir/kind_paper.h"

#include <math.h>

#include "base/limits.h"

enum { DEFAULT_MEMORY = 10, LONGEST_WINDOW = 1 << 20 };

/* At a scale of 1. */
static const double law_variances[] = {
    [WEIGHTS_UNIFORM] = 1. / 3, [WEIGHTS_NORMAL] = 1, [WEIGHTS_LAPLACE] = 2};

double recipe_second_moment(const Recipe *recipe)
{
    return recipe->weight_scale * recipe->weight_scale * law_variances[recipe->weights];
}

static bool is_given(Range range)
{
    return !isnan(range.low) || !isnan(range.high);
}

static bool refuse_classic_options(const Recipe *recipe, Error *error)
{
    const char *reason = "--weight-scale sizes all its weights";
    return settle_absent(recipe, recipe->links != UNSET, "--links",
                         "each unit sees the whole window", error) &&
           settle_absent(recipe, is_given(recipe->gain), "--gain", reason, error) &&
           settle_absent(recipe, is_given(recipe->input_scale), "--input-scale", reason, error) &&
           settle_absent(recipe, is_given(recipe->leak), "--leak",
                         "--memory says how long it remembers", error);
}

bool paper_settle_window(Recipe *recipe, size_t inputs, Error *error)
{
    if (recipe->activation == UNSET)
        recipe->activation = ACTIVATION_RELU;
    if (recipe->weights == UNSET)
        recipe->weights = WEIGHTS_UNIFORM;
    if (recipe->activation == ACTIVATION_IDENTITY)
        return FAIL_USAGE(error,
                          "--kind %s needs a nonlinear activation to be universal; for a linear "
                          "reservoir, use --activation identity with shift, sparse, ring or dense",
                          kind_names[recipe->kind]);
    return refuse_classic_options(recipe, error) &&
           settle_count(&recipe->memory, "--memory", DEFAULT_MEMORY, 1,
                        (unsigned)(LONGEST_WINDOW / inputs), error) &&
           settle_count(&recipe->taps, "--taps", 0, 0, MAX_FEATURES, error);
}

bool paper_settle_layer(Recipe *recipe, PaperDefaults defaults, Error *error)
{
    double scale =
        defaults.half_width * sqrt(law_variances[WEIGHTS_UNIFORM] / law_variances[recipe->weights]);
    return settle_count(&recipe->units, "--units", defaults.units, 1, MAX_FEATURES, error) &&
           settle_number(&recipe->weight_scale, "--weight-scale", scale, 1 / LARGEST_SCALE,
                         LARGEST_SCALE, error) &&
           settle_number(&recipe->bias_scale, "--bias-scale",
                         fmin(defaults.bias_ratio * recipe->weight_scale, LARGEST_SCALE), 0,
                         LARGEST_SCALE, error);
}

void paper_shape(const Recipe *recipe, size_t inputs, Array *arrays)
{
    array_shape(&arrays[ARRAY_BIAS], 1, recipe->units);
    array_shape(&arrays[ARRAY_INPUT], recipe->memory * inputs, recipe->units);
}

static double draw_from(WeightLaw law, Random *random)
{
    if (law == WEIGHTS_UNIFORM)
        return random_uniform(random, -1, 1);
    return law == WEIGHTS_NORMAL ? random_normal(random) : random_laplace(random);
}

void paper_draw_layer(Spec *spec)
{
    const Recipe *recipe = &spec->recipe;
    Random weights, bias;
    random_start(&weights, recipe->seed, "window weights");
    random_start(&bias, recipe->seed, "bias");
    for (size_t unit = 0; unit < recipe->units; unit++) {
        for (size_t place = 0; place < spec->arrays[ARRAY_INPUT].rows; place++)
            weight_set(spec, ARRAY_INPUT, place, unit,
                       recipe->weight_scale * draw_from(recipe->weights, &weights));
        weight_set(spec, ARRAY_BIAS, 0, unit,
                   recipe->bias_scale * draw_from(recipe->weights, &bias));
    }
}
