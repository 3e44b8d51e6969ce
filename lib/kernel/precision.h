/* The element type of weights and states. */
#ifndef ESN_KERNEL_PRECISION_H
#define ESN_KERNEL_PRECISION_H

#include <stddef.h>

typedef enum { PRECISION_F32, PRECISION_F64 } Precision;

static inline size_t precision_bytes(Precision precision)
{
    return precision == PRECISION_F64 ? sizeof(double) : sizeof(float);
}

static inline double element_get(Precision precision, const void *values, size_t index)
{
    if (precision == PRECISION_F64)
        return ((const double *)values)[index];
    return ((const float *)values)[index];
}

static inline void element_set(Precision precision, void *values, size_t index, double value)
{
    if (precision == PRECISION_F64)
        ((double *)values)[index] = value;
    else
        ((float *)values)[index] = (float)value;
}

#endif
