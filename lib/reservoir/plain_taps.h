/* The taps: the latest rows of scaled inputs, exactly, newest first. */
#ifndef ESN_RESERVOIR_PLAIN_TAPS_H
#define ESN_RESERVOIR_PLAIN_TAPS_H

#include "kernel/step.h"

typedef struct {
    size_t inputs, width;
} TapsBlock;

INLINE bool taps_step(KernelHandle kernel, const TapsBlock *block, const void *inputs, void *taps,
                      void *unused)
{
    (void)unused;
    kernel_move(kernel, kernel_at(kernel, taps, block->inputs), taps, block->width - block->inputs);
    kernel_move(kernel, taps, inputs, block->inputs);
    return true;
}

#endif
