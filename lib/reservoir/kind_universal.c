/* Li and Yang's reservoir: each step decodes the window from the units, and slides it on. */
#include <math.h>

#include "base/memory.h"
#include "reservoir/decoder.h"
#include "reservoir/kind_paper.h"

/* A default that esn-fit can still search penalties for in seconds. */
enum { MOST_DEFAULT_UNITS = 4000 };

/* Below this, the decoder's errors feed back too strongly or its pairs are ill-conditioned. */
static size_t sound_units(const Recipe *recipe, size_t inputs)
{
    size_t length = recipe->memory * inputs;
    if (recipe->memory == 1)
        return 1; /* nothing is decoded */
    if (recipe->decoder == DECODER_TRANSPOSE)
        return 10 * length * recipe->memory;
    return recipe->decoder == DECODER_FITTED ? 20 * length : 4 * (length + 1);
}

static size_t default_units(const Recipe *recipe, size_t inputs)
{
    size_t sound = sound_units(recipe, inputs);
    if (recipe->decoder == DECODER_EXACT)
        return max_size(300, 2 * sound);
    size_t least = recipe->decoder == DECODER_TRANSPOSE ? 1000 : 400;
    return min_size(max_size(least, 2 * sound), MOST_DEFAULT_UNITS);
}

/*
 * A fitted decoder works from units that are nearly linear over the window's cube. Narrow weights
 * make a smooth activation so; one with a corner needs biases that move the corner off the cube.
 */
static PaperDefaults defaults_of(const Recipe *recipe, size_t inputs)
{
    PaperDefaults defaults = paper_defaults(default_units(recipe, inputs));
    if (recipe->decoder != DECODER_FITTED)
        return defaults;
    double length = (double)(recipe->memory * inputs);
    defaults.half_width = fmin(0.25, 2.5 / length);
    if (recipe->activation == ACTIVATION_RELU || recipe->activation == ACTIVATION_LEAKY_RELU ||
        recipe->activation == ACTIVATION_ABS)
        defaults.bias_ratio = 3 * sqrt(length);
    return defaults;
}

static bool check_decoder(const Recipe *recipe, size_t inputs, Error *error)
{
    const char *decoder = decoder_names[recipe->decoder];
    size_t length = recipe->memory * inputs;
    if (recipe->decoder != DECODER_FITTED && activation_odd_slope(recipe->activation) == 0)
        return FAIL_USAGE(error,
                          "--decoder %s needs f(z) - f(-z) to be proportional to z, and %s is not "
                          "so; use --decoder fitted, or relu, leaky-relu, softplus, gelu or silu",
                          decoder, activation_names[recipe->activation]);
    if (recipe->activation == ACTIVATION_ABS && recipe->bias_scale == 0)
        return FAIL_USAGE(error, "without a bias, abs gives a window and its negative the same "
                                 "state, so no decoder can work; raise --bias-scale");
    if (recipe->decoder == DECODER_FITTED && length > MOST_FITTED_UNITS)
        return FAIL_USAGE(error,
                          "--decoder fitted cannot recover a window of more than %d values, and "
                          "this one has %zu; lower --memory, or use --kind window",
                          MOST_FITTED_UNITS, length);
    size_t fewest = recipe->decoder == DECODER_EXACT ? 2 * (length + 1) : length;
    if (recipe->decoder != DECODER_TRANSPOSE && recipe->units < fewest)
        return FAIL_USAGE(error,
                          "--decoder %s needs at least %zu units for a window of %zu values; use "
                          "--units %zu, or lower --memory",
                          decoder, fewest, length, max_size(fewest, sound_units(recipe, inputs)));
    return true;
}

static void warn_of_size(const Recipe *recipe, size_t inputs, const Reporter *reporter)
{
    size_t sound = sound_units(recipe, inputs);
    if (recipe->units < sound)
        report_warning(reporter,
                       "with %u units, --decoder %s will %s; use --units %zu or more, or "
                       "--kind window",
                       recipe->units, decoder_names[recipe->decoder],
                       recipe->decoder == DECODER_EXACT ? "magnify rounding errors"
                                                        : "probably lose the window or diverge",
                       sound);
}

static bool settle(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error)
{
    if (!paper_settle_window(recipe, inputs, error))
        return false;
    if (recipe->decoder == UNSET)
        recipe->decoder =
            recipe->activation == ACTIVATION_RELU ? DECODER_TRANSPOSE : DECODER_FITTED;
    if (!paper_settle_layer(recipe, defaults_of(recipe, inputs), error) ||
        !check_decoder(recipe, inputs, error))
        return false;
    warn_of_size(recipe, inputs, reporter);
    return true;
}

static void shape(const Recipe *recipe, size_t inputs, Array *arrays)
{
    paper_shape(recipe, inputs, arrays);
    size_t length = recipe->memory * inputs;
    if (recipe->decoder != DECODER_TRANSPOSE)
        array_shape(&arrays[ARRAY_RECURRENT], length, decoder_columns(recipe, length));
    if (recipe->decoder == DECODER_FITTED)
        array_shape(&arrays[ARRAY_INTERCEPT], 1, length);
}

static bool draw(Spec *spec, const Reporter *reporter, Error *error)
{
    paper_draw_layer(spec);
    /* An inexact decoder lets the oldest values seep into newer places, so it needs more passes. */
    unsigned passes = spec->recipe.decoder == DECODER_EXACT ? 1 : 4;
    spec->washout = passes * (spec->recipe.memory - 1);
    return decoder_make(spec, reporter, error);
}

const KindRules kind_universal = {
    .wiring = WIRING_NONE,
    .settle = settle,
    .shape = shape,
    .draw = draw,
};
