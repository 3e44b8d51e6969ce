/*
 * Chooses the two penalties by cross-validation. The best model on the taps alone comes first, and
 * the units are let in only for a gain that holds across the folds.
 */
#ifndef ESN_MODEL_SEARCH_H
#define ESN_MODEL_SEARCH_H

#include "model/validation.h"

/* The best penalty on the taps, with the units left out. */
Penalty search_linear(Validation *validation);
/* The best of `linear` and the pairs that use the units. All the rows can be fitted with it. */
Penalty search_pair(Validation *validation, Penalty linear, const Reporter *reporter);

#endif
