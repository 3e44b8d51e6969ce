#include "reservoir/spec.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "reservoir/decoder.h"
#include "reservoir/reservoir.h"

const char *const missing_rule_names[] = {"hold", "skip", "fail", NULL};

void moments_add(Moments *moments, double value)
{
    if (moments->count == 0 || value < moments->low)
        moments->low = value;
    if (moments->count == 0 || value > moments->high)
        moments->high = value;
    double step = value - moments->mean;
    moments->count++;
    moments->mean += step / (double)moments->count;
    moments->squares += step * (value - moments->mean);
}

double moments_deviation(const Moments *moments)
{
    return moments->count ? sqrt(moments->squares / (double)moments->count) : 0;
}

double spec_memory_bytes(const Spec *spec)
{
    Array arrays[SPEC_ARRAYS];
    kind_shape(&spec->recipe, spec->input_count, arrays);
    double bytes = (double)reservoir_scratch_bytes(spec);
    for (int i = 0; i < SPEC_ARRAYS; i++)
        bytes += (double)(arrays[i].rows * arrays[i].stride * arrays[i].element_bytes);
    return bytes;
}

double spec_generation_bytes(const Spec *spec)
{
    const Recipe *recipe = &spec->recipe;
    double work = 0;
    if (recipe->kind == KIND_UNIVERSAL)
        work = decoder_bytes(recipe, reservoir_window_length(spec));
    else if (!recipe_is_papers(recipe))
        work = 3. * recipe->units * (double)precision_bytes(recipe->precision);
    return spec_memory_bytes(spec) + work;
}

static bool has_usable_scaling(const SpecInput *input)
{
    return isfinite(input->offset) && input->scale >= DBL_MIN && input->scale <= DBL_MAX;
}

static bool set_scaling(SpecInput *input, bool onto_interval, Error *error)
{
    const Moments *seen = &input->seen;
    const char *name = input->column.name ? input->column.name : "";
    input->offset = 0;
    input->scale = 1;
    if (seen->count == 0)
        return true;
    if (seen->low == seen->high)
        return FAIL(error,
                    "column %s: constant at %g, so it cannot be scaled; leave it out of --inputs, "
                    "or calibrate on data where it varies",
                    QUOTED(name), seen->low);
    input->offset = onto_interval ? seen->low / 2 + seen->high / 2 : seen->mean;
    /* The larger half, so that rounding never puts an extreme outside [-1, 1]. */
    input->scale = onto_interval ? fmax(seen->high - input->offset, input->offset - seen->low)
                                 : moments_deviation(seen);
    if (!has_usable_scaling(input))
        return FAIL(error,
                    "column %s: values from %g to %g are too extreme to scale; change their units, "
                    "or name a marker for missing values with --na",
                    QUOTED(name), seen->low, seen->high);
    return true;
}

bool spec_generate(Spec *spec, const Reporter *reporter, Error *error)
{
    for (size_t i = 0; i < spec->input_count; i++)
        if (!set_scaling(&spec->inputs[i], recipe_is_papers(&spec->recipe), error))
            return false;
    if (!spec_allocate(spec, error) || !kind_rules(spec->recipe.kind)->draw(spec, reporter, error))
        return false;
    if (spec->washout < spec->recipe.taps)
        spec->washout = spec->recipe.taps;
    return spec_validate(spec, error);
}

/* Settling only ever fills options in, so it has changed a recipe if this count has changed. */
static int unset_options(const Recipe *recipe)
{
    const unsigned counts[] = {recipe->activation, recipe->units,   recipe->taps,   recipe->links,
                               recipe->memory,     recipe->decoder, recipe->weights};
    const double numbers[] = {recipe->gain.low,        recipe->gain.high,
                              recipe->leak.low,        recipe->leak.high,
                              recipe->input_scale.low, recipe->input_scale.high,
                              recipe->weight_scale,    recipe->bias_scale};
    int unset = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        unset += counts[i] == UNSET;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        unset += isnan(numbers[i]) != 0;
    return unset;
}

static void free_arrays(Spec *spec)
{
    for (int i = 0; i < SPEC_ARRAYS; i++)
        free(spec->arrays[i].data);
}

bool spec_allocate(Spec *spec, Error *error)
{
    Recipe settled = spec->recipe;
    if (!recipe_settle(&settled, spec->input_count, NULL, error)) {
        error->kind = ERROR_DATA;
        return FAIL_AT(error, "the spec's options cannot work: ");
    }
    if (unset_options(&settled) != unset_options(&spec->recipe))
        return FAIL(error, "the spec lacks an option of its kind; make it again with esn-gen");
    free_arrays(spec);
    kind_shape(&spec->recipe, spec->input_count, spec->arrays);
    for (Array *array = spec->arrays; array < spec->arrays + SPEC_ARRAYS; array++) {
        if (array->rows == 0)
            continue;
        array->data = allocate_vectors(array->rows * array->stride, array->element_bytes, error);
        if (!array->data)
            return false;
    }
    return true;
}

static bool is_safe(const Spec *spec, int array, size_t row, size_t column)
{
    if (array == ARRAY_SOURCES)
        return ((const uint32_t *)array_row(&spec->arrays[array], row))[column] <
               spec->recipe.units;
    double weight = weight_get(spec, array, row, column);
    return array == ARRAY_LEAK ? weight > 0 && weight <= 1 : isfinite(weight);
}

bool spec_validate(const Spec *spec, Error *error)
{
    for (size_t i = 0; i < spec->input_count; i++)
        if (!has_usable_scaling(&spec->inputs[i]))
            return FAIL(error, "the spec cannot scale input %zu; make it again with esn-gen",
                        i + 1);
    for (int array = 0; array < SPEC_ARRAYS; array++)
        for (size_t row = 0; row < spec->arrays[array].rows; row++)
            for (size_t column = 0; column < spec->arrays[array].columns; column++)
                if (!is_safe(spec, array, row, column))
                    return FAIL(error, "the spec has a weight, leak or link out of range; make it "
                                       "again with esn-gen");
    return true;
}

bool spec_copy_inputs(Spec *copy, const Spec *spec, Error *error)
{
    copy->missing = spec->missing;
    copy->max_gap = spec->max_gap;
    copy->inputs = allocate(spec->input_count, sizeof *copy->inputs, error);
    if (!copy->inputs)
        return false;
    copy->input_count = spec->input_count;
    for (size_t i = 0; i < spec->input_count; i++) {
        copy->inputs[i] = spec->inputs[i];
        if (!column_copy(&copy->inputs[i].column, &spec->inputs[i].column, error))
            return false;
    }
    return text_list_add_all(&copy->markers, &spec->markers, error) &&
           column_copy(&copy->time, &spec->time, error);
}

void spec_free(Spec *spec)
{
    for (size_t i = 0; spec->inputs && i < spec->input_count; i++)
        column_free(&spec->inputs[i].column);
    free(spec->inputs);
    text_list_free(&spec->markers);
    column_free(&spec->time);
    free_arrays(spec);
    *spec = (Spec){0};
}
