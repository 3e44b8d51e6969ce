/* What universal and window share: a random layer over a window of inputs. */
#ifndef ESN_RESERVOIR_KIND_PAPER_H
#define ESN_RESERVOIR_KIND_PAPER_H

#include "reservoir/kind.h"

typedef struct {
    size_t units;
    double half_width; /* of uniform weights; the other laws get the same variance */
    double bias_ratio; /* the biases' scale over the weights' */
} PaperDefaults;

/* The law of Theorem IV.4. */
static inline PaperDefaults paper_defaults(size_t units)
{
    return (PaperDefaults){.units = units, .half_width = 0.5, .bias_ratio = 1};
}

/* Refuses the classic kinds' options, and settles the activation, memory, taps and law. */
bool paper_settle_window(Recipe *recipe, size_t inputs, Error *error);
/* Then the units and scales. */
bool paper_settle_layer(Recipe *recipe, PaperDefaults defaults, Error *error);

/* Sets the rows and columns of W and b. */
void paper_shape(const Recipe *recipe, size_t inputs, Array *arrays);
/* W and b, unit by unit, so that a larger reservoir of the same seed begins with a smaller one. */
void paper_draw_layer(Spec *spec);

#endif
