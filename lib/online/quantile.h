/*
 * Follows a quantile of a stream of errors, as a multiple of a first guess. Each error above it
 * raises its logarithm, and each below lowers it, by amounts that balance at the wanted share. So
 * long as it stays within its bounds, the long-run share is right whatever the errors do.
 */
#ifndef ESN_ONLINE_QUANTILE_H
#define ESN_ONLINE_QUANTILE_H

#include <stdbool.h>

typedef struct {
    double up, down; /* factors */
} QuantileSteps;

QuantileSteps quantile_steps(double share_above, double step);

/* The multiple that a key state stores. Zero, as in a new key state, and anything unsound count
 * as 1. */
double quantile_multiple(double stored);
/* While the true value is `frozen`, small errors promise nothing, and do not lower it. */
void quantile_update(double *stored, QuantileSteps steps, bool above, bool frozen);

/* The size that this share of a standard normal's values exceed, to within 0.0005. */
double normal_size_exceeded_by(double share);

#endif
