#include "reservoir/block.h"

Blocks spec_blocks(const Spec *spec)
{
    const BlockType *own = kind_rules(spec->recipe.kind)->block;
    Blocks blocks = {.at = {[BLOCK_UNITS].type = own ? own : &block_units,
                            [BLOCK_TAPS].type = &block_taps,
                            [BLOCK_POOLED].type = &block_pooled}};
    for (Block *block = blocks.at; block < blocks.at + BLOCK_COUNT; block++) {
        block->size = block->type->size(spec);
        block->first = blocks.features;
        blocks.features += block->size.width;
        blocks.in_group[block->type->group] += block->size.width;
    }
    blocks.elements = blocks.features;
    for (Block *block = blocks.at; block < blocks.at + BLOCK_COUNT; block++) {
        block->first_hidden = blocks.elements;
        blocks.elements += block->size.hidden;
    }
    return blocks;
}

void blocks_set(Blocks *blocks, size_t index, const BlockType *type, size_t width)
{
    blocks->at[index] = (Block){type, {.width = width}, .first = blocks->features};
    blocks->features += width;
    blocks->in_group[type->group] += width;
}
