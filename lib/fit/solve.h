/* From sums to a readout. */
#ifndef ESN_FIT_SOLVE_H
#define ESN_FIT_SOLVE_H

#include "fit/penalty_search.h"

/* Refuses too few rows and a result that is not finite. `readout` starts from {0}. */
bool solve_readout(Sums *sums, Penalty penalty, Readout *readout, const Reporter *reporter,
                   Error *error);
/* The same, but a search starts where the one before it ended. */
bool solve_following(Sums *sums, Penalty penalty, SearchLead *lead, Readout *readout,
                     const Reporter *reporter, Error *error);

/*
 * The weights that gave `folds.held_out[fold]` in a readout with this penalty; its errors are left
 * unknown. Unless classifying, the folds are runs of the fitted rows, in order.
 */
bool solve_without_fold(Sums *sums, Penalty penalty, size_t fold, Readout *readout, Error *error);

/* With the penalties of search_around, unless `penalty` gives them. No error is held out. */
bool solve_around(Sums *sums, Penalty penalty, int *decades, bool moves, Readout *readout,
                  Error *error);

#endif
