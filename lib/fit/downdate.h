/*
 * Approaches the fit without each fold from the fit to all the rows, by conjugate gradients that
 * the one factor of that fit preconditions. A fold's error starts as its training error and grows
 * with every step, so but for the intercept's small part it is a lower bound on the held-out error.
 */
#ifndef ESN_FIT_DOWNDATE_H
#define ESN_FIT_DOWNDATE_H

#include "fit/ridge.h"

/* Whether that is much quicker than a factor for each fold, with so many slots in the system. */
bool downdate_pays(size_t slots, size_t outputs);

typedef struct Downdate Downdate;

/* The folds must outlive it. */
Downdate *downdate_open(const Sums *sums, const Fold *const *folds, size_t count, Error *error);
void downdate_close(Downdate *downdate);

/* `whole` has just been fitted to all the folds, with penalties above 0. Its factor must stay. */
void downdate_start(Downdate *downdate, const Ridge *whole);

typedef enum {
    DOWNDATE_MOVING,
    DOWNDATE_ARRIVED,
    DOWNDATE_SPENT, /* the steps have cost a good share of what the folds' own factors would */
} DowndateState;

/* Takes a few steps. */
DowndateState downdate_advance(Downdate *downdate);
/* For each output in turn, as many as `whole` had slots. */
const double *downdate_weights(const Downdate *downdate, size_t fold);

#endif
