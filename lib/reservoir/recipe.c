#include "reservoir/recipe.h"

#include <math.h>

#include "base/limits.h"
#include "base/memory.h"
#include "reservoir/kind.h"

const char *const decoder_names[] = {"transpose", "fitted", "exact", NULL};
const char *const weight_law_names[] = {"uniform", "normal", "laplace", NULL};
const char *const precision_names[] = {"f32", "f64", NULL};

Recipe recipe_blank(void)
{
    return (Recipe){
        .seed = 1,
        .kind = KIND_SHIFT,
        .precision = PRECISION_F32,
        .activation = (Activation)UNSET,
        .units = UNSET,
        .taps = UNSET,
        .links = UNSET,
        .gain = {NAN, NAN},
        .leak = {NAN, NAN},
        .input_scale = {NAN, NAN},
        .memory = UNSET,
        .decoder = (Decoder)UNSET,
        .weights = (WeightLaw)UNSET,
        .weight_scale = NAN,
        .bias_scale = NAN,
    };
}

bool recipe_is_papers(const Recipe *recipe)
{
    return kind_rules(recipe->kind)->wiring == WIRING_NONE;
}

bool settle_count(unsigned *count, const char *option, size_t fallback, unsigned least,
                  unsigned most, Error *error)
{
    if (*count == UNSET)
        *count = (unsigned)min_size(fallback, most);
    if (*count < least || *count > most)
        return FAIL_USAGE(error, "%s: %u is out of range; give a whole number from %u to %u",
                          option, *count, least, most);
    return true;
}

bool settle_number(double *number, const char *option, double fallback, double least, double most,
                   Error *error)
{
    if (isnan(*number))
        *number = fallback;
    if (!(*number >= least && *number <= most))
        return FAIL_USAGE(error, "%s: %g is out of range; give a number from %g to %g", option,
                          *number, least, most);
    return true;
}

bool settle_absent(const Recipe *recipe, bool given, const char *option, const char *reason,
                   Error *error)
{
    return !given || FAIL_USAGE(error, "--kind %s has no %s, because %s; leave it out",
                                kind_names[recipe->kind], option, reason);
}

static bool is_choice(unsigned choice, size_t count)
{
    return choice == UNSET || choice < count;
}

static bool has_known_choices(const Recipe *recipe)
{
    return (unsigned)recipe->kind < KIND_COUNT && (unsigned)recipe->precision <= PRECISION_F64 &&
           is_choice(recipe->activation, ACTIVATION_COUNT) &&
           is_choice(recipe->decoder, COUNT_OF(decoder_names) - 1) &&
           is_choice(recipe->weights, COUNT_OF(weight_law_names) - 1);
}

static bool check_size(const Recipe *recipe, size_t inputs, Error *error)
{
    double features = recipe->units + (double)recipe->taps * (double)inputs;
    if (features > MAX_FEATURES)
        return FAIL_USAGE(error,
                          "%.0f units and taps are past the limit of %d; lower --units or --taps",
                          features, MAX_FEATURES);
    Array arrays[SPEC_ARRAYS];
    kind_shape(recipe, inputs, arrays);
    double weights = 0;
    for (int i = 0; i < SPEC_ARRAYS; i++)
        if (i != ARRAY_SOURCES)
            weights += (double)arrays[i].rows * (double)max_size(arrays[i].columns, STEP_TILE);
    if (weights > MAX_WEIGHTS)
        return FAIL_USAGE(error, "%.0f stored weights are past the limit of %d; lower --units%s",
                          weights, MAX_WEIGHTS, recipe_is_papers(recipe) ? " or --memory" : "");
    return true;
}

bool recipe_settle(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error)
{
    if (!has_known_choices(recipe))
        return FAIL_USAGE(error, "this version does not know the reservoir's kind, precision, "
                                 "activation, decoder or weights; use a newer esn");
    if (inputs == 0 || inputs > MAX_COLUMNS)
        return FAIL_USAGE(error, "--inputs: %zu columns are out of range; name from 1 to %d",
                          inputs, MAX_COLUMNS);
    return kind_rules(recipe->kind)->settle(recipe, inputs, reporter, error) &&
           check_size(recipe, inputs, error);
}
