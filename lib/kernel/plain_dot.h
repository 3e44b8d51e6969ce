/* The product of a readout's weights and the features, in the order that vectors can follow. */
#ifndef ESN_KERNEL_PLAIN_DOT_H
#define ESN_KERNEL_PLAIN_DOT_H

#include "kernel/precision.h"

/* Whole groups of terms go to the lanes in turn, and the rest are summed apart. */
enum { DOT_GROUP = 8, DOT_LANES = 32 };

INLINE double weigh_every(Precision precision, const double *weights, const void *values,
                          size_t first, size_t end, size_t stride)
{
    double sum = 0;
    for (size_t i = first; i < end; i += stride)
        sum += multiply_doubles(weights[i], element_get(precision, values, i));
    return sum;
}

/* `lanes` is scratch for DOT_LANES sums. */
INLINE double weigh_features(Precision precision, const double *weights, const void *values,
                             size_t count, volatile double *lanes)
{
    size_t whole = count / DOT_GROUP * DOT_GROUP;
    for (size_t lane = 0; lane < DOT_LANES; lane++)
        lanes[lane] = weigh_every(precision, weights, values, lane, whole, DOT_LANES);
    for (size_t half = DOT_LANES / 2; half > 0; half /= 2)
        for (size_t lane = 0; lane < half; lane++)
            lanes[lane] = lanes[lane] + lanes[lane + half];
    return lanes[0] + weigh_every(precision, weights, values, whole, count, 1);
}

#endif
