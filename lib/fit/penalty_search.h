/*
 * Chooses the two penalties by cross-validation. The best model on the taps alone comes first, and
 * the units are let in only for a gain that holds across the folds.
 */
#ifndef ESN_FIT_PENALTY_SEARCH_H
#define ESN_FIT_PENALTY_SEARCH_H

#include "fit/validation.h"

/*
 * Are these folds' mean squared errors dependably below the rival's? They are if they are lower on
 * the whole, and either no fold is lost or the gain is 2.5 times its standard error. The first fold
 * is not judged: it holds the start from a zero state, which no other fold can teach.
 */
bool gain_holds(const double *errors, const double *rival, size_t count);

/* The best penalty on the taps, with the units left out. */
Penalty search_linear(Validation *validation);
/* Carries what suited one band of horizons to the search for the next. Start from {0}. */
typedef struct {
    int units_rung;
} SearchLead;

/* The best of `linear` and the pairs that use the units. It starts from `lead`, and renews that. */
Penalty search_pair(Validation *validation, Penalty linear, SearchLead *lead,
                    const Reporter *reporter);

/*
 * Penalties so many `decades` below each group's mean sum of squares. If it `moves`, it first walks
 * them to the best nearby, which is quick where a like problem has given the start.
 */
Penalty search_around(Validation *validation, int *decades, bool moves);

#endif
