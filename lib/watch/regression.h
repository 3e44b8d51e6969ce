/*
 * A column's own small forecaster, by recursive least squares with forgetting. As in
 * online/adapt.h, one weight a row is pinned where it is, which keeps the covariance bounded.
 */
#ifndef ESN_WATCH_REGRESSION_H
#define ESN_WATCH_REGRESSION_H

#include <stdint.h>

/* The last values, newest first, then a constant, and the step that the rhythm expects. */
enum { TAPS = 8, TERM_CONSTANT = TAPS, TERM_RHYTHM, TERMS };

typedef struct {
    uint64_t learned;
    double weights[TERMS], covariance[TERMS][TERMS];
} Regression;

/* It is all zero. */
void regression_start(Regression *regression);
double regression_predict(const Regression *regression, const double *terms);
/* The variance of that prediction, as a share of the noise's: large where it extrapolates. */
double regression_leverage(const Regression *regression, const double *terms);
void regression_learn(Regression *regression, const double *terms, double wanted);

#endif
