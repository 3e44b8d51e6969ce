/* The step of the units, for each family of kinds. */
#ifndef ESN_RESERVOIR_PLAIN_UNITS_H
#define ESN_RESERVOIR_PLAIN_UNITS_H

#include "kernel/step.h"

typedef struct {
    Layer layer;
    size_t inputs; /* in a row; the paper's kinds give their layer a window of rows */
    /* The universal kind decodes that window as factor * decoder * units + intercepts. */
    double factor;
    size_t decoder_columns, decoder_row_bytes;
    const void *decoder, *intercepts;
} UnitsBlock;

INLINE bool classic_step(KernelHandle kernel, const UnitsBlock *block, const void *inputs,
                         void *units, void *unused)
{
    (void)unused;
    return kernel_advance(kernel, &block->layer, inputs, units);
}

INLINE void window_slide(KernelHandle kernel, const UnitsBlock *block, const void *inputs,
                         void *window)
{
    size_t older = block->layer.inputs - block->inputs;
    kernel_move(kernel, window, kernel_at(kernel, window, block->inputs), older);
    kernel_move(kernel, kernel_at(kernel, window, older), inputs, block->inputs);
}

INLINE bool window_step(KernelHandle kernel, const UnitsBlock *block, const void *inputs,
                        void *units, void *window)
{
    window_slide(kernel, block, inputs, window);
    return kernel_expand(kernel, &block->layer, window, units);
}

INLINE double universal_decode(KernelHandle kernel, const UnitsBlock *block, const void *units,
                               size_t place)
{
    const void *weights = (const char *)block->decoder + place * block->decoder_row_bytes;
    double sum = kernel_dot(kernel, weights, units, block->decoder_columns);
    return multiply_doubles(block->factor, sum) +
           (block->intercepts ? element_get(kernel_precision(kernel), block->intercepts, place)
                              : 0);
}

/* `window` is only scratch here. */
INLINE bool universal_step(KernelHandle kernel, const UnitsBlock *block, const void *inputs,
                           void *units, void *window)
{
    size_t older = block->layer.inputs - block->inputs;
    for (size_t place = 0; place < older; place++)
        element_narrow(kernel_precision(kernel), window, place,
                       universal_decode(kernel, block, units, place + block->inputs));
    kernel_move(kernel, kernel_at(kernel, window, older), inputs, block->inputs);
    return kernel_expand(kernel, &block->layer, window, units);
}

#endif
