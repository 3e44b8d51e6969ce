/* What universal and window share: a random layer over a window of inputs. */
#ifndef ESN_MODEL_KIND_PAPER_H
#define ESN_MODEL_KIND_PAPER_H

#include "model/kind.h"

/* Refuses the classic kinds' options, and settles the activation, memory, taps and law. */
bool paper_settle_window(Recipe *recipe, size_t inputs, Error *error);
/* Then the units and scales. Every law's default has the variance of uniform on +-`half_width`. */
bool paper_settle_layer(Recipe *recipe, size_t units, double half_width, Error *error);

/* W and b, unit by unit, so that a larger reservoir of the same seed begins with a smaller one. */
void paper_draw_layer(Spec *spec);

#endif
