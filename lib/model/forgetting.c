#include "model/forgetting.h"

#include <float.h>
#include <math.h>

#include "base/memory.h"
#include "num/noise.h"

enum { LEAST_PATIENCE = 1000, PATIENCE_WASHOUTS = 10, ROUNDINGS = 16 };

bool forgetting_open(Forgetting *forgetting, const Spec *spec, Reservoir *reservoir, uint64_t seed,
                     Error *error)
{
    *forgetting = (Forgetting){
        .spec = spec, .reservoir = reservoir, .most_left = NAN, .most_at_washout = NAN};
    random_start(&forgetting->random, seed, "check starts");
    forgetting->twin = allocate_vectors(reservoir_state_bytes(spec), 1, error);
    forgetting->noise = allocate(spec->input_count, sizeof *forgetting->noise, error);
    return forgetting->twin && forgetting->noise;
}

void forgetting_close(Forgetting *forgetting)
{
    free(forgetting->twin);
    free(forgetting->noise);
}

uint64_t forgetting_patience(const Spec *spec)
{
    uint64_t washouts = (uint64_t)spec->washout * PATIENCE_WASHOUTS;
    return washouts > LEAST_PATIENCE ? washouts : LEAST_PATIENCE;
}

typedef struct {
    double size, difference; /* rms, of the state and of the twin less the state */
} Gap;

static Gap gap_to(const Forgetting *forgetting, const void *state)
{
    const Recipe *recipe = &forgetting->spec->recipe;
    double squares = 0, differences = 0;
    for (size_t unit = 0; unit < recipe->units; unit++) {
        double value = element_get(recipe->precision, state, unit);
        double difference = element_get(recipe->precision, forgetting->twin, unit) - value;
        squares += value * value;
        differences += difference * difference;
    }
    return (Gap){sqrt(squares / recipe->units), sqrt(differences / recipe->units)};
}

/* A decoder promises nothing about a state that no window gives, so the twin gets another past. */
static bool start_from_other_inputs(Forgetting *forgetting)
{
    const Spec *spec = forgetting->spec;
    memset(forgetting->twin, 0, reservoir_state_bytes(spec));
    for (unsigned row = 0; row < spec->recipe.memory; row++) {
        noise_fill(&forgetting->random, forgetting->noise, spec->input_count);
        if (!reservoir_step(forgetting->reservoir, forgetting->twin, forgetting->noise))
            return false;
    }
    return true;
}

static void start_anywhere(Forgetting *forgetting, const void *state)
{
    const Recipe *recipe = &forgetting->spec->recipe;
    double reach = fmax(1, gap_to(forgetting, state).size);
    for (size_t unit = 0; unit < recipe->units; unit++)
        element_set(recipe->precision, forgetting->twin, unit,
                    random_uniform(&forgetting->random, -reach, reach));
}

bool forgetting_before_step(Forgetting *forgetting, const void *state)
{
    if (forgetting->trial.rows > 0)
        return true;
    if (!recipe_is_papers(&forgetting->spec->recipe))
        start_anywhere(forgetting, state);
    else if (!start_from_other_inputs(forgetting))
        return false;
    forgetting->trial = (Trial){.first = gap_to(forgetting, state).difference, .next_half = 0.5};
    return true;
}

/* A difference that is mere rounding of a large state counts as forgotten. */
static double distance_to(const Forgetting *forgetting, const void *state)
{
    Gap gap = gap_to(forgetting, state);
    bool wide = forgetting->spec->recipe.precision == PRECISION_F64;
    double rounding = ROUNDINGS * (wide ? DBL_EPSILON : FLT_EPSILON) * gap.size;
    double scale = fmax(forgetting->trial.first, rounding / FORGOTTEN_DISTANCE);
    return gap.difference / fmax(scale, FLT_MIN);
}

static void count_forgotten(Forgetting *forgetting)
{
    uint64_t rows = forgetting->trial.rows_apart + 1;
    forgetting->forgotten++;
    forgetting->total_rows += rows;
    if (rows > forgetting->most_rows)
        forgetting->most_rows = rows;
    forgetting->most_left = fmax(forgetting->most_left, forgetting->trial.latest);
    forgetting->trial.rows = 0;
}

bool forgetting_after_step(Forgetting *forgetting, const void *state, const double *inputs)
{
    if (forgetting->stuck)
        return true;
    if (!reservoir_step(forgetting->reservoir, forgetting->twin, inputs))
        return false;
    Trial *trial = &forgetting->trial;
    uint64_t washout = forgetting->spec->washout;
    trial->latest = distance_to(forgetting, state);
    if (trial->rows++ == washout)
        forgetting->most_at_washout = fmax(forgetting->most_at_washout, trial->latest);
    while (trial->latest <= trial->next_half && trial->next_half > FORGOTTEN_DISTANCE / 2) {
        trial->next_half /= 2;
        trial->halved_at = trial->rows;
    }
    if (trial->latest > FORGOTTEN_DISTANCE) {
        trial->rows_apart = trial->rows;
        forgetting->stuck = trial->rows - trial->halved_at >= forgetting_patience(forgetting->spec);
    } else if (trial->rows > washout && trial->rows >= 2 * (trial->rows_apart + 1)) {
        count_forgotten(forgetting); /* chaos can come close by chance, but does not stay */
    }
    return true;
}

void forgetting_finish(Forgetting *forgetting)
{
    const Trial *trial = &forgetting->trial;
    if (forgetting->forgotten == 0 && trial->rows > forgetting->spec->washout &&
        trial->rows > trial->rows_apart)
        count_forgotten(forgetting);
}
