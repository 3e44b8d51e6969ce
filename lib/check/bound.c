#include "check/bound.h"

#include <math.h>

#include "num/elementary.h"

#define THEOREM_WEIGHT_SCALE 0.5

static double window_size(const Theorem *theorem)
{
    return theorem->memory * theorem->inputs;
}

/* log(4 * events / delta), in two parts so that a tiny delta cannot overflow it. */
static double confidence(const Theorem *theorem, double events)
{
    return portable_log(4 * events) - portable_log(theorem->delta);
}

/* The factor that C and c share. */
static double spread(const Theorem *theorem)
{
    double size = window_size(theorem);
    return (size + 1) * (4 * sqrt(size + 1) + sqrt(confidence(theorem, size)));
}

double bound_error_constant(const Theorem *theorem)
{
    double loop_gain = 3 * theorem->memory * window_size(theorem) + 1;
    return sqrt(2) * theorem->density * loop_gain * spread(theorem);
}

double bound_size_constant(const Theorem *theorem)
{
    double root = theorem->memory * spread(theorem);
    return 1152 * root * root;
}

double bound_tail(const Theorem *theorem)
{
    return theorem->tail * portable_exp(-theorem->decay * theorem->memory);
}

/* The smallest n with n / log(n + 1) >= ratio. The iteration climbs to it and never passes it. */
static double units_at_ratio(double ratio)
{
    double units = ceil(ratio);
    while (isfinite(units)) {
        double next = ceil(ratio * portable_log(units + 1));
        if (next <= units)
            break;
        units = next;
    }
    return units;
}

double bound_fewest_units(const Theorem *theorem)
{
    return units_at_ratio(bound_size_constant(theorem));
}

/* Lemma IV.3 with |g| <= 1 on the cube of radius 2, for `events` functions at once. */
static double sampling_error(const Theorem *theorem, double units, double events)
{
    double size = window_size(theorem) + 1;
    double expected = 4 * sqrt(size * portable_log(units + 1) / units);
    return sqrt(2) * size * (expected + sqrt(confidence(theorem, events) / units));
}

double bound_readout_error(const Theorem *theorem, double units)
{
    return theorem->density * sampling_error(theorem, units, 1);
}

double bound_decoder_error(const Theorem *theorem, double units)
{
    return 12 * sampling_error(theorem, units, window_size(theorem));
}

double bound_proof_total(const Theorem *theorem, double units)
{
    double sensitivity = theorem->density * theorem->memory * window_size(theorem) / 4;
    return bound_readout_error(theorem, units) + sensitivity * bound_decoder_error(theorem, units) +
           bound_tail(theorem);
}

double bound_total(const Theorem *theorem, double units)
{
    return bound_error_constant(theorem) * sqrt(portable_log(units + 1) / units) +
           bound_tail(theorem);
}

double bound_units_for(const Theorem *theorem, double epsilon)
{
    double room = epsilon - bound_tail(theorem);
    if (room <= 0)
        return INFINITY;
    double root = bound_error_constant(theorem) / room;
    return units_at_ratio(fmax(root * root, bound_size_constant(theorem)));
}

double bound_memory_for_units(const Theorem *theorem, double units)
{
    return fmax(1, round(portable_log(units) / (2 * theorem->decay)));
}

double bound_memory_for_error(const Theorem *theorem, double epsilon, unsigned most)
{
    Theorem trial = *theorem;
    double best = most;
    double fewest = INFINITY;
    for (unsigned memory = 1; memory <= most; memory++) {
        trial.memory = memory;
        double units = bound_units_for(&trial, epsilon);
        if (units < fewest) {
            fewest = units;
            best = memory;
        } else if (isfinite(fewest)) {
            break; /* the need falls while the tail shrinks, then rises for good */
        }
    }
    return best;
}

const char *bound_exclusion(const Recipe *recipe)
{
    if (recipe->kind != KIND_UNIVERSAL)
        return "the theorem is about --kind universal";
    if (recipe->activation != ACTIVATION_RELU || recipe->decoder != DECODER_TRANSPOSE)
        return "the theorem is about relu with the transpose decoder";
    if (recipe->weights != WEIGHTS_UNIFORM || recipe->weight_scale != THEOREM_WEIGHT_SCALE ||
        recipe->bias_scale != THEOREM_WEIGHT_SCALE)
        return "the theorem is about weights and biases uniform on [-1/2, 1/2]";
    if (recipe->units < 2)
        return "the theorem needs at least 2 units";
    return NULL;
}
