/* Gives a spec its weights: drawn from its recipe, or checked as they come from a file. */
#ifndef ESN_RESERVOIR_GENERATE_H
#define ESN_RESERVOIR_GENERATE_H

#include "reservoir/kind.h"

/* About what the weights and one open Reservoir take, from a settled recipe alone. */
double spec_memory_bytes(const Spec *spec);
/* The same for spec_generate. */
double spec_generation_bytes(const Spec *spec);

/*
 * Given a settled recipe and the inputs with their moments: sets each input's scaling (refusing a
 * constant one), draws the weights, and sets the washout.
 */
bool spec_generate(Spec *spec, const Reporter *reporter, Error *error);

/* For readers of files, which trust nothing: check the recipe and make zeroed arrays... */
bool spec_allocate(Spec *spec, Error *error);
/* ...and, once they are filled, check that the weights, indices and scaling are safe to run. */
bool spec_validate(const Spec *spec, Error *error);

#endif
