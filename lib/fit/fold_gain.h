/* Compares two models fold by fold. Logarithms give each fold one vote, storm or calm. */
#ifndef ESN_FIT_FOLD_GAIN_H
#define ESN_FIT_FOLD_GAIN_H

#include "fit/sums.h"

/* The logarithm of each fold's root mean square error. */
typedef struct {
    size_t count;
    double at[MAX_FOLDS];
} LogErrors;

/* `floor` is added to each mean square, so that an idle stretch has no great say. */
LogErrors log_errors(const double *mean_squares, size_t count, double floor);
double log_errors_mean(const LogErrors *errors);

typedef struct {
    double mean, standard_error, worst;
} FoldGain;

/* How far `errors` lie below the rival's, in the folds from `first` on. */
FoldGain fold_gain(const LogErrors *errors, const LogErrors *rival, size_t first);

#endif
