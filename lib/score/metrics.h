/* How good predictions are, from sums whose size does not depend on the number of rows. */
#ifndef ESN_SCORE_METRICS_H
#define ESN_SCORE_METRICS_H

#include <math.h>
#include <stdint.h>

#include "base/error.h"
#include "base/limits.h"

/* One row's true value, and what was said about it. NaN is no value; a class is its index. */
typedef struct {
    double actual, predicted, low, high;
    double persisted; /* the last true value that was known when the prediction was made */
    double alarm;     /* 0 or 1 */
} Pair;

#define NO_PAIR ((Pair){NAN, NAN, NAN, NAN, NAN, NAN})

/* `angle`, moved by whole turns to lie beside `actual`. */
double angle_beside(double actual, double angle);
/* The same for all that was said. */
Pair pair_beside_actual(Pair pair);

/* A mean that keeps what rounding drops from its sum. */
typedef struct {
    uint64_t count;
    double sum, dropped;
} Mean;

/* A NaN is no value. */
void mean_add(Mean *mean, double value);

/* Start from {0}. */
typedef struct {
    Mean squared, absolute, persistence_squared, covered, width, symmetric;
    Mean naive, beside_naive; /* its errors, and ours in the same pairs */
    Mean scaled;
    double largest;
    double origin, center, spread; /* of the true values, by Welford's method about the first */
    uint64_t alarms, alarm_rows;
} ErrorSums;

/* NaN where a figure is undefined. */
typedef struct {
    uint64_t rows;
    double rmse, nrmse, mae, max_error, r2, persistence_nrmse, coverage, width;
    double smape, naive_mae, relative_mae, mase;
} ErrorFigures;

void error_sums_add(ErrorSums *sums, const Pair *pair);
/* `naive` is seasonal naive's forecast, or NaN. */
void error_sums_add_naive(ErrorSums *sums, const Pair *pair, double naive);
/* For MASE: the sizes of one series' errors, and of its changes over a season. */
void error_sums_add_scaled(ErrorSums *sums, Mean errors, Mean changes);
ErrorFigures error_figures(const ErrorSums *sums);

/* Start from {0}. */
typedef struct {
    uint64_t rows;
    uint64_t mentions[MAX_CLASSES];            /* as the actual class, plus as the predicted */
    uint64_t counts[MAX_CLASSES][MAX_CLASSES]; /* [actual][predicted] */
} Confusion;

void confusion_add(Confusion *confusion, size_t actual, size_t predicted);
double confusion_accuracy(const Confusion *confusion);
/* Over the classes that occur on either side. */
double confusion_macro_f1(const Confusion *confusion);

#endif
