#include "online/quantile.h"

#include <math.h>

#include "num/elementary.h"

/* The floor is near, so that a long perfect stretch is soon recovered from. */
#define LEAST_MULTIPLE 1e-3
#define MOST_MULTIPLE 1e12

QuantileSteps quantile_steps(double share_above, double step)
{
    return (QuantileSteps){portable_exp(step * (1 - share_above)),
                           portable_exp(-step * share_above)};
}

double quantile_multiple(double stored)
{
    return stored >= LEAST_MULTIPLE && stored <= MOST_MULTIPLE ? stored : 1;
}

void quantile_update(double *stored, QuantileSteps steps, bool above, bool frozen)
{
    double next = quantile_multiple(*stored) * (above ? steps.up : frozen ? 1 : steps.down);
    *stored = next < LEAST_MULTIPLE ? LEAST_MULTIPLE : next > MOST_MULTIPLE ? MOST_MULTIPLE : next;
}

/* Hastings's rational approximation: Abramowitz and Stegun, 26.2.23. */
double normal_size_exceeded_by(double share)
{
    double t = sqrt(-2 * portable_log(share / 2));
    double size = t - (2.515517 + t * (0.802853 + t * 0.010328)) /
                          (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
    return size > 1e-3 ? size : 1e-3;
}
