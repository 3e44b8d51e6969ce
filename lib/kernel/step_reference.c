/* step.h's kernels straight from the plain sources, compiled for each STEP_BITS. */
#include "kernel/plain_layer.inc"
#include "kernel/plain_pooled.inc"

static void move(void *to, const void *from, size_t count)
{
    memmove(to, from, count * sizeof(Real));
}

static bool advance(const Layer *layer, const void *inputs, void *units)
{
    move(layer->previous, units, layer->units);
    return layer_advance(layer, inputs, layer->previous, units);
}

static size_t advance_rows(const Layer *layer, const void *inputs, size_t rows, void *states,
                           size_t stride)
{
    Real *units = states;
    for (size_t row = 0; row < rows; row++, units += stride)
        if (!layer_advance(layer, (const Real *)inputs + row * layer->inputs, units,
                           units + stride))
            return row;
    return rows;
}

static bool expand(const Layer *layer, const void *inputs, size_t rows, void *const *units)
{
    bool calm = true;
    for (size_t row = 0; row < rows; row++)
        calm &= layer_expand(layer, (const Real *)inputs + row * layer->inputs, units[row]);
    return calm;
}

static double dot(const void *weights, const void *values, size_t count)
{
    Real sums[STEP_DOT_LANES];
    return layer_dot(weights, values, count, sums);
}

void BY_PRECISION(pool_f32, pool_f64)(const PooledBlock *block, size_t first, Real *features,
                                      Real *hidden)
{
    pool_units(block, first, features, hidden);
}

const StepKernel KERNEL_NAME = {PRECISION, advance, advance_rows, expand, dot, move};
