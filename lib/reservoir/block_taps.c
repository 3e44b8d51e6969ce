#include "reservoir/block.h"
#include "reservoir/plain_taps.h"

static BlockSize size(const Spec *spec)
{
    return (BlockSize){.width = spec->recipe.taps * spec_channel_count(spec)};
}

static bool step(const BlockStep *step)
{
    return taps_step(step->kernel, &(TapsBlock){step->input_count, step->width}, step->inputs,
                     step->features, NULL);
}

static BlockForm form(const Spec *spec, Buffer *constants)
{
    buffer_printf(constants, "{%zu, %zu}", spec_channel_count(spec), size(spec).width);
    return (BlockForm){.step = "taps_step"};
}

const BlockType block_taps = {.tag = "TAPS",
                              .column = "esn_tap",
                              .constants_type = "TapsBlock",
                              .group = GROUP_TAPS,
                              .size = size,
                              .step = step,
                              .form = form};
