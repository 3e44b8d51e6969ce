#include "reservoir/generate.h"

#include <math.h>

#include "base/memory.h"
#include "reservoir/decoder.h"
#include "reservoir/input_stage.h"
#include "reservoir/kind_classic.h"
#include "reservoir/reservoir.h"

enum { MOST_SEASONAL_WASHOUT = 600 };

/* Of a layer that is driven by units, which vary much less than scaled inputs. */
#define INNER_INPUT_SCALE ((Range){0.5, 2})

double spec_memory_bytes(const Spec *spec)
{
    Array arrays[SPEC_ARRAYS];
    kind_shape(&spec->recipe, spec_channel_count(spec), arrays);
    double bytes = (double)reservoir_scratch_bytes(spec);
    for (const Array *array = arrays; array < arrays + SPEC_ARRAYS; array++)
        bytes += (double)(array->rows * array->stride * array->element_bytes);
    return bytes;
}

double spec_generation_bytes(const Spec *spec)
{
    const Recipe *recipe = &spec->recipe;
    double work = 0;
    if (recipe->kind == KIND_UNIVERSAL)
        work = decoder_bytes(recipe, spec_window_length(spec));
    else if (recipe->kind == KIND_ORTHOGONAL)
        work = (double)recipe->units * (recipe->units + STEP_TILE) * sizeof(double);
    else if (!recipe_is_papers(recipe))
        work = 3. * recipe->units * (double)precision_bytes(recipe->precision);
    return spec_memory_bytes(spec) + work;
}

static bool draw(Spec *spec, const Reporter *reporter, Error *error)
{
    size_t layers = recipe_layers(&spec->recipe);
    for (size_t index = 0; index < layers; index++) {
        Spec layer = spec_layer(spec, index);
        layer.recipe.seed ^= (uint64_t)index << 56;
        if (index > 0)
            layer.recipe.input_scale = INNER_INPUT_SCALE;
        if (!kind_rules(spec->recipe.kind)->draw(&layer, reporter, error))
            return false;
        spec->washout = layers > 1 ? classic_washout(&spec->recipe) : layer.washout;
    }
    return true;
}

bool spec_generate(Spec *spec, const Reporter *reporter, Error *error)
{
    if (!inputs_set_scaling(spec, error) || !spec_allocate(spec, error) ||
        !draw(spec, reporter, error))
        return false;
    /* A profile needs its period twice, but a long one must not use up the data. */
    uint32_t profiles = spec->outlook.season_count > 0 ? 2 * spec->outlook.periods[0] : 0;
    spec->washout = (uint32_t)max_size(max_size(spec->washout, spec->recipe.taps),
                                       min_size(profiles, MOST_SEASONAL_WASHOUT));
    if (recipe_pools(&spec->recipe)) /* the start is part of what is labelled */
        spec->washout = 0;
    return spec_validate(spec, error);
}

bool spec_allocate(Spec *spec, Error *error)
{
    Recipe settled = spec->recipe;
    if (!recipe_settle(&settled, spec_channel_count(spec), NULL, error)) {
        error->kind = ERROR_DATA;
        return FAIL_AT(error, "the spec's options cannot work: ");
    }
    if (!recipe_equal(&settled, &spec->recipe))
        return FAIL(error, "the spec lacks an option of its kind; make it again with esn-gen");
    spec_free_arrays(spec);
    kind_shape(&spec->recipe, spec_channel_count(spec), spec->arrays);
    for (Array *array = spec->arrays; array < spec->arrays + SPEC_ARRAYS; array++) {
        if (array->rows == 0)
            continue;
        array->data = allocate_vectors(array->rows * array->stride, array->element_bytes, error);
        if (!array->data)
            return false;
    }
    return true;
}

static bool is_safe(const Spec *layer, int array, size_t row, size_t column)
{
    if (array == ARRAY_SOURCES)
        return ((const uint32_t *)array_row(&layer->arrays[array], row))[column] <
               layer->recipe.units;
    double weight = weight_get(layer, array, row, column);
    if (column >= layer->arrays[array].columns) /* it is narrower than the first layer */
        return weight == 0;
    return array == ARRAY_LEAK ? weight > 0 && weight <= 1 : isfinite(weight);
}

bool spec_validate(const Spec *spec, Error *error)
{
    for (size_t i = 0; i < spec->input_count; i++)
        if (!input_can_be_scaled(&spec->inputs[i]))
            return FAIL(error, "the spec cannot scale input %zu; make it again with esn-gen",
                        i + 1);
    for (size_t index = 0; index < recipe_layers(&spec->recipe); index++) {
        Spec layer = spec_layer(spec, index);
        for (int array = 0; array < SPEC_ARRAYS; array++)
            for (size_t row = 0; row < layer.arrays[array].rows; row++)
                for (size_t column = 0; column < spec->arrays[array].columns; column++)
                    if (!is_safe(&layer, array, row, column))
                        return FAIL(error,
                                    "the spec has a weight, leak or link out of range; make it "
                                    "again with esn-gen");
    }
    return true;
}
