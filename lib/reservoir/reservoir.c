#include "reservoir/reservoir.h"

#include "base/memory.h"

struct Reservoir {
    const Spec *spec;
    Blocks blocks;
    BlockStep steps[BLOCK_COUNT];
    double inputs[]; /* room for them in the spec's precision */
};

Reservoir *reservoir_open(const Spec *spec, Error *error)
{
    Reservoir *reservoir =
        allocate(1, sizeof *reservoir + spec_channel_count(spec) * sizeof(double), error);
    if (!reservoir)
        return NULL;
    *reservoir = (Reservoir){spec, .blocks = spec_blocks(spec)};
    Precision precision = spec->recipe.precision;
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        const Block *block = &reservoir->blocks.at[i];
        BlockStep *step = &reservoir->steps[i];
        *step = (BlockStep){&spec->recipe,
                            step_kernel(cpu_kernel(), precision),
                            NULL,
                            spec_channel_count(spec),
                            precision_bytes(precision),
                            .first = block->first,
                            .width = block->size.width};
        if (step->width > 0 && block->type->open &&
            !(step->worker = block->type->open(spec, error))) {
            reservoir_close(reservoir);
            return NULL;
        }
    }
    return reservoir;
}

void reservoir_close(Reservoir *reservoir)
{
    for (size_t i = 0; reservoir && i < BLOCK_COUNT; i++)
        if (reservoir->steps[i].worker)
            reservoir->blocks.at[i].type->close(reservoir->steps[i].worker);
    free(reservoir);
}

size_t reservoir_scratch_bytes(const Spec *spec)
{
    Blocks blocks = spec_blocks(spec);
    size_t elements = 0;
    for (size_t i = 0; i < BLOCK_COUNT; i++)
        elements += blocks.at[i].size.scratch;
    return elements * precision_bytes(spec->recipe.precision);
}

StateLayout reservoir_state_layout(const Spec *spec)
{
    Blocks blocks = spec_blocks(spec);
    size_t bytes = precision_bytes(spec->recipe.precision);
    StateLayout layout = {0};
    for (const Block *block = blocks.at; block < blocks.at + BLOCK_COUNT; block++)
        state_layout_add(&layout, block->type->tag, block->size.width, bytes);
    for (const Block *block = blocks.at; block < blocks.at + BLOCK_COUNT; block++)
        if (block->size.hidden > 0)
            state_layout_add(&layout, block->type->hidden_tag, block->size.hidden, bytes);
    return layout;
}

size_t reservoir_state_bytes(const Spec *spec)
{
    return round_up(spec_blocks(spec).elements * precision_bytes(spec->recipe.precision), 8);
}

static inline bool step_blocks(Reservoir *reservoir, size_t first, void *state, const void *inputs)
{
    bool calm = true;
    UNROLLED
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        const Block *block = &reservoir->blocks.at[i];
        BlockStep *step = &reservoir->steps[i];
        if (i < first || step->width == 0)
            continue;
        step->inputs = inputs;
        step->features = (char *)state + block->first * step->element_bytes;
        step->hidden = (char *)state + block->first_hidden * step->element_bytes;
        calm &= block->type->step(step);
    }
    return calm;
}

bool reservoir_step(Reservoir *reservoir, void *state, const double *inputs)
{
    const Spec *spec = reservoir->spec;
    for (size_t i = 0; i < spec_channel_count(spec); i++)
        element_narrow(spec->recipe.precision, reservoir->inputs, i, inputs[i]);
    return step_blocks(reservoir, BLOCK_UNITS, state, reservoir->inputs);
}

size_t reservoir_row_stride(const Spec *spec)
{
    size_t elements = max_size(spec_blocks(spec).elements, spec->recipe.units + STEP_TILE);
    return round_up(elements * precision_bytes(spec->recipe.precision), VECTOR_BYTES);
}

size_t reservoir_step_rows(Reservoir *reservoir, const void *start, const void *inputs, size_t rows,
                           char *states, size_t stride)
{
    const BlockStep *units = &reservoir->steps[BLOCK_UNITS];
    const StepKernel *kernel = units->kernel;
    /* The usual units, which start the state, take all the rows at once; the rest then catches up.
     */
    bool ours = units->worker && reservoir->blocks.at[BLOCK_UNITS].type == &block_units;
    const Layer *layer = ours ? units_sole_layer(units->worker) : NULL;
    size_t rest_at = layer ? layer->units : 0, rest = reservoir->blocks.elements - rest_at;
    if (layer) {
        kernel->move(states, start, layer->units);
        rows = kernel->advance_rows(layer, inputs, rows, states, stride / units->element_bytes);
    }
    for (size_t row = 0; rest > 0 && row < rows; row++) {
        char *state = states + (row + 1) * stride;
        const char *before = row > 0 ? state - stride : start;
        kernel->move(kernel_at(kernel, state, rest_at), kernel_at(kernel, before, rest_at), rest);
        if (!step_blocks(reservoir, layer ? BLOCK_UNITS + 1 : BLOCK_UNITS, state,
                         kernel_at(kernel, inputs, row * units->input_count)))
            return row;
    }
    return rows;
}

bool reservoir_diverged(const Spec *spec, Error *error)
{
    return FAIL(
        error, "the state diverged; make a spec with --calibrate and %s, and try it with esn-check",
        recipe_is_papers(&spec->recipe) ? "more units or less memory" : "a lower --gain");
}

Units *reservoir_units(const Reservoir *reservoir)
{
    return reservoir->steps[BLOCK_UNITS].worker;
}
