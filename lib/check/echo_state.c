#include "check/echo_state.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "num/random.h"

enum { LEAST_PATIENCE = 1000, PATIENCE_WASHOUTS = 10, ROUNDINGS = 16 };

bool echo_state_open(EchoStateTest *test, const Spec *spec, Reservoir *reservoir, uint64_t seed,
                     Error *error)
{
    *test = (EchoStateTest){
        .spec = spec, .reservoir = reservoir, .most_left = NAN, .most_at_washout = NAN};
    random_start(&test->random, seed, "check starts");
    test->twin = allocate_vectors(reservoir_state_bytes(spec), 1, error);
    test->noise = allocate(spec_channel_count(spec), sizeof *test->noise, error);
    return test->twin && test->noise;
}

void echo_state_close(EchoStateTest *test)
{
    free(test->twin);
    free(test->noise);
}

uint64_t echo_state_patience(const Spec *spec)
{
    uint64_t washouts = (uint64_t)spec->washout * PATIENCE_WASHOUTS;
    return washouts > LEAST_PATIENCE ? washouts : LEAST_PATIENCE;
}

typedef struct {
    double size, difference; /* rms, of the state and of the twin less the state */
} Gap;

static Gap gap_to(const EchoStateTest *test, const void *state)
{
    const Recipe *recipe = &test->spec->recipe;
    double squares = 0, differences = 0;
    for (size_t unit = 0; unit < recipe->units; unit++) {
        double value = element_get(recipe->precision, state, unit);
        double difference = element_get(recipe->precision, test->twin, unit) - value;
        squares += value * value;
        differences += difference * difference;
    }
    return (Gap){sqrt(squares / recipe->units), sqrt(differences / recipe->units)};
}

/* A decoder promises nothing about a state that no window gives, so the twin gets another past. */
static bool start_from_other_inputs(EchoStateTest *test)
{
    const Spec *spec = test->spec;
    memset(test->twin, 0, reservoir_state_bytes(spec));
    for (unsigned row = 0; row < recipe_span(&spec->recipe); row++) {
        noise_fill(&test->random, test->noise, spec_channel_count(spec));
        if (!reservoir_step(test->reservoir, test->twin, test->noise))
            return false;
    }
    return true;
}

static void start_anywhere(EchoStateTest *test, const void *state)
{
    const Recipe *recipe = &test->spec->recipe;
    double reach = fmax(1, gap_to(test, state).size);
    for (size_t unit = 0; unit < recipe->units; unit++)
        element_set(recipe->precision, test->twin, unit,
                    random_uniform(&test->random, -reach, reach));
}

bool echo_state_before_step(EchoStateTest *test, const void *state)
{
    if (test->trial.rows > 0)
        return true;
    if (test->spec->recipe.memory == UNSET)
        start_anywhere(test, state);
    else if (!start_from_other_inputs(test))
        return false;
    test->trial = (TwinRun){.first = gap_to(test, state).difference, .next_half = 0.5};
    return true;
}

/* A difference that is mere rounding of a large state counts as forgotten. */
static double distance_to(const EchoStateTest *test, const void *state)
{
    Gap gap = gap_to(test, state);
    bool wide = test->spec->recipe.precision == PRECISION_F64;
    double rounding = ROUNDINGS * (wide ? DBL_EPSILON : FLT_EPSILON) * gap.size;
    double scale = fmax(test->trial.first, rounding / FORGOTTEN_DISTANCE);
    return gap.difference / fmax(scale, FLT_MIN);
}

static void count_forgotten(EchoStateTest *test)
{
    uint64_t rows = test->trial.rows_apart + 1;
    test->forgotten++;
    test->total_rows += rows;
    if (rows > test->most_rows)
        test->most_rows = rows;
    test->most_left = fmax(test->most_left, test->trial.latest);
    test->trial.rows = 0;
}

bool echo_state_after_step(EchoStateTest *test, const void *state, const double *inputs)
{
    if (test->stuck)
        return true;
    if (!reservoir_step(test->reservoir, test->twin, inputs))
        return false;
    TwinRun *trial = &test->trial;
    uint64_t washout = test->spec->washout;
    trial->latest = distance_to(test, state);
    if (trial->rows++ == washout)
        test->most_at_washout = fmax(test->most_at_washout, trial->latest);
    while (trial->latest <= trial->next_half && trial->next_half > FORGOTTEN_DISTANCE / 2) {
        trial->next_half /= 2;
        trial->halved_at = trial->rows;
    }
    if (trial->latest > FORGOTTEN_DISTANCE) {
        trial->rows_apart = trial->rows;
        test->stuck = trial->rows - trial->halved_at >= echo_state_patience(test->spec);
    } else if (trial->rows > washout && trial->rows >= 2 * (trial->rows_apart + 1)) {
        count_forgotten(test); /* chaos can come close by chance, but does not stay */
    }
    return true;
}

EchoVerdict echo_state_finish(EchoStateTest *test)
{
    const TwinRun *trial = &test->trial;
    if (test->forgotten == 0 && trial->rows > test->spec->washout &&
        trial->rows > trial->rows_apart)
        count_forgotten(test);
    if (test->stuck)
        return VERDICT_REMEMBERS;
    return test->forgotten > 0 ? VERDICT_FORGETS : VERDICT_UNDECIDED;
}
