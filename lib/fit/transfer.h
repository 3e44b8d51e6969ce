/*
 * How well a fit carries over to another period. A held-out fold lies between fitted ones, which
 * hides drift, so here each half of the folds is scored by a fit to the other half alone.
 */
#ifndef ESN_FIT_TRANSFER_H
#define ESN_FIT_TRANSFER_H

#include "fit/readout.h"

/* `sums` have been solved, and have two folds or more. `errors` is as FoldErrors.held_out. */
bool transfer_errors(const Sums *sums, Penalty penalty, double *errors, Error *error);

#endif
