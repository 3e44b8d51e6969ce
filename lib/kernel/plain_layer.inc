/* The loops that define step.h's kernels, one unit at a time. */
#include "kernel/plain_activations.inc"
#include "kernel/step.h"

INLINE Real driven(const Layer *layer, const Real *inputs, size_t unit)
{
    const Real *weights = (const Real *)layer->input_weights + unit;
    Real sum = ((const Real *)layer->bias)[unit];
    for (size_t input = 0; input < layer->inputs; input++)
        sum += multiply(weights[input * layer->stride], inputs[input]);
    return sum;
}

/* `previous` is a copy of the units. */
INLINE bool layer_advance(const Layer *layer, const Real *inputs, const Real *previous, Real *units)
{
    Word diverged = 0;
    for (size_t unit = 0; unit < layer->units; unit++) {
        const Real *weights = (const Real *)layer->link_weights + unit;
        Real sum = driven(layer, inputs, unit);
        for (size_t link = 0; link < layer->links; link++)
            sum +=
                multiply(weights[link * layer->stride], previous[layer_source(layer, link, unit)]);
        Real leak = ((const Real *)layer->leak)[unit];
        Real value = blend(leak, previous[unit], activate(layer->activation, sum));
        diverged |= divergence(value);
        units[unit] = tidy(value);
    }
    return !(diverged & SIGN_BIT);
}

INLINE bool layer_expand(const Layer *layer, const Real *inputs, Real *units)
{
    Word diverged = 0;
    for (size_t unit = 0; unit < layer->units; unit++) {
        Real value = activate(layer->activation, driven(layer, inputs, unit));
        diverged |= divergence(value);
        units[unit] = tidy(value);
    }
    return !(diverged & SIGN_BIT);
}

/* `sums` is scratch for STEP_DOT_LANES of them. */
INLINE double layer_dot(const Real *weights, const Real *values, size_t count, volatile Real *sums)
{
    double total = 0;
    for (size_t start = 0; start < count; start += STEP_DOT_BLOCK) {
        size_t end = min_size(count, start + STEP_DOT_BLOCK);
        for (size_t lane = 0; lane < STEP_DOT_LANES; lane++) {
            Real sum = 0;
            for (size_t i = start + lane; i < end; i += STEP_DOT_LANES)
                sum += multiply(weights[i], values[i]);
            sums[lane] = sum;
        }
        for (size_t half = STEP_DOT_LANES / 2; half > 0; half /= 2)
            for (size_t lane = 0; lane < half; lane++)
                sums[lane] = sums[lane] + sums[lane + half];
        total += (double)sums[0];
    }
    return total;
}
