/* Nonlinear vector autoregression. It has no weights, and the taps are its linear terms. */
#ifndef ESN_RESERVOIR_KIND_NVAR_H
#define ESN_RESERVOIR_KIND_NVAR_H

#include "reservoir/kind.h"

/* Adds to `powers` how often each delayed input, newest row first, is a factor of this unit. */
void nvar_add_powers(const Spec *spec, size_t unit, double *powers);

#endif
