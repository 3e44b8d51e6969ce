/* The running moments of a column of numbers. */
#ifndef ESN_NUM_MOMENTS_H
#define ESN_NUM_MOMENTS_H

#include <stdint.h>

/* Start from {0}. */
typedef struct {
    uint64_t count;
    double mean;
    double squares; /* sum of squared deviations from the mean */
    double low, high;
} Moments;

void moments_add(Moments *moments, double value);
void moments_merge(Moments *moments, const Moments *more);
double moments_deviation(const Moments *moments); /* divides by n */

#endif
