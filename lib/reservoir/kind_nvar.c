#include "reservoir/kind_nvar.h"

#include "base/limits.h"
#include "reservoir/block.h"
#include "reservoir/plain_nvar.h"

enum { DEFAULT_MEMORY = 2, DEFAULT_DEGREE = 2, LONGEST_STRIDE = 1000 };

/* The products of `degree` factors, of which there are so many to choose from. */
static double product_count(size_t factors, unsigned degree)
{
    double count = 1;
    for (unsigned i = 0; i < degree; i++)
        count = count * (double)(factors + i) / (i + 1);
    return count;
}

void nvar_add_powers(const Spec *spec, size_t unit, double *powers)
{
    size_t factors = spec->recipe.memory * spec_channel_count(spec);
    unsigned degree = 2;
    while ((double)unit >= product_count(factors, degree))
        unit -= (size_t)product_count(factors, degree++);
    for (size_t first = 0; degree > 0; degree--) {
        while ((double)unit >= product_count(factors - first, degree - 1))
            unit -= (size_t)product_count(factors - first++, degree - 1);
        powers[first]++;
    }
}

static bool refuse_weights(const Recipe *recipe, Error *error)
{
    Recipe blank = recipe_blank();
    blank.units = blank.taps = blank.memory = blank.degree = blank.stride = 0; /* these it has */
    blank.pool = POOL_SEQUENCE;
    blank.activation = ACTIVATION_IDENTITY;
    for (const Setting *each = recipe_settings; each < recipe_settings + RECIPE_SETTINGS; each++)
        if (setting_is_given(each, recipe) && !setting_is_given(each, &blank))
            return FAIL_USAGE(error,
                              "--kind nvar has no --%s, because it has no weights; leave it out",
                              each->option);
    return true;
}

static bool settle(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error)
{
    (void)reporter;
    if (recipe->activation == UNSET)
        recipe->activation = ACTIVATION_IDENTITY;
    if (!refuse_weights(recipe, error) ||
        !settle_absent(recipe, recipe->activation != ACTIVATION_IDENTITY, "--activation",
                       "its units are plain products", error) ||
        !settle_count(&recipe->memory, "--memory", DEFAULT_MEMORY, 1, MAX_FITTED_FEATURES, error) ||
        !settle_count(&recipe->degree, "--degree", DEFAULT_DEGREE, 2, MAX_DEGREE, error) ||
        !settle_count(&recipe->stride, "--stride", 1, 1, LONGEST_STRIDE, error))
        return false;
    double count = 0;
    for (unsigned degree = 2; degree <= recipe->degree; degree++)
        count += product_count(recipe->memory * inputs, degree);
    if (count > MAX_FITTED_FEATURES)
        return FAIL_USAGE(error,
                          "%.0f products are more than the %d that can be fitted; lower --memory "
                          "or --degree, or use fewer inputs",
                          count, MAX_FITTED_FEATURES);
    if (recipe->units != UNSET && recipe->units != count)
        return FAIL_USAGE(error, "--units: this --memory and --degree make %.0f; leave it out",
                          count);
    recipe->units = (unsigned)count;
    return settle_count(&recipe->taps, "--taps", recipe_span(recipe), 0, MAX_FEATURES, error);
}

static bool draw(Spec *spec, const Reporter *reporter, Error *error)
{
    (void)reporter;
    (void)error;
    spec->washout = recipe_span(&spec->recipe) - 1;
    return true;
}

static NvarBlock constants_of(const Recipe *recipe, size_t inputs)
{
    return (NvarBlock){
        {inputs, recipe_span(recipe) * inputs}, recipe->memory, recipe->stride, recipe->degree};
}

static BlockSize size(const Spec *spec)
{
    const Recipe *recipe = &spec->recipe;
    return (BlockSize){recipe->units,
                       .hidden = (recipe_span(recipe) + recipe->memory) * spec_channel_count(spec)};
}

static bool step(const BlockStep *step)
{
    NvarBlock block = constants_of(step->recipe, step->input_count);
    return nvar_step(step->kernel, &block, step->inputs, step->features, step->hidden);
}

static BlockForm form(const Spec *spec, Buffer *constants)
{
    NvarBlock block = constants_of(&spec->recipe, spec_channel_count(spec));
    buffer_printf(constants, "{{%zu, %zu}, %zu, %zu, %zu}", block.line.inputs, block.line.width,
                  block.memory, block.stride, block.degree);
    return (BlockForm){"nvar_step", .hidden = size(spec).hidden};
}

static const BlockType block_products = {"UNIT",      "WNDW", "esn_s", "NvarBlock",
                                         GROUP_UNITS, size,   step,    .form = form};

const KindRules kind_nvar = {.block = &block_products, .settle = settle, .draw = draw};
