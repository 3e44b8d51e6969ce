/* The limit of the universal kind: the same layer, on a true delay line. */
#include "reservoir/kind_paper.h"

enum { DEFAULT_UNITS = 300 };

static bool settle(Recipe *recipe, size_t inputs, const Reporter *reporter, Error *error)
{
    (void)reporter;
    return settle_absent(recipe, recipe->decoder != UNSET, "--decoder",
                         "it keeps the window itself", error) &&
           paper_settle_window(recipe, inputs, error) &&
           paper_settle_layer(recipe, paper_defaults(DEFAULT_UNITS), error);
}

static bool draw(Spec *spec, const Reporter *reporter, Error *error)
{
    (void)reporter;
    (void)error;
    paper_draw_layer(spec);
    spec->washout = spec->recipe.memory - 1;
    return true;
}

const KindRules kind_window = {
    .wiring = WIRING_NONE, .settle = settle, .shape = paper_shape, .draw = draw};
