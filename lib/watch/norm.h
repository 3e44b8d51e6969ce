/* The level and spread of the last few thousand values, which no single one can throw far. */
#ifndef ESN_WATCH_NORM_H
#define ESN_WATCH_NORM_H

#include <math.h>

enum { MEMORY_ROWS = 4000, MOST_DEVIATIONS = 30 };

/* Start from {0}. */
typedef struct {
    double count, mean, variance;
    double distance;  /* the mean distance from the mean */
    double departure; /* the first from a constant, which is learned only with the second */
} Norm;

void norm_add(Norm *norm, double value);
/* As if each value had been multiplied by `factor`, and then `offset` added. */
void norm_rescale(Norm *norm, double factor, double offset);

/* Never 0, and above the rounding errors of the values. */
static inline double norm_spread(const Norm *norm)
{
    return sqrt(norm->variance) + 1e-9 * fabs(norm->mean) + 1e-30;
}

/* The standard deviation, if the values are Gaussian. Bursts raise it much less. */
static inline double norm_calm_spread(const Norm *norm)
{
    return 1.25 * norm->distance;
}

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double bounded(double value, double limit)
{
    return greater(-limit, lesser(limit, value));
}

/* A step of an average over about so many values. Far too small to matter, it becomes 0. */
static inline void smooth(double *average, double value, double values)
{
    *average += (value - *average) * (1 / values);
    if (fabs(*average) < 1e-150)
        *average = 0;
}

#endif
