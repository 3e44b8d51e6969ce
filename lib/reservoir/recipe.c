#include "reservoir/recipe.h"

#include <math.h>
#include <stddef.h>

#include "base/memory.h"

const char *const kind_names[] = {"shift",  "sparse",     "ring", "dense", "universal",
                                  "window", "orthogonal", "nvar", NULL};
const char *const decoder_names[] = {"transpose", "fitted", "exact", NULL};
const char *const weight_law_names[] = {"uniform", "normal", "laplace", NULL};
const char *const precision_names[] = {"f32", "f64", NULL};
const char *const pooling_names[] = {"none", "sequence", NULL};

#define FIELD(name, type) offsetof(Recipe, name), SETTING_##type

// clang-format off
const Setting recipe_settings[RECIPE_SETTINGS] = {
    {FIELD(seed, SEED), {1, 4, 1}, "seed", "seed",
     "seed", "N", "seed of the random weights (1)", .letter = 's'},
    {FIELD(kind, CHOICE), {4, 1, 3}, "reservoir", "kind",
     "kind", "KIND", "of reservoir (shift)", .choices = kind_names},
    {FIELD(precision, CHOICE), {3, 5, 12}, "precision", "precision",
     "precision", "TYPE", "of weights and states (f32)", .choices = precision_names},
    {FIELD(activation, CHOICE), {6, 6, 4}, "activation", "activation",
     "activation", "NAME", "of the units", .choices = activation_names},
    {FIELD(units, COUNT), {2, 2, 2}, "units", "units",
     "units", "N", "size of the reservoir (300)", .letter = 'n', .least = 1},
    {FIELD(taps, COUNT), {5, 3, 5}, "taps", "taps for each input",
     "taps", "N", "past values of each input that the state keeps exactly", .least = 0},
    {FIELD(links, COUNT), {11, 7, 0}, "links", "links into each unit",
     "links", "N", "into each unit, for shift (6), sparse and orthogonal (10)", .least = 1},
    {FIELD(memory, COUNT), {12, 11, 6}, "memory", "memory",
     "memory", "M", "rows in the window of universal, window and nvar", .letter = 'm', .least = 1},
    {FIELD(decoder, CHOICE), {13, 12, 0}, "decoder", "decoder",
     "decoder", "NAME", "of universal", .choices = decoder_names},
    {FIELD(weights, CHOICE), {14, 13, 0}, "weights", "weights",
     "weights", "LAW", "of universal and window (uniform)", .choices = weight_law_names},
    {FIELD(gain, RANGE), {7, 8, 8}, "gain", "gain",
     "gain", "X", .help = "strength of the recurrence, or LOW:HIGH (0.9)"},
    {FIELD(leak, RANGE), {8, 9, 9}, "leak", "leak",
     "leak", "X", .help = "how fast units follow, or LOW:HIGH (0.05:1)"},
    {FIELD(input_scale, RANGE), {9, 10, 10}, "input_scale", "input scale",
     "input-scale", "X", .help = "size of the input weights, or LOW:HIGH (0.1:0.6)"},
    {FIELD(weight_scale, NUMBER), {15, 14, 7}, "weight_scale", "weight scale",
     "weight-scale", "X", .help = "that law's half-width, deviation or b"},
    {FIELD(bias_scale, NUMBER), {10, 15, 11}, "bias_scale", "bias scale",
     "bias-scale", "X", .help = "size of the biases"},
    {FIELD(layers, COUNT), {16, 16, 13}, "layers", "layers",
     "layers", "N", "share the units among layers that each drive the next (1)", .least = 1},
    {FIELD(degree, COUNT), {17, 17, 14}, "degree", "degree",
     "degree", "N", "the most factors in one of nvar's products (2)", .least = 2},
    {FIELD(stride, COUNT), {18, 18, 15}, "stride", "stride",
     "stride", "N", "nvar's window takes every Nth row (1)", .least = 1},
    {FIELD(pool, CHOICE), {19, 19, 16}, "pool", "pooled over",
     "pool", "WHAT", "add statistics of the units, to label whole sequences",
     .choices = pooling_names},
};
// clang-format on

const Setting *setting_listed(Listing listing, unsigned place)
{
    for (size_t i = 0; i < RECIPE_SETTINGS; i++)
        if (recipe_settings[i].places[listing] == place)
            return &recipe_settings[i];
    return NULL;
}

static bool is_unsigned(const Setting *setting)
{
    return setting->type == SETTING_CHOICE || setting->type == SETTING_COUNT;
}

size_t setting_bytes(const Setting *setting)
{
    return is_unsigned(setting)             ? sizeof(unsigned)
           : setting->type == SETTING_RANGE ? sizeof(Range)
                                            : sizeof(double);
}

bool setting_is_given(const Setting *setting, const Recipe *recipe)
{
    const void *value = setting_in(setting, recipe);
    return is_unsigned(setting) ? *(const unsigned *)value != UNSET
                                : setting->type == SETTING_SEED || !isnan(*(const double *)value);
}

Recipe recipe_blank(void)
{
    Recipe recipe;
    for (const Setting *each = recipe_settings; each < recipe_settings + RECIPE_SETTINGS; each++)
        memcpy((char *)&recipe + each->offset,
               is_unsigned(each) ? (void *)&(unsigned){UNSET} : &(Range){NAN, NAN},
               setting_bytes(each));
    recipe.seed = 1;
    recipe.kind = KIND_SHIFT;
    recipe.precision = PRECISION_F32;
    return recipe;
}

bool recipe_equal(const Recipe *a, const Recipe *b)
{
    for (const Setting *each = recipe_settings; each < recipe_settings + RECIPE_SETTINGS; each++)
        if (memcmp(setting_in(each, a), setting_in(each, b), setting_bytes(each)) != 0)
            return false;
    return true;
}

bool recipe_check_choices(const Recipe *recipe, Error *error)
{
    Recipe blank = recipe_blank();
    for (const Setting *each = recipe_settings; each < recipe_settings + RECIPE_SETTINGS; each++) {
        if (!each->choices || !(setting_is_given(each, recipe) || setting_is_given(each, &blank)))
            continue;
        unsigned choice = *(const unsigned *)setting_in(each, recipe), known = 0;
        while (each->choices[known])
            known++;
        if (choice >= known)
            return FAIL_USAGE(error,
                              "this version does not know the reservoir's %s; use a newer esn",
                              each->label);
    }
    return true;
}

bool recipe_is_papers(const Recipe *recipe)
{
    return recipe->kind == KIND_UNIVERSAL || recipe->kind == KIND_WINDOW;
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
