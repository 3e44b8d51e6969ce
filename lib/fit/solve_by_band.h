/* A plain readout whose bands of horizons each have their own penalties, from one set of sums. */
#ifndef ESN_FIT_SOLVE_BY_BAND_H
#define ESN_FIT_SOLVE_BY_BAND_H

#include "fit/readout.h"

/* As solve_readout. With no penalties, each band's are searched for; a single one serves all. */
bool solve_by_band(Sums *sums, const BandPenalties *penalties, Readout *readout,
                   const Reporter *reporter, Error *error);

#endif
