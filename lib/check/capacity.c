#include "check/capacity.h"

#include <math.h>

#include "base/memory.h"
#include "kernel/dense.h"
#include "num/least_squares.h"
#include "num/random.h"
#include "reservoir/generate.h"
#include "reservoir/reservoir.h"

enum {
    MOST_UNITS = 2000,
    MOST_WEIGHT_BYTES = 32 << 20,
    FEWEST_USUAL_READOUTS = 100,
    MOST_USUAL_READOUTS = 1000,
    FEWEST_TRAINING_ROWS = 5000,
    TRAINING_ROWS_PER_UNIT = 5,
    FEWEST_TEST_ROWS = 1000,
};

/* Old inputs live in the state's faintest directions, so the least ridge that works is used. */
static const double ridges[] = {1e-14, 1e-11, 1e-8};

typedef struct {
    double guess, truth, guess_squares, truth_squares, products;
} Agreement;

typedef struct {
    const Spec *spec;
    const Reporter *reporter;
    size_t units, readouts;
    Reservoir *reservoir;
    void *state;
    Random random;
    double *history; /* the current inputs, then each readout's truth */
    double *origin;  /* a typical state: taking it off keeps the faint directions from rounding */
    double *centred;
    double *weights; /* a row for each readout */
    Agreement *agreements;
    double rows_done, rows_planned;
} Experiment;

static size_t usual_delays(const Spec *spec)
{
    size_t readouts = recipe_is_papers(&spec->recipe)
                          ? 2 * spec_window_length(spec)
                          : max_size(2 * spec->recipe.units, FEWEST_USUAL_READOUTS);
    return max_size(1, min_size(readouts, MOST_USUAL_READOUTS) / spec_channel_count(spec));
}

Capacity capacity_plan(const Spec *spec, unsigned delays)
{
    Capacity capacity = {.delays = delays == UNSET ? usual_delays(spec) : delays, .total = NAN};
    capacity.training_rows =
        max_size(FEWEST_TRAINING_ROWS, TRAINING_ROWS_PER_UNIT * (size_t)spec->recipe.units);
    /* Each readout scores 1 / test_rows by chance, so chance adds at most a half. */
    capacity.test_rows = max_size(FEWEST_TEST_ROWS, 2 * capacity.delays * spec_channel_count(spec));
    if (delays == 0)
        capacity.skipped = "no delays were asked for";
    else if (spec->recipe.units > MOST_UNITS)
        capacity.skipped = "it is not fitted for more than 2000 units";
    else if (spec_memory_bytes(spec) > MOST_WEIGHT_BYTES)
        capacity.skipped = "it is not fitted for more than 32 MiB of weights";
    return capacity;
}

double capacity_bytes(const Capacity *capacity, const Spec *spec)
{
    if (capacity->skipped)
        return 0;
    size_t units = spec->recipe.units, readouts = capacity->delays * spec_channel_count(spec);
    return least_squares_bytes(units + 1, readouts) +
           (double)(reservoir_state_bytes(spec) + (readouts + 2) * (units + 6) * sizeof(double));
}

/* False when the state diverges, here and below. */
static bool advance(Experiment *experiment)
{
    const Spec *spec = experiment->spec;
    memmove(experiment->history + spec_channel_count(spec), experiment->history,
            experiment->readouts * sizeof(double));
    noise_fill(&experiment->random, experiment->history, spec_channel_count(spec));
    if (!reservoir_step(experiment->reservoir, experiment->state, experiment->history))
        return false;
    for (size_t unit = 0; unit < experiment->units; unit++)
        experiment->centred[unit] =
            element_get(spec->recipe.precision, experiment->state, unit) - experiment->origin[unit];
    report_progress(experiment->reporter, "memory capacity", ++experiment->rows_done,
                    experiment->rows_planned);
    return true;
}

static bool warm_up(Experiment *experiment, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        if (!advance(experiment))
            return false;
    memcpy(experiment->origin, experiment->centred, experiment->units * sizeof(double));
    return true;
}

static double truth_of(const Experiment *experiment, size_t readout)
{
    return experiment->history[spec_channel_count(experiment->spec) + readout];
}

static bool gather(Experiment *experiment, LeastSquares *problem, size_t rows)
{
    for (size_t row = 0; row < rows; row++) {
        if (!advance(experiment))
            return false;
        for (size_t unit = 0; unit < experiment->units; unit++)
            *least_squares_feature(problem, unit) = experiment->centred[unit];
        *least_squares_feature(problem, experiment->units) = 1;
        for (size_t readout = 0; readout < experiment->readouts; readout++)
            *least_squares_target(problem, readout) = truth_of(experiment, readout);
        least_squares_next(problem);
    }
    return true;
}

/* The intercept is dropped, since a correlation does not see it. */
static bool solve(Experiment *experiment, LeastSquares *problem, double ridge)
{
    least_squares_penalise(problem, experiment->units, ridge);
    if (!least_squares_solve(problem, NULL))
        return false;
    for (size_t readout = 0; readout < experiment->readouts; readout++)
        for (size_t unit = 0; unit < experiment->units; unit++)
            experiment->weights[readout * experiment->units + unit] =
                least_squares_weight(problem, readout, unit);
    return true;
}

static bool test(Experiment *experiment, size_t rows)
{
    Dot *dot = dense_kernels()->dot[PRECISION_F64];
    for (size_t row = 0; row < rows; row++) {
        if (!advance(experiment))
            return false;
        for (size_t readout = 0; readout < experiment->readouts; readout++) {
            double guess = dot(experiment->weights + readout * experiment->units,
                               experiment->centred, experiment->units);
            double truth = truth_of(experiment, readout);
            Agreement *sums = &experiment->agreements[readout];
            sums->guess += guess;
            sums->truth += truth;
            sums->guess_squares += guess * guess;
            sums->truth_squares += truth * truth;
            sums->products += guess * truth;
        }
    }
    return true;
}

static double total_of(const Experiment *experiment, double rows)
{
    double total = 0;
    for (size_t readout = 0; readout < experiment->readouts; readout++) {
        const Agreement *sums = &experiment->agreements[readout];
        double shared = sums->products - sums->guess * sums->truth / rows;
        double spreads = (sums->guess_squares - sums->guess * sums->guess / rows) *
                         (sums->truth_squares - sums->truth * sums->truth / rows);
        if (spreads > 0)
            total += shared * shared / spreads;
    }
    return total;
}

/* If no ridge helps then no unit moves, and the weights stay zero, as does the capacity. */
static bool run(Experiment *experiment, Capacity *capacity, Error *error)
{
    size_t warming = experiment->spec->washout + capacity->delays;
    experiment->rows_planned = (double)(warming + capacity->test_rows);
    bool calm = true, solved = false;
    for (size_t i = 0; calm && !solved && i < COUNT_OF(ridges); i++) {
        experiment->rows_planned += (double)capacity->training_rows;
        LeastSquares problem = {0};
        bool opened =
            least_squares_open(&problem, experiment->units + 1, experiment->readouts, error);
        calm = opened && (i > 0 || warm_up(experiment, warming)) &&
               gather(experiment, &problem, capacity->training_rows);
        solved = calm && solve(experiment, &problem, ridges[i]);
        least_squares_close(&problem);
        if (!opened)
            return false;
    }
    if (calm && test(experiment, capacity->test_rows))
        capacity->total = total_of(experiment, (double)capacity->test_rows);
    else
        capacity->skipped = "the reservoir diverges on noise";
    return true;
}

bool capacity_measure(Capacity *capacity, const Spec *spec, uint64_t seed, const Reporter *reporter,
                      Error *error)
{
    if (capacity->skipped)
        return true;
    size_t units = spec->recipe.units, readouts = capacity->delays * spec_channel_count(spec);
    Experiment experiment = {
        .spec = spec,
        .reporter = reporter,
        .units = units,
        .readouts = readouts,
        .reservoir = reservoir_open(spec, error),
        .state = allocate_vectors(reservoir_state_bytes(spec), 1, error),
        .history = allocate(spec_channel_count(spec) + readouts, sizeof(double), error),
        .origin = allocate(units, sizeof(double), error),
        .centred = allocate(units, sizeof(double), error),
        .weights = allocate(readouts * units, sizeof(double), error),
        .agreements = allocate(readouts, sizeof(Agreement), error),
    };
    random_start(&experiment.random, seed, "capacity inputs");
    bool ok = experiment.reservoir && experiment.state && experiment.history && experiment.origin &&
              experiment.centred && experiment.weights && experiment.agreements &&
              run(&experiment, capacity, error);
    reservoir_close(experiment.reservoir);
    free(experiment.state);
    free(experiment.history);
    free(experiment.origin);
    free(experiment.centred);
    free(experiment.weights);
    free(experiment.agreements);
    return ok;
}
