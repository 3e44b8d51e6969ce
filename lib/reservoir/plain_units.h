/* The step of the units, for each family of kinds. */
#ifndef ESN_RESERVOIR_PLAIN_UNITS_H
#define ESN_RESERVOIR_PLAIN_UNITS_H

#include "kernel/step.h"

typedef struct {
    Layer layer;
    size_t inputs; /* in a row; the paper's kinds give their layer a window of rows */
    /* factor * decoder * units + intercepts is that window for universal, and O s for orthogonal.
     */
    double factor;
    size_t decoder_columns, decoder_row_bytes;
    const void *decoder, *intercepts;
    size_t layers_after; /* whose blocks follow this one */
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

/* The kernel keeps 1 - leak of each unit, which is then exchanged for as much of O s. */
INLINE bool orthogonal_step(KernelHandle kernel, const UnitsBlock *block, const void *inputs,
                            void *units, void *changes)
{
    Precision precision = kernel_precision(kernel);
    for (size_t i = 0; i < block->layer.units; i++)
        element_narrow(precision, changes, i,
                       multiply_doubles(1 - element_get(precision, block->layer.leak, i),
                                        universal_decode(kernel, block, units, i) -
                                            element_get(precision, units, i)));
    bool calm = kernel_advance(kernel, &block->layer, inputs, units);
    for (size_t i = 0; i < block->layer.units; i++)
        element_narrow(precision, units, i,
                       element_get(precision, units, i) + element_get(precision, changes, i));
    return calm;
}

/* Any number of layers of any classic kind. */
INLINE bool layers_step(KernelHandle kernel, const UnitsBlock *block, const void *inputs,
                        void *units, void *scratch)
{
    bool calm = true;
    for (const UnitsBlock *last = block + block->layers_after; block <= last; block++) {
        calm &= block->decoder ? orthogonal_step(kernel, block, inputs, units, scratch)
                               : kernel_advance(kernel, &block->layer, inputs, units);
        inputs = units;
        units = kernel_at(kernel, units, block->layer.units);
    }
    return calm;
}

#endif
