/* Every unit listens to every unit. */
#include "reservoir/kind_classic.h"

const KindRules kind_dense = {
    .wiring = WIRING_ALL,
    .settle = classic_settle,
    .shape = classic_shape,
    .draw = classic_draw_to_radius,
};
