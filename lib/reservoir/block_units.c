#include "reservoir/block_units.h"

#include "base/memory.h"
#include "kernel/step_routes.h"
#include "reservoir/decoder.h"
#include "reservoir/input_stage.h"

/* The window kind's rows that share one pass over the weights, while their units stay in cache. */
enum { BATCH_ROWS = 16 };

struct Units {
    const Spec *spec;
    const StepKernel *kernel;
    Layer layer;
    DecoderMatrix decoder;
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

static void close_units(void *worker)
{
    Units *units = worker;
    free(units->layer.hops);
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
        (Units){spec, step_kernel(cpu_kernel(), precision), kind_layer(spec),
                .scratch = allocate_vectors(size(spec).scratch, precision_bytes(precision), error)};
    units->layer.previous = units->scratch;
    if (spec->recipe.kind == KIND_UNIVERSAL)
        units->decoder = decoder_matrix(spec);
    if (units->scratch && routes_plan(&units->layer, cpu_kernel(), precision, error))
        return units;
    close_units(units);
    return NULL;
}

static double decoded(const Units *units, const void *values, size_t place)
{
    const Array *weights = units->decoder.weights;
    double sum = units->kernel->dot(array_row(weights, place), values, weights->columns);
    return units->decoder.factor * sum + decoder_intercept(units->spec, place);
}

static bool step(const BlockStep *step)
{
    Units *units = step->worker;
    if (units->layer.wiring != WIRING_NONE)
        return step->kernel->advance(&units->layer, step->inputs, step->features);

    size_t older = units->layer.inputs - step->input_count;
    char *window = units->decoder.weights ? units->scratch : step->hidden;
    if (units->decoder.weights)
        for (size_t place = 0; place < older; place++)
            element_set(units->spec->recipe.precision, window, place,
                        input_narrowed(decoded(units, step->features, place + step->input_count)));
    else
        step->kernel->move(window, window + step->input_count * step->element_bytes, older);
    step->kernel->move(window + older * step->element_bytes, step->inputs, step->input_count);
    units->last_window = window;
    return units->deferred || step->kernel->expand(&units->layer, window, 1, &step->features);
}

const BlockType block_units = {"UNIT", "WNDW", "esn_s",    GROUP_UNITS,
                               size,   step,   open_units, close_units};

void units_defer(Units *units)
{
    units->deferred = true;
}

bool units_expand(Units *units, const void *windows, size_t rows, void *const *values)
{
    size_t window_bytes = units->layer.inputs * precision_bytes(units->spec->recipe.precision);
    bool calm = true;
    for (size_t row = 0; row < rows; row += BATCH_ROWS)
        calm &= units->kernel->expand(&units->layer, (const char *)windows + row * window_bytes,
                                      min_size(BATCH_ROWS, rows - row), values + row);
    return calm;
}

void units_last_window(const Units *units, double *window)
{
    for (size_t place = 0; place < units->layer.inputs; place++)
        window[place] = element_get(units->spec->recipe.precision, units->last_window, place);
}

bool units_encode(Units *units, const double *window, void *values)
{
    for (size_t place = 0; place < units->layer.inputs; place++)
        element_set(units->spec->recipe.precision, units->scratch, place,
                    input_narrowed(window[place]));
    return units_expand(units, units->scratch, 1, &values);
}

void units_decode(const Units *units, const void *values, double *window)
{
    for (size_t place = 0; place < units->layer.inputs; place++)
        window[place] = decoded(units, values, place);
}
