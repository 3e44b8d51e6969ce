/* The largest modulus among a layer's eigenvalues, the same to the bit on every CPU. */
#ifndef ESN_NUM_SPECTRAL_RADIUS_H
#define ESN_NUM_SPECTRAL_RADIUS_H

#include "kernel/step.h"

/* Of the link weights alone, whose radius must be of the order of 1. */
bool spectral_radius(const Layer *links, Precision precision, double *radius,
                     const Reporter *reporter, Error *error);

#endif
