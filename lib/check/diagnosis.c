#include "check/diagnosis.h"

#include <math.h>

#include "base/memory.h"
#include "num/random.h"
#include "reservoir/generate.h"

/* Noise goes on for USUAL_ROWS past the washout, unless that would read too many weights. */
enum { USUAL_ROWS = 5000, FEWEST_ROWS = 20, FEWEST_TRIALS = 3 };
#define WEIGHT_BYTES_TO_READ 2e9

#define SATURATED_SHARE 0.99 /* of the way from the activation's middle to a limit */
#define DEAD_SHARE 1e-6      /* of the units' typical size */

/* Narrow, because there may be millions. */
typedef struct {
    float low, high;
    uint32_t saturated_rows;
} UnitRecord;

typedef struct {
    double count, squares, largest;
} Errors;

struct Diagnosis {
    const Spec *spec;
    uint64_t seed;
    Reservoir *reservoir;
    void *state;
    EchoStateTest echo_state;
    uint64_t rows, values_out_of_range;
    bool diverged;

    UnitRecord *units;
    uint32_t unit_rows;

    size_t window_length;
    double *inputs, *window, *estimate; /* one allocation */
    void *encoded;
    Errors window_size, one_step, closed_loop;
};

static size_t encoded_bytes(const Spec *spec)
{
    return spec->recipe.kind == KIND_UNIVERSAL ? reservoir_state_bytes(spec) : 0;
}

static size_t value_count(const Spec *spec)
{
    return spec_channel_count(spec) + 2 * spec_window_length(spec);
}

double diagnosis_bytes(const Spec *spec)
{
    return (double)(2 * reservoir_state_bytes(spec) + encoded_bytes(spec) +
                    spec->recipe.units * sizeof(UnitRecord) + value_count(spec) * sizeof(double));
}

Diagnosis *diagnosis_open(const Spec *spec, uint64_t seed, Error *error)
{
    Diagnosis *diagnosis = allocate(1, sizeof *diagnosis, error);
    if (!diagnosis)
        return NULL;
    *diagnosis = (Diagnosis){
        .spec = spec,
        .seed = seed,
        .reservoir = reservoir_open(spec, error),
        .state = allocate_vectors(reservoir_state_bytes(spec), 1, error),
        .units = allocate(spec->recipe.units, sizeof(UnitRecord), error),
        .window_length = spec_window_length(spec),
        .inputs = allocate(value_count(spec), sizeof(double), error),
        .encoded = allocate_vectors(encoded_bytes(spec), 1, error),
    };
    if (!diagnosis->reservoir || !diagnosis->state || !diagnosis->units || !diagnosis->inputs ||
        !diagnosis->encoded ||
        !echo_state_open(&diagnosis->echo_state, spec, diagnosis->reservoir, seed, error)) {
        diagnosis_close(diagnosis);
        return NULL;
    }
    diagnosis->window = diagnosis->inputs + spec_channel_count(spec);
    diagnosis->estimate = diagnosis->window + diagnosis->window_length;
    return diagnosis;
}

void diagnosis_close(Diagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    echo_state_close(&diagnosis->echo_state);
    reservoir_close(diagnosis->reservoir);
    free(diagnosis->state);
    free(diagnosis->encoded);
    free(diagnosis->units);
    free(diagnosis->inputs);
    free(diagnosis);
}

static bool is_saturated(Activation activation, float value)
{
    if (activation == ACTIVATION_SIGMOID)
        return fabsf(2 * value - 1) > SATURATED_SHARE;
    return activation == ACTIVATION_TANH && fabsf(value) > SATURATED_SHARE;
}

static void watch_units(Diagnosis *diagnosis)
{
    const Recipe *recipe = &diagnosis->spec->recipe;
    if (diagnosis->unit_rows == UINT32_MAX)
        return;
    bool first = diagnosis->unit_rows++ == 0;
    for (size_t unit = 0; unit < recipe->units; unit++) {
        UnitRecord *record = &diagnosis->units[unit];
        float value = (float)element_get(recipe->precision, diagnosis->state, unit);
        if (first)
            record->low = record->high = value;
        record->low = value < record->low ? value : record->low;
        record->high = value > record->high ? value : record->high;
        record->saturated_rows += is_saturated(recipe->activation, value);
    }
}

static void add_error(Errors *errors, double error)
{
    errors->count++;
    errors->squares += error * error;
    errors->largest = fmax(errors->largest, fabs(error));
}

static void compare_estimate(const Diagnosis *diagnosis, Errors *errors)
{
    for (size_t place = 0; place < diagnosis->window_length; place++)
        add_error(errors, diagnosis->estimate[place] - diagnosis->window[place]);
}

static void slide_window(Diagnosis *diagnosis, const double *inputs)
{
    size_t count = spec_channel_count(diagnosis->spec), older = diagnosis->window_length - count;
    memmove(diagnosis->window, diagnosis->window + count, older * sizeof(double));
    memcpy(diagnosis->window + older, inputs, count * sizeof(double));
}

/* Straight after the state's step, while the reservoir still holds the window that it used. */
static bool watch_window(Diagnosis *diagnosis)
{
    for (size_t place = 0; place < diagnosis->window_length; place++)
        add_error(&diagnosis->window_size, diagnosis->window[place]);
    units_last_window(reservoir_units(diagnosis->reservoir), diagnosis->estimate);
    compare_estimate(diagnosis, &diagnosis->closed_loop);
    if (diagnosis->spec->recipe.kind != KIND_UNIVERSAL)
        return true;
    if (!units_encode(reservoir_units(diagnosis->reservoir), diagnosis->window, diagnosis->encoded))
        return false;
    units_decode(reservoir_units(diagnosis->reservoir), diagnosis->encoded, diagnosis->estimate);
    compare_estimate(diagnosis, &diagnosis->one_step);
    return true;
}

static bool step(Diagnosis *diagnosis, const double *inputs)
{
    bool washed = diagnosis->rows++ >= diagnosis->spec->washout;
    if (!echo_state_before_step(&diagnosis->echo_state, diagnosis->state) ||
        !reservoir_step(diagnosis->reservoir, diagnosis->state, inputs))
        return false;
    if (washed)
        watch_units(diagnosis);
    if (diagnosis->window_length > 0) {
        slide_window(diagnosis, inputs);
        if (washed && !watch_window(diagnosis))
            return false;
    }
    return echo_state_after_step(&diagnosis->echo_state, diagnosis->state, inputs);
}

bool diagnosis_add(Diagnosis *diagnosis, const double *inputs)
{
    for (size_t input = 0; input < spec_channel_count(diagnosis->spec); input++)
        diagnosis->values_out_of_range += fabs(inputs[input]) > 1;
    diagnosis->diverged = !step(diagnosis, inputs);
    return !diagnosis->diverged;
}

/* One start may find the same attractor by luck, and the slowest trial yet may never end. */
static bool is_in_doubt(const Diagnosis *diagnosis)
{
    const EchoStateTest *test = &diagnosis->echo_state;
    bool slowest = test->trial.rows > 0 && test->trial.rows_apart >= test->most_rows;
    return !test->stuck && (test->forgotten < FEWEST_TRIALS || slowest);
}

void diagnosis_add_noise(Diagnosis *diagnosis, uint64_t rows, const Reporter *reporter)
{
    const Spec *spec = diagnosis->spec;
    double affordable = fmin(USUAL_ROWS, WEIGHT_BYTES_TO_READ / spec_memory_bytes(spec));
    uint64_t planned = rows > 0 ? rows : spec->washout + (uint64_t)fmax(affordable, FEWEST_ROWS);
    Random random;
    random_start(&random, diagnosis->seed, "check inputs");
    while (diagnosis->rows < planned || (rows == 0 && is_in_doubt(diagnosis))) {
        noise_fill(&random, diagnosis->inputs, spec_channel_count(spec));
        if (!diagnosis_add(diagnosis, diagnosis->inputs))
            return;
        report_progress(reporter, "rows", (double)diagnosis->rows,
                        diagnosis->rows <= planned ? (double)planned : 0);
    }
}

static void count_units(const Diagnosis *diagnosis, Findings *findings)
{
    size_t count = diagnosis->spec->recipe.units;
    double typical = 0;
    for (size_t unit = 0; unit < count; unit++)
        typical += fmaxf(diagnosis->units[unit].high, -diagnosis->units[unit].low) / (double)count;
    findings->saturated_units = findings->dead_units = 0;
    for (size_t unit = 0; unit < count; unit++) {
        const UnitRecord *record = &diagnosis->units[unit];
        findings->saturated_units += record->saturated_rows > diagnosis->unit_rows / 2;
        findings->dead_units += record->high - record->low <= DEAD_SHARE * typical;
    }
}

static Deviation deviation_of(const Diagnosis *diagnosis, const Errors *errors)
{
    if (diagnosis->diverged || errors->count == 0)
        return (Deviation){NAN, NAN};
    return (Deviation){sqrt(errors->squares / errors->count), errors->largest};
}

Findings diagnosis_finish(Diagnosis *diagnosis)
{
    EchoStateTest *test = &diagnosis->echo_state;
    EchoVerdict verdict = echo_state_finish(test);
    Findings findings = {
        .verdict = diagnosis->diverged ? VERDICT_DIVERGES : verdict,
        .rows = diagnosis->rows,
        .values_out_of_range = diagnosis->values_out_of_range,
        .trials = test->forgotten,
        .mean_rows_to_forget = NAN,
        .most_rows_to_forget = NAN,
        .distance_at_washout = test->most_at_washout,
        .distance_left = diagnosis->diverged || diagnosis->rows == 0 ? NAN : test->trial.latest,
        .saturated_units = NAN,
        .dead_units = NAN,
        .window = deviation_of(diagnosis, &diagnosis->window_size),
        .one_step = deviation_of(diagnosis, &diagnosis->one_step),
        .closed_loop = deviation_of(diagnosis, &diagnosis->closed_loop),
    };
    if (findings.verdict == VERDICT_FORGETS) {
        findings.mean_rows_to_forget = (double)test->total_rows / (double)findings.trials;
        findings.most_rows_to_forget = (double)test->most_rows;
        findings.distance_left = test->most_left;
    }
    if (!diagnosis->diverged && diagnosis->unit_rows > 1)
        count_units(diagnosis, &findings);
    return findings;
}
