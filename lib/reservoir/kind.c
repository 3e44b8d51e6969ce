#include "reservoir/kind.h"

#include "base/limits.h"
#include "base/memory.h"

const KindRules *kind_rules(Kind kind)
{
    static const KindRules *const rules[KIND_COUNT] = {
        &kind_shift, &kind_sparse, &kind_ring, &kind_dense, &kind_universal, &kind_window,
    };
    return rules[kind];
}

void kind_shape(const Recipe *recipe, size_t inputs, Array *arrays)
{
    memset(arrays, 0, SPEC_ARRAYS * sizeof *arrays);
    array_shape(&arrays[ARRAY_BIAS], 1, recipe->units);
    if (recipe_is_papers(recipe))
        array_shape(&arrays[ARRAY_INPUT], recipe->memory * inputs, recipe->units);
    if (kind_rules(recipe->kind)->shape)
        kind_rules(recipe->kind)->shape(recipe, inputs, arrays);
    for (int i = 0; i < SPEC_ARRAYS; i++) {
        arrays[i].stride = round_up(arrays[i].columns, STEP_TILE);
        arrays[i].element_bytes =
            i == ARRAY_SOURCES ? sizeof(uint32_t) : precision_bytes(recipe->precision);
    }
}

Layer kind_layer(const Spec *spec)
{
    const Array *arrays = spec->arrays;
    return (Layer){
        .units = spec->recipe.units,
        .stride = arrays[ARRAY_BIAS].stride,
        .activation = spec->recipe.activation,
        .bias = arrays[ARRAY_BIAS].data,
        .inputs = arrays[ARRAY_INPUT].rows,
        .input_weights = arrays[ARRAY_INPUT].data,
        .wiring = kind_rules(spec->recipe.kind)->wiring,
        .links = arrays[ARRAY_RECURRENT].rows,
        .link_weights = arrays[ARRAY_RECURRENT].data,
        .sources = arrays[ARRAY_SOURCES].data,
        .leak = arrays[ARRAY_LEAK].data,
    };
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
    if (!recipe_check_choices(recipe, error))
        return false;
    if (inputs == 0 || inputs > MAX_COLUMNS)
        return FAIL_USAGE(error, "--inputs: %zu columns are out of range; name from 1 to %d",
                          inputs, MAX_COLUMNS);
    return kind_rules(recipe->kind)->settle(recipe, inputs, reporter, error) &&
           check_size(recipe, inputs, error);
}
