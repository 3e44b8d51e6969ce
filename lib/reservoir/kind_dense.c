/* Every unit listens to every unit. */
#include "reservoir/kind_classic.h"

static void shape(const Recipe *recipe, size_t inputs, Array *arrays)
{
    (void)inputs;
    array_shape(&arrays[ARRAY_RECURRENT], recipe->units, recipe->units);
}

const KindRules kind_dense = {
    .wiring = WIRING_ALL,
    .settle = classic_settle,
    .shape = shape,
    .draw = classic_draw_to_radius,
};
