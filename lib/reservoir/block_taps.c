#include <stdio.h>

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

static void form(const Spec *spec, BlockForm *form)
{
    *form = (BlockForm){.step = "taps_step", .type = "TapsBlock"};
    (void)snprintf(form->constants, sizeof form->constants, "%zu, %zu", spec_channel_count(spec),
                   size(spec).width);
}

const BlockType block_taps = {.tag = "TAPS",
                              .column = "esn_tap",
                              .group = GROUP_TAPS,
                              .size = size,
                              .step = step,
                              .form = form};
