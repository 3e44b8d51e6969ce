#include "reservoir/kind.h"

#include <math.h>

#include "base/limits.h"
#include "base/memory.h"
#include "kernel/plain_pooled.h"

const KindRules *kind_rules(Kind kind)
{
    static const KindRules *const rules[KIND_COUNT] = {
        &kind_shift,     &kind_sparse, &kind_ring,       &kind_dense,
        &kind_universal, &kind_window, &kind_orthogonal, &kind_nvar,
    };
    return rules[kind];
}

/* The first layers take the units that are left over. */
static unsigned layer_units(const Recipe *recipe, size_t index)
{
    unsigned layers = recipe_layers(recipe);
    return recipe->units / layers + (index < recipe->units % layers);
}

size_t layer_of_unit(const Recipe *recipe, size_t *unit)
{
    size_t index = 0;
    while (*unit >= layer_units(recipe, index))
        *unit -= layer_units(recipe, index++);
    return index;
}

static Spec shape_layer(const Recipe *recipe, size_t inputs, size_t index)
{
    Spec layer = {*recipe, .input_count = index > 0 ? layer_units(recipe, index - 1) : inputs};
    layer.recipe.units = layer_units(recipe, index);
    layer.recipe.layers = UNSET;
    if (kind_rules(recipe->kind)->shape)
        kind_rules(recipe->kind)->shape(&layer.recipe, layer.input_count, layer.arrays);
    return layer;
}

void kind_shape(const Recipe *recipe, size_t inputs, Array *arrays)
{
    memset(arrays, 0, SPEC_ARRAYS * sizeof *arrays);
    for (size_t index = 0; index < recipe_layers(recipe); index++) {
        Spec layer = shape_layer(recipe, inputs, index);
        for (int i = 0; i < SPEC_ARRAYS; i++) {
            arrays[i].rows += layer.arrays[i].rows;
            arrays[i].columns = max_size(arrays[i].columns, layer.arrays[i].columns);
            arrays[i].stride = round_up(arrays[i].columns, STEP_TILE);
            arrays[i].element_bytes =
                i == ARRAY_SOURCES ? sizeof(uint32_t) : precision_bytes(recipe->precision);
        }
    }
}

Spec spec_layer(const Spec *spec, size_t index)
{
    Spec layer;
    size_t above[SPEC_ARRAYS] = {0};
    for (size_t at = 0; at <= index; at++) {
        layer = shape_layer(&spec->recipe, spec_channel_count(spec), at);
        for (int i = 0; i < SPEC_ARRAYS; i++) {
            Array *array = &layer.arrays[i];
            array->stride = spec->arrays[i].stride;
            array->element_bytes = spec->arrays[i].element_bytes;
            array->data = array->rows > 0 ? array_row(&spec->arrays[i], above[i]) : NULL;
            above[i] += array->rows;
        }
    }
    return layer;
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
    double features = recipe->units * (recipe_pools(recipe) ? 1. + POOLED_STATISTICS : 1) +
                      (double)recipe->taps * (double)inputs;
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

/* Statistics tell most when the units differ widely in speed and in drive. */
static void settle_pooling(Recipe *recipe)
{
    if (!recipe_pools(recipe))
        recipe->pool = (Pooling)UNSET;
    if (!recipe_pools(recipe) || kind_rules(recipe->kind)->wiring == WIRING_NONE)
        return;
    if (isnan(recipe->leak.low))
        recipe->leak = (Range){0.02, 1};
    if (isnan(recipe->input_scale.low))
        recipe->input_scale = (Range){0.1, 2};
    if (isnan(recipe->bias_scale))
        recipe->bias_scale = 0.7;
    if (isnan(recipe->gain.low) &&
        (recipe->activation == UNSET || recipe->activation == ACTIVATION_TANH))
        recipe->gain = (Range){1.1, 1.1};
}

bool recipe_settle(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error)
{
    if (!recipe_check_choices(recipe, error))
        return false;
    if (inputs == 0 || inputs > MAX_COLUMNS)
        return FAIL_USAGE(error, "--inputs: %zu columns are out of range; name from 1 to %d",
                          inputs, MAX_COLUMNS);
    const KindRules *rules = kind_rules(recipe->kind);
    bool products = recipe->kind == KIND_NVAR;
    const char *reason = "that belongs to --kind nvar";
    if (recipe->layers == 1)
        recipe->layers = UNSET;
    settle_pooling(recipe);
    return settle_absent(recipe, recipe->layers != UNSET && rules->wiring == WIRING_NONE,
                         "--layers", "it has no links between units", error) &&
           settle_absent(recipe, recipe->degree != UNSET && !products, "--degree", reason, error) &&
           settle_absent(recipe, recipe->stride != UNSET && !products, "--stride", reason, error) &&
           rules->settle(recipe, inputs, reporter, error) && check_size(recipe, inputs, error);
}
