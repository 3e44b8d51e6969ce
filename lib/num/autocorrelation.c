#include "num/autocorrelation.h"

#include <math.h>

#include "base/memory.h"
#include "num/elementary.h"

/* Twice the length, so that no lag wraps round. */
static size_t padded_size(size_t count)
{
    size_t size = 2;
    while (size < 2 * count)
        size *= 2;
    return size;
}

bool correlator_open(Correlator *correlator, size_t longest, Error *error)
{
    size_t size = correlator->size = padded_size(longest);
    if (!(correlator->turns = allocate(size / 2, sizeof(Complex), error)) ||
        !(correlator->work = allocate(size, sizeof(Complex), error)))
        return false;
    for (size_t i = 0; i < size / 2; i++) {
        double angle = 2 * M_PI * (double)i / (double)size;
        correlator->turns[i] = (Complex){portable_sin(angle + M_PI_2), portable_sin(angle)};
    }
    return true;
}

void correlator_close(Correlator *correlator)
{
    free(correlator->turns);
    free(correlator->work);
    *correlator = (Correlator){0};
}

static Complex times(Complex a, Complex b)
{
    return (Complex){a.real * b.real - a.imaginary * b.imaginary,
                     a.real * b.imaginary + a.imaginary * b.real};
}

static void butterfly(Complex *a, Complex *b)
{
    Complex sum = {a->real + b->real, a->imaginary + b->imaginary};
    *b = (Complex){a->real - b->real, a->imaginary - b->imaginary};
    *a = sum;
}

/* The frequencies come out in bit-reversed order, which is how the second transform takes them. */
static void transform_to_reversed(Correlator *correlator, size_t size)
{
    for (size_t half = size / 2; half > 0; half /= 2) {
        size_t stride = correlator->size / (2 * half);
        for (Complex *low = correlator->work; low < correlator->work + size; low += 2 * half)
            for (size_t i = 0; i < half; i++) {
                butterfly(&low[i], &low[half + i]);
                low[half + i] = times(low[half + i], correlator->turns[i * stride]);
            }
    }
}

static void transform_from_reversed(Correlator *correlator, size_t size)
{
    for (size_t half = 1; half < size; half *= 2) {
        size_t stride = correlator->size / (2 * half);
        for (Complex *low = correlator->work; low < correlator->work + size; low += 2 * half)
            for (size_t i = 0; i < half; i++) {
                low[half + i] = times(low[half + i], correlator->turns[i * stride]);
                butterfly(&low[i], &low[half + i]);
            }
    }
}

/* A power spectrum is real and even, so its transform is also its inverse transform. */
void autocorrelate(Correlator *correlator, double *values, size_t count)
{
    size_t size = padded_size(count);
    Complex *work = correlator->work;
    for (size_t i = 0; i < size; i++)
        work[i] = (Complex){i < count ? values[i] : 0, 0};
    transform_to_reversed(correlator, size);
    for (size_t i = 0; i < size; i++)
        work[i] = times(work[i], (Complex){work[i].real, -work[i].imaginary});
    transform_from_reversed(correlator, size);
    for (size_t i = 0; i < count; i++)
        values[i] = work[i].real / (double)size;
}
