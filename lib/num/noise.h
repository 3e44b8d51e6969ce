/* The input that reservoirs are measured on: independent values, uniform on [-1, 1]. */
#ifndef ESN_NUM_NOISE_H
#define ESN_NUM_NOISE_H

#include "num/random.h"

static inline void noise_fill(Random *random, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = random_uniform(random, -1, 1);
}

#endif
