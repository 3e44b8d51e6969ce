/*
 * A series set out for an autoregression, to ask what knowing the phase of a period would add to
 * it. The lags take up trends, shifts and swings that keep no time; only a season is left to gain.
 */
#ifndef ESN_NUM_LAGGED_SERIES_H
#define ESN_NUM_LAGGED_SERIES_H

#include "base/error.h"

enum { LAGS = 8 };

/* Evenly spaced values; NaN is missing. */
typedef struct {
    double *values;
    size_t count;
} Series;

/* A value, and then the LAGS before it. */
typedef struct {
    size_t place; /* in the series */
    double at[LAGS + 1];
} LaggedRow;

typedef struct {
    double at[LAGS + 1][LAGS + 1];
} LagProducts;

/* Start from {0}. */
typedef struct {
    LaggedRow *rows; /* none for a missing value, and none at all if the series is constant */
    size_t count, length;
    LagProducts products;
    double floor; /* the least sum of squared errors */
} LaggedSeries;

/* Overwrites the series' values. */
bool lagged_open(LaggedSeries *lagged, Series series, Error *error);
void lagged_close(LaggedSeries *lagged);

/* A period, whose phases are told apart in so many equal parts. */
typedef struct {
    size_t period, parts;
} Phases;

typedef struct {
    size_t count;
    double at[LAGS + 1];
} RowSums;

/* Of the rows in one part of a period. */
typedef struct {
    RowSums all, first_half;
} PhaseSums;

/* These add up over series. */
typedef struct {
    double rows;
    double gain;     /* the fall in the logarithm of the error's variance, times the rows */
    double variance; /* of `gain` if there is no such season, when its mean is 0 */
} PhaseEvidence;

void lagged_test(const LaggedSeries *lagged, Phases phases, PhaseSums *scratch,
                 PhaseEvidence *evidence);
/* Takes the season out, so that later tests see only what they add. */
void lagged_remove(LaggedSeries *lagged, size_t period, PhaseSums *scratch);

/* Writes `length` errors of the autoregression on the first `order` lags; 0 where missing. */
void lagged_errors(const LaggedSeries *lagged, size_t order, double *errors);

#endif
