#include "fit/fold_gain.h"

#include <math.h>

#include "num/elementary.h"

LogErrors log_errors(const double *mean_squares, size_t count, double floor)
{
    LogErrors errors = {.count = count};
    for (size_t i = 0; i < count; i++)
        errors.at[i] =
            isinf(mean_squares[i] + floor) ? INFINITY : portable_log(mean_squares[i] + floor) / 2;
    return errors;
}

double log_errors_mean(const LogErrors *errors)
{
    double sum = 0;
    for (size_t i = 0; i < errors->count; i++)
        sum += errors->at[i];
    return sum / (double)errors->count;
}

FoldGain fold_gain(const LogErrors *errors, const LogErrors *rival, size_t first)
{
    double sum = 0, squares = 0, worst = INFINITY;
    for (size_t i = first; i < errors->count; i++) {
        double gain = rival->at[i] - errors->at[i];
        sum += gain;
        squares += gain * gain;
        worst = fmin(worst, gain);
    }
    double judged = (double)(errors->count - first), mean = sum / judged;
    return (FoldGain){mean, sqrt(fmax(squares / judged - mean * mean, 0) / (judged - 1)), worst};
}
