/* The element type of weights and states. */
#ifndef ESN_KERNEL_PRECISION_H
#define ESN_KERNEL_PRECISION_H

#include <stddef.h>

/* A kernel's vectors must stay in registers. Elsewhere, forcing it would only add bulk. */
#ifdef VECTOR_SIZE
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static inline
#endif
#define UNROLLED _Pragma("GCC unroll 32")

typedef enum { PRECISION_F32, PRECISION_F64 } Precision;

static inline size_t precision_bytes(Precision precision)
{
    return precision == PRECISION_F64 ? sizeof(double) : sizeof(float);
}

static inline double element_get(Precision precision, const void *values, size_t index)
{
    if (precision == PRECISION_F64)
        return ((const double *)values)[index];
    return (double)((const float *)values)[index];
}

static inline void element_set(Precision precision, void *values, size_t index, double value)
{
    if (precision == PRECISION_F64)
        ((double *)values)[index] = value;
    else
        ((float *)values)[index] = (float)value;
}

/* As multiply() in plain_lanes.inc. */
INLINE double multiply_doubles(double a, double b)
{
    return a * b;
}

/* Anything smaller becomes +0: subnormals are slow, and some CPUs drop them. */
#define STEP_TINY 0x1p-100

/* Stores a value that is to be multiplied by weights, and so must stay far from overflow. */
static inline void element_narrow(Precision precision, void *values, size_t index, double value)
{
    const double largest = 1e30;
    value = value > largest ? largest : value < -largest ? -largest : value;
    element_set(precision, values, index, value > -STEP_TINY && value < STEP_TINY ? 0 : value);
}

#endif
