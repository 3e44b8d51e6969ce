/* The simple cycle: each unit listens to the one before it, with the gain as its weight. */
#include "reservoir/kind_classic.h"

static bool draw(Spec *spec, const Reporter *reporter, Error *error)
{
    (void)reporter;
    *(uint32_t *)spec->arrays[ARRAY_SOURCES].data = spec->recipe.units - 1;
    for (size_t unit = 0; unit < spec->recipe.units; unit++)
        weight_set(spec, ARRAY_RECURRENT, 0, unit, 1);
    return classic_finish(spec, 1, error);
}

const KindRules kind_ring = {
    .wiring = WIRING_DIAGONALS,
    .settle = classic_settle,
    .shape = classic_shape,
    .draw = draw,
};
