#include "reservoir/block_units.h"

#include "base/memory.h"
#include "kernel/step_routes.h"
#include "reservoir/decoder.h"
#include "reservoir/plain_units.h"

/* The window kind's rows that share one pass over the weights, while their units stay in cache. */
enum { BATCH_ROWS = 16 };

struct Units {
    const Spec *spec;
    const StepKernel *kernel;
    void *scratch; /* the units before a step or, for the paper's kinds, a window */
    void *changes; /* more of it, for orthogonal */
    const void *last_window;
    bool deferred;
    UnitsBlock block[]; /* one for each layer */
};

static size_t previous_elements(const Recipe *recipe)
{
    return round_up(recipe->units, STEP_TILE) + STEP_TILE;
}

static size_t change_elements(const Recipe *recipe)
{
    return recipe->kind == KIND_ORTHOGONAL ? recipe->units : 0;
}

static BlockSize size(const Spec *spec)
{
    const Recipe *recipe = &spec->recipe;
    size_t window = spec_window_length(spec);
    return (BlockSize){recipe->units, recipe->kind == KIND_WINDOW ? window : 0,
                       window ? window : previous_elements(recipe) + change_elements(recipe)};
}

static UnitsBlock constants_of(const Spec *whole, size_t index)
{
    Spec spec = spec_layer(whole, index);
    DecoderMatrix decoder = spec.recipe.kind == KIND_UNIVERSAL
                                ? decoder_matrix(&spec)
                                : (DecoderMatrix){&spec.arrays[ARRAY_ORTHOGONAL], 1};
    return (UnitsBlock){kind_layer(&spec),
                        spec.input_count,
                        decoder.factor,
                        decoder.weights->columns,
                        decoder.weights->stride * decoder.weights->element_bytes,
                        decoder.weights->data,
                        spec.arrays[ARRAY_INTERCEPT].data,
                        recipe_layers(&whole->recipe) - 1 - index};
}

static void close_units(void *worker)
{
    Units *units = worker;
    for (size_t i = 0; i < recipe_layers(&units->spec->recipe); i++)
        free(units->block[i].layer.hops);
    free(units->scratch);
    free(units);
}

static void *open_units(const Spec *spec, Error *error)
{
    size_t layers = recipe_layers(&spec->recipe);
    Units *units = allocate(1, sizeof *units + layers * sizeof *units->block, error);
    if (!units)
        return NULL;
    Precision precision = spec->recipe.precision;
    size_t scratch = size(spec).scratch;
    *units = (Units){spec, step_kernel(cpu_kernel(), precision),
                     .scratch = allocate_vectors(scratch, precision_bytes(precision), error)};
    bool ok = units->scratch != NULL;
    for (size_t i = 0; ok && i < layers; i++) {
        units->block[i] = constants_of(spec, i);
        units->block[i].layer.previous = units->scratch;
        ok = routes_plan(&units->block[i].layer, cpu_kernel(), precision, error);
    }
    if (!ok) {
        close_units(units);
        return NULL;
    }
    units->changes =
        kernel_at(units->kernel, units->scratch, scratch - change_elements(&spec->recipe));
    return units;
}

static bool is_sole_layer(const UnitsBlock *block)
{
    return block->layer.wiring != WIRING_NONE && !block->decoder && block->layers_after == 0;
}

static bool step(const BlockStep *step)
{
    Units *units = step->worker;
    const UnitsBlock *block = units->block;
    if (is_sole_layer(block))
        return classic_step(step->kernel, block, step->inputs, step->features, NULL);
    if (block->layer.wiring != WIRING_NONE)
        return layers_step(step->kernel, block, step->inputs, step->features, units->changes);
    units->last_window = block->decoder ? units->scratch : step->hidden;
    if (block->decoder)
        return universal_step(step->kernel, block, step->inputs, step->features, units->scratch);
    if (!units->deferred)
        return window_step(step->kernel, block, step->inputs, step->features, step->hidden);
    window_slide(step->kernel, block, step->inputs, step->hidden);
    return true;
}

/* A pointer to a row of one of the spec's arrays, as an exported header has it. */
static void add_pointer(Buffer *out, const Spec *spec, const void *row)
{
    for (int i = 0; row && i < SPEC_ARRAYS; i++) {
        const Array *array = &spec->arrays[i];
        size_t offset = (uintptr_t)row - (uintptr_t)array->data,
               row_bytes = array->stride * array->element_bytes;
        if (offset < array->rows * row_bytes) {
            buffer_printf(out, "@_array%d + %zu, ", i, offset / row_bytes * array->columns);
            return;
        }
    }
    buffer_add_text(out, "0, ");
}

static void add_constants(Buffer *out, const Spec *spec, const UnitsBlock *block)
{
    const Layer *layer = &block->layer;
    buffer_printf(out, "\n    {{%zu, %zu, (Activation)%d, ", layer->units,
                  spec->arrays[ARRAY_BIAS].columns, layer->activation);
    add_pointer(out, spec, layer->bias);
    buffer_printf(out, "%zu, ", layer->inputs);
    add_pointer(out, spec, layer->input_weights);
    buffer_printf(out, "\n      (Wiring)%d, %zu, ", layer->wiring, layer->links);
    add_pointer(out, spec, layer->link_weights);
    add_pointer(out, spec, layer->sources);
    add_pointer(out, spec, layer->hops);
    add_pointer(out, spec, layer->leak);
    size_t columns = max_size(block->decoder_columns, spec->arrays[ARRAY_ORTHOGONAL].columns);
    buffer_printf(out, "0},\n     %zu, %a, %zu, %zu, ", block->inputs, block->factor,
                  block->decoder_columns, columns * precision_bytes(spec->recipe.precision));
    add_pointer(out, spec, block->decoder);
    add_pointer(out, spec, block->intercepts);
    buffer_printf(out, "%zu},", block->layers_after);
}

static BlockForm form(const Spec *spec, Buffer *constants)
{
    const Recipe *recipe = &spec->recipe;
    UnitsBlock block;
    size_t index = 0;
    do {
        block = constants_of(spec, index++);
        add_constants(constants, spec, &block);
    } while (block.layers_after > 0);
    bool classic = block.layer.wiring != WIRING_NONE;
    return (BlockForm){!classic ? block.decoder ? "universal_step" : "window_step"
                       : index == 1 && !block.decoder ? "classic_step"
                                                      : "layers_step",
                       spec_window_length(spec) + change_elements(recipe),
                       max_size(classic ? spec->arrays[ARRAY_BIAS].columns : 0,
                                block.decoder ? STEP_DOT_LANES : 0),
                       1U << recipe->activation};
}

const BlockType block_units = {"UNIT", "WNDW", "esn_s", "UnitsBlock", GROUP_UNITS,
                               size,   step,   form,    open_units,   close_units};

const Layer *units_sole_layer(const Units *units)
{
    return is_sole_layer(units->block) ? &units->block->layer : NULL;
}

void units_defer(Units *units)
{
    units->deferred = true;
}

bool units_expand(Units *units, const void *windows, size_t rows, void *const *values)
{
    size_t window_bytes =
        units->block->layer.inputs * precision_bytes(units->spec->recipe.precision);
    bool calm = true;
    for (size_t row = 0; row < rows; row += BATCH_ROWS)
        calm &=
            units->kernel->expand(&units->block->layer, (const char *)windows + row * window_bytes,
                                  min_size(BATCH_ROWS, rows - row), values + row);
    return calm;
}

void units_last_window(const Units *units, double *window)
{
    for (size_t place = 0; place < units->block->layer.inputs; place++)
        window[place] = element_get(units->spec->recipe.precision, units->last_window, place);
}

bool units_encode(Units *units, const double *window, void *values)
{
    for (size_t place = 0; place < units->block->layer.inputs; place++)
        element_narrow(units->spec->recipe.precision, units->scratch, place, window[place]);
    return units_expand(units, units->scratch, 1, &values);
}

void units_decode(const Units *units, const void *values, double *window)
{
    for (size_t place = 0; place < units->block->layer.inputs; place++)
        window[place] = universal_decode(units->kernel, units->block, values, place);
}
