#include "check/echo_state.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "num/noise.h"

enum { LEAST_PATIENCE = 1000, PATIENCE_WASHOUTS = 10, ROUNDINGS = 16 };

bool echo_test_open(EchoTest *echo_test, const Spec *spec, Reservoir *reservoir, uint64_t seed,
                    Error *error)
{
    *echo_test =
        (EchoTest){.spec = spec, .reservoir = reservoir, .most_left = NAN, .most_at_washout = NAN};
    random_start(&echo_test->random, seed, "check starts");
    echo_test->twin = allocate_vectors(reservoir_state_bytes(spec), 1, error);
    echo_test->noise = allocate(spec->input_count, sizeof *echo_test->noise, error);
    return echo_test->twin && echo_test->noise;
}

void echo_test_close(EchoTest *echo_test)
{
    free(echo_test->twin);
    free(echo_test->noise);
}

uint64_t echo_test_patience(const Spec *spec)
{
    uint64_t washouts = (uint64_t)spec->washout * PATIENCE_WASHOUTS;
    return washouts > LEAST_PATIENCE ? washouts : LEAST_PATIENCE;
}

typedef struct {
    double size, difference; /* rms, of the state and of the twin less the state */
} Gap;

static Gap gap_to(const EchoTest *echo_test, const void *state)
{
    const Recipe *recipe = &echo_test->spec->recipe;
    double squares = 0, differences = 0;
    for (size_t unit = 0; unit < recipe->units; unit++) {
        double value = element_get(recipe->precision, state, unit);
        double difference = element_get(recipe->precision, echo_test->twin, unit) - value;
        squares += value * value;
        differences += difference * difference;
    }
    return (Gap){sqrt(squares / recipe->units), sqrt(differences / recipe->units)};
}

/* A decoder promises nothing about a state that no window gives, so the twin gets another past. */
static bool start_from_other_inputs(EchoTest *echo_test)
{
    const Spec *spec = echo_test->spec;
    memset(echo_test->twin, 0, reservoir_state_bytes(spec));
    for (unsigned row = 0; row < spec->recipe.memory; row++) {
        noise_fill(&echo_test->random, echo_test->noise, spec->input_count);
        if (!reservoir_step(echo_test->reservoir, echo_test->twin, echo_test->noise))
            return false;
    }
    return true;
}

static void start_anywhere(EchoTest *echo_test, const void *state)
{
    const Recipe *recipe = &echo_test->spec->recipe;
    double reach = fmax(1, gap_to(echo_test, state).size);
    for (size_t unit = 0; unit < recipe->units; unit++)
        element_set(recipe->precision, echo_test->twin, unit,
                    random_uniform(&echo_test->random, -reach, reach));
}

bool echo_test_before_step(EchoTest *echo_test, const void *state)
{
    if (echo_test->trial.rows > 0)
        return true;
    if (!recipe_is_papers(&echo_test->spec->recipe))
        start_anywhere(echo_test, state);
    else if (!start_from_other_inputs(echo_test))
        return false;
    echo_test->trial = (TwinRun){.first = gap_to(echo_test, state).difference, .next_half = 0.5};
    return true;
}

/* A difference that is mere rounding of a large state counts as forgotten. */
static double distance_to(const EchoTest *echo_test, const void *state)
{
    Gap gap = gap_to(echo_test, state);
    bool wide = echo_test->spec->recipe.precision == PRECISION_F64;
    double rounding = ROUNDINGS * (wide ? DBL_EPSILON : FLT_EPSILON) * gap.size;
    double scale = fmax(echo_test->trial.first, rounding / FORGOTTEN_DISTANCE);
    return gap.difference / fmax(scale, FLT_MIN);
}

static void count_forgotten(EchoTest *echo_test)
{
    uint64_t rows = echo_test->trial.rows_apart + 1;
    echo_test->forgotten++;
    echo_test->total_rows += rows;
    if (rows > echo_test->most_rows)
        echo_test->most_rows = rows;
    echo_test->most_left = fmax(echo_test->most_left, echo_test->trial.latest);
    echo_test->trial.rows = 0;
}

bool echo_test_after_step(EchoTest *echo_test, const void *state, const double *inputs)
{
    if (echo_test->stuck)
        return true;
    if (!reservoir_step(echo_test->reservoir, echo_test->twin, inputs))
        return false;
    TwinRun *trial = &echo_test->trial;
    uint64_t washout = echo_test->spec->washout;
    trial->latest = distance_to(echo_test, state);
    if (trial->rows++ == washout)
        echo_test->most_at_washout = fmax(echo_test->most_at_washout, trial->latest);
    while (trial->latest <= trial->next_half && trial->next_half > FORGOTTEN_DISTANCE / 2) {
        trial->next_half /= 2;
        trial->halved_at = trial->rows;
    }
    if (trial->latest > FORGOTTEN_DISTANCE) {
        trial->rows_apart = trial->rows;
        echo_test->stuck = trial->rows - trial->halved_at >= echo_test_patience(echo_test->spec);
    } else if (trial->rows > washout && trial->rows >= 2 * (trial->rows_apart + 1)) {
        count_forgotten(echo_test); /* chaos can come close by chance, but does not stay */
    }
    return true;
}

void echo_test_finish(EchoTest *echo_test)
{
    const TwinRun *trial = &echo_test->trial;
    if (echo_test->forgotten == 0 && trial->rows > echo_test->spec->washout &&
        trial->rows > trial->rows_apart)
        count_forgotten(echo_test);
}
