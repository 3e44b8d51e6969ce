/* What recipes and specs refuse, warn of and fill in. */
#include <math.h>

#include "base/limits.h"
#include "reservoir/kind.h"
#include "specs.h"

static bool refuses(Recipe recipe, const char *words)
{
    Error error;
    return !recipe_settle(&recipe, 2, NULL, &error) && error.kind == ERROR_USAGE &&
           strstr(error.text, words);
}

/* A blank recipe of a kind, changed by some statements about `r`. */
#define CHECK_REFUSED(of_kind, changes, words)                                                     \
    do {                                                                                           \
        Recipe r = recipe_of(of_kind, PRECISION_F32, UNSET);                                       \
        changes;                                                                                   \
        CHECK(refuses(r, words));                                                                  \
    } while (0)

static void check_classic_refusals(void)
{
    CHECK_REFUSED(KIND_SHIFT, r.units = 0, "--units: 0");
    CHECK_REFUSED(KIND_SHIFT, r.memory = 3, "no --memory");
    CHECK_REFUSED(KIND_SHIFT, r.decoder = DECODER_EXACT, "no --decoder");
    CHECK_REFUSED(KIND_SHIFT, r.leak.high = 1.5, "--leak: 1.5");
    CHECK_REFUSED(KIND_SHIFT, r.gain.low = 2, "write 0.9:2");
    CHECK_REFUSED(KIND_SHIFT, r.input_scale.low = 0, "log-spaced");
    CHECK_REFUSED(KIND_SHIFT, r.bias_scale = INFINITY, "--bias-scale");
    CHECK_REFUSED(KIND_SHIFT, r.taps = MAX_FEATURES / 2, "units and taps");
    CHECK_REFUSED(KIND_SPARSE, r.links = 301, "--links: 301");
    CHECK_REFUSED(KIND_RING, r.links = 1, "no --links");
    CHECK_REFUSED(KIND_DENSE, r.units = 1 << 14, "stored weights");
    CHECK_REFUSED(KIND_DENSE, r.activation = ACTIVATION_COUNT, "newer");
}

static void check_papers_refusals(void)
{
    CHECK_REFUSED(KIND_UNIVERSAL, r.leak.low = 1, "no --leak");
    CHECK_REFUSED(KIND_UNIVERSAL, r.memory = 0, "--memory: 0");
    CHECK_REFUSED(KIND_UNIVERSAL, r.weight_scale = 0, "--weight-scale: 0");
    CHECK_REFUSED(KIND_UNIVERSAL, (r.decoder = DECODER_TRANSPOSE, r.activation = ACTIVATION_TANH),
                  "use --decoder fitted");
    CHECK_REFUSED(KIND_UNIVERSAL, (r.decoder = DECODER_EXACT, r.activation = ACTIVATION_ABS),
                  "use --decoder fitted");
    CHECK_REFUSED(KIND_UNIVERSAL, (r.decoder = DECODER_EXACT, r.units = 41), "at least 42 units");
    CHECK_REFUSED(KIND_UNIVERSAL, (r.activation = ACTIVATION_ABS, r.bias_scale = 0), "bias");
    CHECK_REFUSED(KIND_WINDOW, r.activation = ACTIVATION_IDENTITY, "nonlinear");
    CHECK_REFUSED(KIND_WINDOW, r.decoder = DECODER_FITTED, "no --decoder");
}

static void keep_warning(void *context, Level level, const char *text)
{
    (void)level;
    error_set(context, ERROR_DATA, "%s", text);
}

static Error warning_for(Recipe recipe)
{
    Error warning = {0}, error;
    CHECK(recipe_settle(&recipe, 2, &(Reporter){.say = keep_warning, .context = &warning}, &error));
    return warning;
}

static void check_warnings(void)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        CHECK(warning_for(recipe_of(kind, PRECISION_F32, UNSET)).text[0] == '\0');
    CHECK(strstr(warning_for(recipe_of(KIND_UNIVERSAL, PRECISION_F32, 1999)).text, "--units 2000"));
    CHECK(warning_for(recipe_of(KIND_UNIVERSAL, PRECISION_F32, 2000)).text[0] == '\0');
    Recipe recipe = recipe_blank();
    recipe.gain = (Range){1.1, 1.1};
    CHECK(warning_for(recipe).text[0] == '\0');
    recipe.activation = ACTIVATION_IDENTITY;
    CHECK(strstr(warning_for(recipe).text, "diverge"));
}

static bool calibrate(Spec *spec, const double *values, size_t count, Error *error)
{
    spec->inputs[0].seen = (Moments){0};
    for (size_t i = 0; i < count; i++)
        moments_add(&spec->inputs[0].seen, values[i]);
    return spec_generate(spec, NULL, error);
}

static void check_scaling(Kind kind, double offset, double scale)
{
    Spec spec = spec_of(recipe_of(kind, PRECISION_F32, 5), 1);
    const SpecInput *input = spec.inputs;
    Error error;
    CHECK(input->offset == 0 && input->scale == 1);
    CHECK(calibrate(&spec, (double[]){2, 4, 4, 4, 5, 5, 7, 9}, 8, &error));
    CHECK(fabs(input->offset - offset) < 1e-14 && fabs(input->scale - scale) < 1e-14);
    CHECK(!calibrate(&spec, (double[]){3, 3}, 2, &error) && strstr(error.text, "constant at 3"));
    CHECK(!calibrate(&spec, (double[]){0, 1e-320}, 2, &error) && strstr(error.text, "extreme"));
    spec_free(&spec);
}

static void check_stored_specs(void)
{
    Spec spec = spec_of(recipe_of(KIND_SPARSE, PRECISION_F32, 20), 1);
    Error error;
    uint32_t *source = (uint32_t *)array_row(&spec.arrays[ARRAY_SOURCES], 9) + 19;
    *source = 20;
    CHECK(!spec_validate(&spec, &error));
    *source = 19;
    CHECK(spec_validate(&spec, &error));
    weight_set(&spec, ARRAY_RECURRENT, 3, 3, NAN);
    CHECK(!spec_validate(&spec, &error));
    spec.recipe.taps = UNSET;
    CHECK(!spec_allocate(&spec, &error) && error.kind == ERROR_DATA);
    size_t rows, columns;
    CHECK(!spec_matrix_shape(&spec, "D", &rows, &columns, &error));
    CHECK(strstr(error.text, "ask for W1, W2, b, leak or scaling"));
    spec_free(&spec);
}

int main(void)
{
    check_classic_refusals();
    check_papers_refusals();
    check_warnings();
    check_scaling(KIND_SHIFT, 5, 2);
    check_scaling(KIND_WINDOW, 5.5, 3.5);
    check_stored_specs();
    return checks_finish();
}
