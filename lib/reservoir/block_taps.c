/* The taps: the latest rows of scaled inputs, exactly, newest first. */
#include "reservoir/block.h"

static BlockSize size(const Spec *spec)
{
    return (BlockSize){.width = spec->recipe.taps * spec->input_count};
}

static bool step(const BlockStep *step)
{
    char *older = (char *)step->features + step->input_count * step->element_bytes;
    step->kernel->move(older, step->features, step->width - step->input_count);
    step->kernel->move(step->features, step->inputs, step->input_count);
    return true;
}

const BlockType block_taps = {
    .tag = "TAPS", .column = "esn_tap", .group = GROUP_TAPS, .size = size, .step = step};
