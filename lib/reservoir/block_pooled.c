#include "reservoir/block.h"

/* The usual precision goes on vectors of the size that every CPU has. */
#define STEP_BITS 32
#define VECTOR_SIZE 16
#include "kernel/plain_lanes.inc"
#include "kernel/plain_pooled.inc"

static BlockSize size(const Spec *spec)
{
    size_t units = spec->recipe.units;
    return recipe_pools(&spec->recipe) ? (BlockSize){POOLED_STATISTICS * units, 1 + 2 * units, 0}
                                       : (BlockSize){0};
}

__attribute__((flatten)) static bool step(const BlockStep *step)
{
    const PooledBlock block = {step->width / POOLED_STATISTICS, step->first};
    if (step->kernel->precision == PRECISION_F64) {
        pool_f64(&block, 0, step->features, step->hidden);
        return true;
    }
    pool_units(&block, 0, step->features, step->hidden);
    pool_f32(&block, block.units - block.units % (VECTOR_SIZE / sizeof(Real)), step->features,
             step->hidden);
    return true;
}

static BlockForm form(const Spec *spec, Buffer *constants)
{
    buffer_printf(constants, "{%u, %zu}", spec->recipe.units,
                  spec_blocks(spec).at[BLOCK_POOLED].first);
    return (BlockForm){"pooled_step", .hidden = size(spec).hidden};
}

const BlockType block_pooled = {"POOL",      "PREV", "esn_pool", "PooledBlock",
                                GROUP_UNITS, size,   step,       .form = form};
