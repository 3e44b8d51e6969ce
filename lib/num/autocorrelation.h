/* A series' likeness to itself at every lag, by Fourier transform. */
#ifndef ESN_NUM_AUTOCORRELATION_H
#define ESN_NUM_AUTOCORRELATION_H

#include "base/error.h"

typedef struct {
    double real, imaginary;
} Complex;

/* Start from {0}. */
typedef struct {
    size_t size;
    Complex *turns, *work;
} Correlator;

bool correlator_open(Correlator *correlator, size_t longest, Error *error);
void correlator_close(Correlator *correlator);

/* Replaces `values[lag]` by the sum of all products of two values that lie `lag` apart. */
void autocorrelate(Correlator *correlator, double *values, size_t count);

#endif
