#include "tune/candidate.h"

#include <math.h>

#include "base/limits.h"
#include "base/memory.h"
#include "num/elementary.h"

/* Taps, or values in a window, beyond which a trial is slow and rarely better. */
enum { MOST_LAGGED_VALUES = 256 };

/* The slowest unit must pass so many time constants in the washout. */
#define TIME_CONSTANTS 3

typedef struct {
    const double *rungs;
    size_t count;
} Ladder;

#define LADDER(rungs) ((Ladder){rungs, COUNT_OF(rungs)})

static const double scales[] = {0.001, 0.002, 0.003, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1,
                                0.15,  0.25,  0.4,   0.6,   1,    1.5,  2.5,  4};
static const double gains[] = {0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 1, 1.1, 1.25, 1.5};
static const double leaks[] = {0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05,
                               0.1,   0.2,   0.3,   0.5,  0.7,  1};
static const double memories[] = {1, 2, 3, 4, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 96, 128};
static const double lags[] = {1, 2, 4, 8, 16, 32, 64, 128, 256};
static const double noises[] = {0, 1e-6, 1e-5, 1e-4, 3e-4, 0.001, 0.003, 0.01, 0.03, 0.1};
static const Activation activations[] = {ACTIVATION_TANH, ACTIVATION_SIN, ACTIVATION_SILU,
                                         ACTIVATION_RELU};

/* The value that lies `steps` rungs from the rung nearest to `value`. */
static double climb(Ladder ladder, double value, int steps)
{
    int at = 0, last = (int)ladder.count - 1;
    while (at < last && value > (ladder.rungs[at] + ladder.rungs[at + 1]) / 2)
        at++;
    at += steps;
    return ladder.rungs[at < 0 ? 0 : at > last ? last : at];
}

static double turned(double value, Ladder ladder, int steps)
{
    return steps != 0 ? climb(ladder, value, steps) : value;
}

static unsigned most_lags(const Space *space)
{
    const Recipe *defaults = &space->defaults;
    size_t room = MAX_SEARCHED_FEATURES - min_size(defaults->units, MAX_SEARCHED_FEATURES);
    size_t affordable = min_size(MOST_LAGGED_VALUES, room) / space->channel_count;
    return (unsigned)max_size(defaults->taps, min_size(affordable, space->washout));
}

/* All trials share one washout, so none may remember further back than it, or than the defaults. */
static void confine(const Space *space, Recipe *recipe)
{
    recipe->taps = (unsigned)min_size(recipe->taps, most_lags(space));
    if (recipe->kind == KIND_WINDOW) {
        recipe->memory = (unsigned)min_size(recipe->memory, most_lags(space));
        return;
    }
    double slowest = climb(LADDER(leaks), TIME_CONSTANTS / (space->washout + 1.), 0);
    recipe->leak.low = fmax(recipe->leak.low, fmin(slowest, space->defaults.leak.low));
    recipe->leak.high = fmax(recipe->leak.high, recipe->leak.low);
    recipe->input_scale.low = fmin(recipe->input_scale.low, recipe->input_scale.high);
    recipe->links = recipe->kind == KIND_RING ? UNSET : space->defaults.links;
}

typedef struct {
    Kind kind;
    unsigned memory;
    double gain;
    Range leak;
    Range scale; /* of a unit's whole drive, however many values feed it */
    double bias;
    unsigned taps; /* 0 keeps the default */
} Start;

static const Start starts[] = {
    {KIND_SHIFT, 0, 0.8, {0.5, 1}, {0.25, 1}, 0.6, 8},       /* quick and curved */
    {KIND_WINDOW, 10, .scale = {.high = 1}, 0.6, 8},         /* a smooth map of a few rows */
    {KIND_RING, 0, 0.9, {1, 1}, {0.05, 0.1}, 0.4, 0},        /* a long, nearly linear memory */
    {KIND_SHIFT, 0, 0.9, {0.02, 0.3}, {0.1, 0.6}, 0.6, 4},   /* slow */
    {KIND_SHIFT, 0, 0.9, {0.05, 1}, {0.03, 0.15}, 0.6, 16},  /* gentle */
    {KIND_SHIFT, 0, 0.7, {0.05, 1}, {0.4, 2.5}, 1, 2},       /* saturating */
    {KIND_WINDOW, 24, .scale = {.high = 0.6}, 1, 0},         /* a smooth map of many rows */
    {KIND_SHIFT, 0, 1.1, {0.2, 0.7}, {0.1, 0.6}, 0.4, 2},    /* ringing */
    {KIND_WINDOW, 3, .scale = {.high = 2.5}, 1, 4},          /* a sharp map of the latest rows */
    {KIND_SHIFT, 0, 0.5, {0.02, 1}, {0.1, 0.6}, 1, 0},       /* a bank of filters */
    {KIND_SHIFT, 0, 0.95, {0.7, 1}, {0.05, 0.25}, 0.25, 32}, /* quick and gentle */
};

size_t space_start_count(void)
{
    return COUNT_OF(starts) + 1;
}

static Recipe window_recipe(const Space *space, const Start *start)
{
    Recipe recipe = recipe_blank();
    recipe.kind = KIND_WINDOW;
    recipe.seed = space->defaults.seed;
    recipe.precision = space->defaults.precision;
    recipe.units = space->defaults.units;
    recipe.pool = space->defaults.pool;
    recipe.taps = space->defaults.taps;
    recipe.activation = ACTIVATION_TANH;
    recipe.weights = WEIGHTS_UNIFORM;
    recipe.memory = start->memory;
    double values = (double)(min_size(start->memory, most_lags(space)) * space->channel_count);
    recipe.weight_scale = climb(LADDER(scales), start->scale.high * sqrt(3 / values), 0);
    return recipe;
}

Candidate space_start(const Space *space, size_t index)
{
    Recipe recipe = space->defaults;
    if (index == 0)
        return (Candidate){recipe, 0};
    const Start *start = &starts[index - 1];
    if (start->kind == KIND_WINDOW) {
        recipe = window_recipe(space, start);
    } else {
        recipe.kind = start->kind;
        recipe.gain = (Range){start->gain, start->gain};
        recipe.leak = start->leak;
        recipe.input_scale = start->scale;
    }
    recipe.bias_scale = start->bias;
    if (start->taps > 0)
        recipe.taps = (unsigned)min_size(start->taps, recipe.taps);
    confine(space, &recipe);
    return (Candidate){recipe, 0};
}

Candidate space_largest(const Space *space)
{
    Recipe recipe = window_recipe(space, &(Start){.memory = most_lags(space)});
    recipe.taps = recipe.memory;
    recipe.bias_scale = 0;
    if (space->any_precision)
        recipe.precision = PRECISION_F64;
    return (Candidate){recipe, 0};
}

/* How often each knob is turned; 0 where the kind has none. */
static const unsigned classic_odds[KNOB_COUNT] = {
    [KNOB_SCALE] = 4,   [KNOB_SPREAD] = 2,     [KNOB_BIAS] = 3, [KNOB_GAIN] = 4,
    [KNOB_SLOWEST] = 3, [KNOB_FASTEST] = 2,    [KNOB_TAPS] = 2, [KNOB_NOISE] = 3,
    [KNOB_WIRING] = 1,  [KNOB_ACTIVATION] = 2,
};
static const unsigned window_odds[KNOB_COUNT] = {
    [KNOB_SCALE] = 4, [KNOB_BIAS] = 3,  [KNOB_MEMORY] = 4,
    [KNOB_TAPS] = 2,  [KNOB_NOISE] = 2, [KNOB_ACTIVATION] = 3,
};

static Knob draw_knob(const Space *space, const unsigned *odds, Random *random)
{
    for (;;) {
        Knob knob = (Knob)random_below(random, KNOB_COUNT);
        if (random_below(random, 4) < odds[knob] && (knob != KNOB_NOISE || space->closed_loop))
            return knob;
    }
}

Move space_draw_move(const Space *space, const Candidate *from, Random *random)
{
    const unsigned *odds = from->recipe.kind == KIND_WINDOW ? window_odds : classic_odds;
    Move move = {0};
    for (uint64_t turns = 1 + random_below(random, 2); turns > 0; turns--) {
        Knob knob = draw_knob(space, odds, random);
        int rungs = 1 + (int)random_below(random, knob == KNOB_NOISE ? 6 : 2);
        move.rungs[knob] = random_below(random, 2) ? rungs : -rungs;
    }
    return move;
}

static Activation turn_activation(Activation activation, int steps)
{
    int count = COUNT_OF(activations);
    for (int i = 0; i < count; i++)
        if (activations[i] == activation)
            return activations[((i + steps) % count + count) % count];
    return activation;
}

static void move_classic(const Space *space, Recipe *recipe, const int *rungs)
{
    recipe->input_scale.low =
        turned(recipe->input_scale.low, LADDER(scales), rungs[KNOB_SCALE] - rungs[KNOB_SPREAD]);
    recipe->input_scale.high = turned(recipe->input_scale.high, LADDER(scales), rungs[KNOB_SCALE]);
    recipe->gain.low = turned(recipe->gain.low, LADDER(gains), rungs[KNOB_GAIN]);
    recipe->gain.high = turned(recipe->gain.high, LADDER(gains), rungs[KNOB_GAIN]);
    recipe->leak.low = turned(recipe->leak.low, LADDER(leaks), rungs[KNOB_SLOWEST]);
    recipe->leak.high = turned(recipe->leak.high, LADDER(leaks), rungs[KNOB_FASTEST]);
    if (rungs[KNOB_WIRING] != 0)
        recipe->kind = rungs[KNOB_WIRING] > 0 ? KIND_RING : space->defaults.kind;
    /* An unbounded unit in a loop may run away on data that the search has not seen. */
    if (isfinite(activation_stable_gain(recipe->activation))) {
        recipe->gain.low = fmin(recipe->gain.low, 0.9);
        recipe->gain.high = fmin(recipe->gain.high, 0.9);
    }
}

Candidate space_move(const Space *space, const Candidate *from, Move move)
{
    Candidate to = *from;
    Recipe *recipe = &to.recipe;
    recipe->activation = turn_activation(recipe->activation, move.rungs[KNOB_ACTIVATION]);
    to.noise = turned(to.noise, LADDER(noises), move.rungs[KNOB_NOISE]);
    recipe->bias_scale = turned(recipe->bias_scale, LADDER(scales), move.rungs[KNOB_BIAS]);
    recipe->taps = (unsigned)turned(recipe->taps, LADDER(lags), move.rungs[KNOB_TAPS]);
    if (recipe->kind == KIND_WINDOW) {
        recipe->weight_scale = turned(recipe->weight_scale, LADDER(scales), move.rungs[KNOB_SCALE]);
        recipe->memory =
            (unsigned)turned(recipe->memory, LADDER(memories), move.rungs[KNOB_MEMORY]);
    } else {
        move_classic(space, recipe, move.rungs);
    }
    confine(space, recipe);
    return to;
}

bool candidate_same(const Candidate *a, const Candidate *b)
{
    return a->noise == b->noise && recipe_equal(&a->recipe, &b->recipe);
}

double penalty_shifted(double penalty, int decades)
{
    if (penalty == 0 || isinf(penalty))
        return penalty;
    int exponent = (int)floor(portable_log(penalty / 0.95) / M_LN10);
    double digit = round(penalty * portable_exp(-exponent * M_LN10)), power = 1;
    exponent += decades;
    for (int i = 0; i < abs(exponent); i++)
        power *= 10;
    return exponent < 0 ? digit / power : digit * power;
}
