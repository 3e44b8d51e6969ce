/* Diagonals at random cyclic offsets: as good as a random sparse matrix, with no gathers. */
#include "reservoir/kind_classic.h"

static bool draw(Spec *spec, const Reporter *reporter, Error *error)
{
    (void)reporter;
    const Recipe *recipe = &spec->recipe;
    uint32_t *offsets = spec->arrays[ARRAY_SOURCES].data;
    /* The leak already feeds a unit to itself, so the main diagonal is the last choice. */
    uint32_t first = recipe->links < recipe->units;
    Random random;
    random_start(&random, recipe->seed, "sources");
    classic_draw_sources(&random, offsets, 1, recipe->links, recipe->units - first);
    for (size_t link = 0; link < recipe->links; link++)
        offsets[link] += first;
    classic_draw_links(spec);
    return classic_finish(spec, 1, error);
}

const KindRules kind_shift = {
    .wiring = WIRING_DIAGONALS,
    .default_links = 6,
    .settle = classic_settle,
    .shape = classic_shape,
    .draw = draw,
};
