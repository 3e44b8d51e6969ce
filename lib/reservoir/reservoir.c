/* kind.h gives each step's arithmetic. */
#include "reservoir/reservoir.h"

#include <math.h>

#include "base/memory.h"
#include "kernel/step_routes.h"
#include "reservoir/decoder.h"

#define LARGEST_INPUT 1e30

/* The window kind's rows that share one pass over the weights, while their units stay in cache. */
enum { BATCH_ROWS = 16 };

struct Reservoir {
    const Spec *spec;
    const StepKernel *kernel;
    Layer layer;
    DecoderMatrix decoder;
    Precision precision;
    size_t element_bytes, inputs, taps;
    char *drive; /* what the layer sees: the inputs, a window, or a batch of windows */
    void *scratch;
};

size_t reservoir_window_length(const Spec *spec)
{
    return recipe_is_papers(&spec->recipe) ? spec->recipe.memory * spec->input_count : 0;
}

static size_t delay_line_elements(const Spec *spec)
{
    return spec->recipe.kind == KIND_WINDOW ? spec->recipe.memory * spec->input_count : 0;
}

size_t reservoir_window_bytes(const Spec *spec)
{
    return delay_line_elements(spec) * precision_bytes(spec->recipe.precision);
}

size_t reservoir_state_elements(const Spec *spec)
{
    return spec_feature_count(spec) + delay_line_elements(spec);
}

size_t reservoir_state_bytes(const Spec *spec)
{
    return round_up(reservoir_state_elements(spec) * precision_bytes(spec->recipe.precision), 8);
}

static size_t previous_elements(const Spec *spec)
{
    return recipe_is_papers(&spec->recipe) ? 0
                                           : round_up(spec->recipe.units, STEP_TILE) + STEP_TILE;
}

size_t reservoir_scratch_bytes(const Spec *spec)
{
    size_t drive = max_size(max_size(spec->input_count, reservoir_window_length(spec)),
                            BATCH_ROWS * delay_line_elements(spec));
    return (previous_elements(spec) + drive) * precision_bytes(spec->recipe.precision);
}

Reservoir *reservoir_open(const Spec *spec, Error *error)
{
    char *scratch = allocate_vectors(reservoir_scratch_bytes(spec), 1, error);
    Reservoir *reservoir = scratch ? allocate(1, sizeof *reservoir, error) : NULL;
    if (!reservoir) {
        free(scratch);
        return NULL;
    }
    Precision precision = spec->recipe.precision;
    *reservoir = (Reservoir){
        .spec = spec,
        .kernel = step_kernel(cpu_kernel(), precision),
        .layer = kind_layer(spec),
        .precision = precision,
        .element_bytes = precision_bytes(precision),
        .inputs = spec->input_count,
        .taps = spec_tap_count(spec),
        .drive = scratch + previous_elements(spec) * precision_bytes(precision),
        .scratch = scratch,
    };
    reservoir->layer.previous = scratch;
    if (spec->recipe.kind == KIND_UNIVERSAL)
        reservoir->decoder = decoder_matrix(spec);
    if (routes_plan(&reservoir->layer, cpu_kernel(), precision, error))
        return reservoir;
    reservoir_close(reservoir);
    return NULL;
}

void reservoir_close(Reservoir *reservoir)
{
    if (!reservoir)
        return;
    free(reservoir->layer.hops);
    free(reservoir->scratch);
    free(reservoir);
}

static void *element_at(const Reservoir *reservoir, void *elements, size_t index)
{
    return (char *)elements + index * reservoir->element_bytes;
}

static void narrow(const Reservoir *reservoir, void *elements, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        if (fabs(value) > LARGEST_INPUT)
            value = copysign(LARGEST_INPUT, value);
        element_set(reservoir->precision, elements, i, fabs(value) < STEP_TINY ? 0 : value);
    }
}

static void push_taps(const Reservoir *reservoir, void *state, const double *inputs)
{
    if (reservoir->taps == 0)
        return;
    void *taps = element_at(reservoir, state, reservoir->layer.units);
    reservoir->kernel->move(element_at(reservoir, taps, reservoir->inputs), taps,
                            reservoir->taps - reservoir->inputs);
    narrow(reservoir, taps, inputs, reservoir->inputs);
}

static double decoded(const Reservoir *reservoir, const void *units, size_t place)
{
    const Array *weights = reservoir->decoder.weights;
    double sum = reservoir->kernel->dot(array_row(weights, place), units, weights->columns);
    return reservoir->decoder.factor * sum + decoder_intercept(reservoir->spec, place);
}

static bool step_universal(Reservoir *reservoir, void *state, const double *inputs)
{
    size_t older = reservoir->layer.inputs - reservoir->inputs;
    for (size_t place = 0; place < older; place++) {
        double value = decoded(reservoir, state, place + reservoir->inputs);
        narrow(reservoir, element_at(reservoir, reservoir->drive, place), &value, 1);
    }
    narrow(reservoir, element_at(reservoir, reservoir->drive, older), inputs, reservoir->inputs);
    push_taps(reservoir, state, inputs);
    return reservoir->kernel->expand(&reservoir->layer, reservoir->drive, 1, &state);
}

void reservoir_slide(Reservoir *reservoir, void *state, const double *inputs, void *window)
{
    size_t length = reservoir->layer.inputs, older = length - reservoir->inputs;
    void *line = element_at(reservoir, state, reservoir->layer.units + reservoir->taps);
    reservoir->kernel->move(window, element_at(reservoir, line, reservoir->inputs), older);
    narrow(reservoir, element_at(reservoir, window, older), inputs, reservoir->inputs);
    reservoir->kernel->move(line, window, length);
    push_taps(reservoir, state, inputs);
}

bool reservoir_expand(Reservoir *reservoir, const void *windows, size_t rows, void *const *units)
{
    size_t window_bytes = reservoir->layer.inputs * reservoir->element_bytes;
    bool calm = true;
    for (size_t row = 0; row < rows; row += BATCH_ROWS)
        calm &=
            reservoir->kernel->expand(&reservoir->layer, (const char *)windows + row * window_bytes,
                                      min_size(BATCH_ROWS, rows - row), units + row);
    return calm;
}

bool reservoir_step(Reservoir *reservoir, void *state, const double *inputs)
{
    if (reservoir->layer.wiring != WIRING_NONE) {
        narrow(reservoir, reservoir->drive, inputs, reservoir->inputs);
        push_taps(reservoir, state, inputs);
        return reservoir->kernel->advance(&reservoir->layer, reservoir->drive, state);
    }
    if (reservoir->decoder.weights)
        return step_universal(reservoir, state, inputs);
    reservoir_slide(reservoir, state, inputs, reservoir->drive);
    return reservoir->kernel->expand(&reservoir->layer, reservoir->drive, 1, &state);
}

/* From 1 to BATCH_ROWS rows. */
static bool run_window_batch(Reservoir *reservoir, void *state, const double *inputs, size_t rows,
                             void *features)
{
    size_t units = reservoir->layer.units;
    void *starts[BATCH_ROWS] = {0};
    for (size_t row = 0; row < rows; row++) {
        starts[row] = element_at(reservoir, features, row * (units + reservoir->taps));
        reservoir_slide(reservoir, state, inputs + row * reservoir->inputs,
                        element_at(reservoir, reservoir->drive, row * reservoir->layer.inputs));
        reservoir->kernel->move(element_at(reservoir, starts[row], units),
                                element_at(reservoir, state, units), reservoir->taps);
    }
    bool calm = reservoir_expand(reservoir, reservoir->drive, rows, starts);
    reservoir->kernel->move(state, starts[rows - 1], units);
    return calm;
}

bool reservoir_run(Reservoir *reservoir, void *state, const double *inputs, size_t rows,
                   void *features)
{
    size_t width = reservoir->layer.units + reservoir->taps;
    bool batched = reservoir->spec->recipe.kind == KIND_WINDOW;
    bool calm = true;
    for (size_t row = 0; calm && row < rows; row += batched ? BATCH_ROWS : 1) {
        const double *from = inputs + row * reservoir->inputs;
        void *to = element_at(reservoir, features, row * width);
        if (batched) {
            calm = run_window_batch(reservoir, state, from, min_size(BATCH_ROWS, rows - row), to);
        } else {
            calm = reservoir_step(reservoir, state, from);
            reservoir->kernel->move(to, state, width);
        }
    }
    return calm;
}

void reservoir_last_window(const Reservoir *reservoir, double *window)
{
    for (size_t place = 0; place < reservoir->layer.inputs; place++)
        window[place] = element_get(reservoir->precision, reservoir->drive, place);
}

bool reservoir_encode(Reservoir *reservoir, const double *window, void *units)
{
    narrow(reservoir, reservoir->drive, window, reservoir->layer.inputs);
    return reservoir_expand(reservoir, reservoir->drive, 1, &units);
}

void reservoir_decode(const Reservoir *reservoir, const void *units, double *window)
{
    for (size_t place = 0; place < reservoir->layer.inputs; place++)
        window[place] = decoded(reservoir, units, place);
}
