/* Each unit listens to the same number of units, chosen at random. */
#include "reservoir/kind_classic.h"

static bool draw(Spec *spec, const Reporter *reporter, Error *error)
{
    const Array *sources = &spec->arrays[ARRAY_SOURCES];
    Random random;
    random_start(&random, spec->recipe.seed, "sources");
    for (size_t unit = 0; unit < sources->columns; unit++)
        classic_draw_sources(&random, (uint32_t *)sources->data + unit, sources->stride,
                             sources->rows, sources->columns);
    return classic_draw_to_radius(spec, reporter, error);
}

const KindRules kind_sparse = {
    .wiring = WIRING_LISTED,
    .default_links = 10,
    .settle = classic_settle,
    .shape = classic_shape,
    .draw = draw,
};
