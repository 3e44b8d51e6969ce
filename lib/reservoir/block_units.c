#include "reservoir/block_units.h"

#include <stdio.h>

#include "base/memory.h"
#include "kernel/step_routes.h"
#include "reservoir/decoder.h"
#include "reservoir/plain_units.h"

/* The window kind's rows that share one pass over the weights, while their units stay in cache. */
enum { BATCH_ROWS = 16 };

struct Units {
    const Spec *spec;
    const StepKernel *kernel;
    UnitsBlock block;
    void *scratch; /* the units before a step or, for the paper's kinds, a window */
    const void *last_window;
    bool deferred;
};

static BlockSize size(const Spec *spec)
{
    const Recipe *recipe = &spec->recipe;
    size_t window = spec_window_length(spec);
    return (BlockSize){recipe->units, recipe->kind == KIND_WINDOW ? window : 0,
                       window ? window : round_up(recipe->units, STEP_TILE) + STEP_TILE};
}

static UnitsBlock constants_of(const Spec *spec)
{
    UnitsBlock block = {.layer = kind_layer(spec), .inputs = spec_channel_count(spec)};
    if (spec->recipe.kind == KIND_UNIVERSAL) {
        DecoderMatrix decoder = decoder_matrix(spec);
        block.factor = decoder.factor;
        block.decoder_columns = decoder.weights->columns;
        block.decoder_row_bytes = decoder.weights->stride * decoder.weights->element_bytes;
        block.decoder = decoder.weights->data;
        if (spec->arrays[ARRAY_INTERCEPT].rows > 0)
            block.intercepts = spec->arrays[ARRAY_INTERCEPT].data;
    }
    return block;
}

static void close_units(void *worker)
{
    Units *units = worker;
    free(units->block.layer.hops);
    free(units->scratch);
    free(units);
}

static void *open_units(const Spec *spec, Error *error)
{
    Units *units = allocate(1, sizeof *units, error);
    if (!units)
        return NULL;
    Precision precision = spec->recipe.precision;
    *units =
        (Units){spec, step_kernel(cpu_kernel(), precision), constants_of(spec),
                .scratch = allocate_vectors(size(spec).scratch, precision_bytes(precision), error)};
    units->block.layer.previous = units->scratch;
    if (units->scratch && routes_plan(&units->block.layer, cpu_kernel(), precision, error))
        return units;
    close_units(units);
    return NULL;
}

static bool step(const BlockStep *step)
{
    Units *units = step->worker;
    const UnitsBlock *block = &units->block;
    if (block->layer.wiring != WIRING_NONE)
        return classic_step(step->kernel, block, step->inputs, step->features, NULL);
    units->last_window = block->decoder ? units->scratch : step->hidden;
    if (block->decoder)
        return universal_step(step->kernel, block, step->inputs, step->features, units->scratch);
    if (!units->deferred)
        return window_step(step->kernel, block, step->inputs, step->features, step->hidden);
    window_slide(step->kernel, block, step->inputs, step->hidden);
    return true;
}

static void form(const Spec *spec, BlockForm *form)
{
    UnitsBlock block = constants_of(spec);
    const Layer *layer = &block.layer;
    if (layer->wiring != WIRING_NONE)
        *form = (BlockForm){.step = "classic_step", .scratch = layer->units};
    else if (block.decoder)
        *form = (BlockForm){.step = "universal_step", .scratch = STEP_DOT_LANES};
    else
        *form = (BlockForm){.step = "window_step"};
    form->type = "UnitsBlock";
    form->hidden = spec_window_length(spec);
    form->activations = 1U << layer->activation;
    (void)snprintf(form->constants, sizeof form->constants,
                   "\n    {%zu, %zu, (Activation)%d, @_array%d, %zu, @_array%d,"
                   "\n     (Wiring)%d, %zu, @_array%d, @_array%d, 0, @_array%d, 0},"
                   "\n    %zu, %a, %zu, %zu, @_array%d, @_array%d",
                   layer->units, layer->units, layer->activation, ARRAY_BIAS, layer->inputs,
                   ARRAY_INPUT, layer->wiring, layer->links, ARRAY_RECURRENT, ARRAY_SOURCES,
                   ARRAY_LEAK, block.inputs, block.factor, block.decoder_columns,
                   block.decoder_columns * precision_bytes(spec->recipe.precision),
                   block.decoder == layer->input_weights ? ARRAY_INPUT : ARRAY_RECURRENT,
                   ARRAY_INTERCEPT);
}

const BlockType block_units = {"UNIT", "WNDW", "esn_s",    GROUP_UNITS, size,
                               step,   form,   open_units, close_units};

void units_defer(Units *units)
{
    units->deferred = true;
}

bool units_expand(Units *units, const void *windows, size_t rows, void *const *values)
{
    size_t window_bytes =
        units->block.layer.inputs * precision_bytes(units->spec->recipe.precision);
    bool calm = true;
    for (size_t row = 0; row < rows; row += BATCH_ROWS)
        calm &=
            units->kernel->expand(&units->block.layer, (const char *)windows + row * window_bytes,
                                  min_size(BATCH_ROWS, rows - row), values + row);
    return calm;
}

void units_last_window(const Units *units, double *window)
{
    for (size_t place = 0; place < units->block.layer.inputs; place++)
        window[place] = element_get(units->spec->recipe.precision, units->last_window, place);
}

bool units_encode(Units *units, const double *window, void *values)
{
    for (size_t place = 0; place < units->block.layer.inputs; place++)
        element_narrow(units->spec->recipe.precision, units->scratch, place, window[place]);
    return units_expand(units, units->scratch, 1, &values);
}

void units_decode(const Units *units, const void *values, double *window)
{
    for (size_t place = 0; place < units->block.layer.inputs; place++)
        window[place] = universal_decode(units->kernel, &units->block, values, place);
}
