/* From sums to a readout. */
#ifndef ESN_MODEL_SOLVE_H
#define ESN_MODEL_SOLVE_H

#include "model/readout.h"
#include "model/sums.h"

/* Refuses too few rows and a result that is not finite. `readout` starts from {0}. */
bool solve_readout(Sums *sums, Penalty penalty, Readout *readout, const Reporter *reporter,
                   Error *error);

#endif
