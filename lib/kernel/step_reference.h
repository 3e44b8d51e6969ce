/* The plain loops that define step.h's kernels. Included once per precision. */
#ifndef ESN_KERNEL_STEP_REFERENCE_H
#define ESN_KERNEL_STEP_REFERENCE_H

#include "kernel/step_activations.h"

static Real activated(const Layer *layer, Real z)
{
    return activate(layer->activation, z);
}

static Real driven(const Layer *layer, const Real *inputs, size_t unit)
{
    const Real *weights = layer->input_weights;
    Real sum = ((const Real *)layer->bias)[unit];
    for (size_t input = 0; input < layer->inputs; input++)
        sum += weights[input * layer->stride + unit] * inputs[input];
    return sum;
}

static void move(void *to, const void *from, size_t count)
{
    memmove(to, from, count * sizeof(Real));
}

static bool advance(const Layer *layer, const void *inputs, void *units)
{
    const Real *weights = layer->link_weights;
    const Real *leak = layer->leak;
    const Real *previous = layer->previous;
    move(layer->previous, units, layer->units);
    Word diverged = 0;
    for (size_t unit = 0; unit < layer->units; unit++) {
        Real sum = driven(layer, inputs, unit);
        for (size_t link = 0; link < layer->links; link++)
            sum += weights[link * layer->stride + unit] * previous[layer_source(layer, link, unit)];
        Real value = blend(leak[unit], previous[unit], activated(layer, sum));
        ((Real *)units)[unit] = tidy(value, &diverged);
    }
    return !(diverged & SIGN_BIT);
}

static bool expand(const Layer *layer, const void *inputs, size_t rows, void *const *units)
{
    Word diverged = 0;
    for (size_t row = 0; row < rows; row++) {
        for (size_t unit = 0; unit < layer->units; unit++) {
            Real sum = driven(layer, (const Real *)inputs + row * layer->inputs, unit);
            ((Real *)units[row])[unit] = tidy(activated(layer, sum), &diverged);
        }
    }
    return !(diverged & SIGN_BIT);
}

static double dot(const void *weights, const void *values, size_t count)
{
    double total = 0;
    for (size_t start = 0; start < count; start += STEP_DOT_BLOCK) {
        Real sums[STEP_DOT_LANES] = {0};
        for (size_t i = start; i < min_size(count, start + STEP_DOT_BLOCK); i++)
            sums[i % STEP_DOT_LANES] += ((const Real *)weights)[i] * ((const Real *)values)[i];
        for (size_t half = STEP_DOT_LANES / 2; half > 0; half /= 2)
            for (size_t lane = 0; lane < half; lane++)
                sums[lane] += sums[lane + half];
        total += sums[0];
    }
    return total;
}

const StepKernel STEP_KERNEL = {advance, expand, dot, move};

#endif
