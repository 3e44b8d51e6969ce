/* The nvar kind's units: every product of from 2 to `degree` delayed inputs. */
#ifndef ESN_RESERVOIR_PLAIN_NVAR_H
#define ESN_RESERVOIR_PLAIN_NVAR_H

#include "reservoir/plain_taps.h"

typedef struct {
    TapsBlock line; /* of every row back to the oldest that is used */
    size_t memory, stride, degree;
} NvarBlock;

/*
 * Products are in the order of their sorted factors, so those that lack the first few factors come
 * last. Each degree is then each factor times such a tail of the degree below.
 */
INLINE void nvar_multiply(KernelHandle kernel, const void *factors, size_t count, size_t degree,
                          void *units)
{
    Precision precision = kernel_precision(kernel);
    const void *lower = factors;
    for (size_t below = 1, end = count; below < degree; below++) {
        size_t made = 0, tail = end;
        for (size_t first = 0; first < count; first++) {
            double factor = element_get(precision, factors, first);
            for (size_t i = end - tail; i < end; i++)
                element_narrow(precision, units, made++,
                               multiply_doubles(factor, element_get(precision, lower, i)));
            tail = tail * (count - first - 1) / (count - first - 1 + below);
        }
        lower = units;
        end = made;
        units = kernel_at(kernel, units, made);
    }
}

/* `hidden` is the delay line, and then the rows of it that are used. */
INLINE bool nvar_step(KernelHandle kernel, const NvarBlock *block, const void *inputs, void *units,
                      void *hidden)
{
    size_t row = block->line.inputs;
    void *factors = kernel_at(kernel, hidden, block->line.width);
    taps_step(kernel, &block->line, inputs, hidden, NULL);
    for (size_t lag = 0; lag < block->memory; lag++)
        kernel_move(kernel, kernel_at(kernel, factors, lag * row),
                    kernel_at(kernel, hidden, lag * block->stride * row), row);
    nvar_multiply(kernel, factors, block->memory * row, block->degree, units);
    return true;
}

#endif
