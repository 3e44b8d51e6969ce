#include "outlook/outlook.h"

#include <math.h>

#include "base/memory.h"
#include "fit/angle_targets.h"

_Static_assert((int)OUTLOOK_SEASONS == (int)MAX_SEASONS, "a plan holds every season");

enum { INPUTS_PER_MIXER = 4 };
#define MIXER_BIAS 0.7

static const BlockType block_outlook = {.group = GROUP_TAPS},
                       block_mixers = {.group = GROUP_MIXERS};

static bool is_target(const Goal *goal, size_t input)
{
    bool target = false;
    for (size_t i = 0; i < goal->target_count; i++)
        target |= goal->targets[i].input == input;
    return target;
}

/* A lone target has its series, and need not be among the past channels too. */
static bool is_past(const Spec *spec, const Goal *goal, size_t input)
{
    return !spec->inputs[input].known && (goal->target_count > 1 || !is_target(goal, input));
}

OutlookPlan outlook_plan(const Spec *spec, const Goal *goal)
{
    OutlookPlan plan = {spec->outlook.season_count, .running_rows = spec_running_rows(spec),
                        .step = spec->every};
    Bands bands = goal_bands(goal);
    for (size_t i = 0; i < bands.count; i++)
        plan.history =
            max_size(plan.history, bands.at[i].furthest - bands.at[i].nearest + DUE_LAGS);
    for (size_t i = 0; i < plan.season_count; i++) {
        plan.periods[i] = spec->outlook.periods[i];
        plan.history = max_size(plan.history, plan.periods[i] + 1);
    }
    for (size_t i = 0; i < spec->input_count; i++) {
        plan.known_count += spec->inputs[i].known ? input_channel_count(&spec->inputs[i]) : 0;
        plan.past_count += is_past(spec, goal, i) ? input_channel_count(&spec->inputs[i]) : 0;
    }
    return plan;
}

Blocks outlook_blocks(const Spec *spec, const Goal *goal)
{
    OutlookPlan plan = outlook_plan(spec, goal);
    Blocks blocks = spec_blocks(spec);
    blocks_set(&blocks, BLOCK_OUTLOOK, &block_outlook, origin_width(&plan) + due_width(&plan));
    blocks_set(&blocks, BLOCK_MIXERS, &block_mixers,
               spec->outlook.mixers ? spec->outlook.mixers : DEFAULT_MIXERS);
    return blocks;
}

static size_t others_at(const Spec *spec)
{
    return input_state_layout(spec).end / sizeof(double);
}

static size_t target_series_at(const Outlook *outlook, size_t target)
{
    return outlook->others_at + known_series_at(&outlook->plan, outlook->plan.known_count + target);
}

size_t outlook_state_size(const Spec *spec, const Goal *goal)
{
    return target_series_at(
        &(Outlook){.plan = outlook_plan(spec, goal), .others_at = others_at(spec)},
        goal->target_count);
}

double outlook_memory_bytes(const Spec *spec, const Goal *goal)
{
    OutlookPlan plan = outlook_plan(spec, goal);
    Blocks blocks = outlook_blocks(spec, goal);
    size_t mixers = round_up(blocks.at[BLOCK_MIXERS].size.width, STEP_TILE);
    return (double)((mixed_width(&plan) + 1) * mixers + goal_reach(goal) * plan.known_count +
                    2 * blocks.features) *
           sizeof(double);
}

/* Each mixer has a few inputs, and weights of length 1. */
static void draw_mixers(const Spec *spec, const Layer *layer, void *bias, void *weights,
                        double *drawn)
{
    Precision precision = spec->recipe.precision;
    Random random;
    random_start(&random, spec->recipe.seed, "mixers");
    for (size_t mixer = 0; mixer < layer->units; mixer++) {
        memset(drawn, 0, layer->inputs * sizeof *drawn);
        for (size_t i = 0; i < INPUTS_PER_MIXER; i++) {
            size_t input = (size_t)random_below(&random, layer->inputs);
            drawn[input] = random_normal(&random);
        }
        double squares = 0;
        for (size_t i = 0; i < layer->inputs; i++)
            squares += drawn[i] * drawn[i];
        for (size_t i = 0; i < layer->inputs; i++)
            element_set(precision, weights, i * layer->stride + mixer, drawn[i] / sqrt(squares));
        element_set(precision, bias, mixer, MIXER_BIAS * random_normal(&random));
    }
}

bool outlook_open(Outlook *outlook, const Spec *spec, const Goal *goal, Error *error)
{
    *outlook = (Outlook){spec,
                         goal,
                         outlook_plan(spec, goal),
                         goal_bands(goal),
                         outlook_blocks(spec, goal),
                         .kernel = step_kernel(cpu_kernel(), spec->recipe.precision),
                         .others_at = others_at(spec)};
    const OutlookPlan *plan = &outlook->plan;
    size_t bytes = precision_bytes(spec->recipe.precision),
           mixers = outlook->blocks.at[BLOCK_MIXERS].size.width;
    Layer *layer = &outlook->mixers;
    *layer =
        (Layer){mixers, round_up(mixers, STEP_TILE), ACTIVATION_RELU, .inputs = mixed_width(plan)};
    char *weights = outlook->mixer_weights =
        allocate_vectors((1 + layer->inputs) * layer->stride, bytes, error);
    if (!weights || !input_stage_open(&outlook->stage, spec, 0, 0, error) ||
        !(outlook->channels = allocate(spec_channel_count(spec), sizeof(double), error)) ||
        !(outlook->path = allocate(goal_reach(goal), plan->known_count * sizeof(double), error)) ||
        !(outlook->wide =
              allocate(outlook->blocks.at[BLOCK_OUTLOOK].size.width, sizeof(double), error)) ||
        !(outlook->mixed = allocate(layer->inputs, sizeof(double), error)) ||
        !(outlook->mixer_inputs = allocate(layer->inputs, bytes, error)) ||
        !(outlook->vector = allocate_vectors(outlook->blocks.features, bytes, error)))
        return false;
    layer->bias = weights;
    layer->input_weights = weights + layer->stride * bytes;
    draw_mixers(spec, layer, weights, weights + layer->stride * bytes, outlook->mixed);
    return true;
}

void outlook_close(Outlook *outlook)
{
    input_stage_close(&outlook->stage);
    free(outlook->mixer_weights);
    free(outlook->channels);
    free(outlook->path);
    free(outlook->wide);
    free(outlook->mixed);
    free(outlook->mixer_inputs);
    free(outlook->vector);
    *outlook = (Outlook){0};
}

static double *add_channels(const Outlook *outlook, size_t input, const double *scaled, double *out)
{
    const InputRule *rule = &outlook->stage.rules[input];
    for (unsigned part = 0; part < rule->channel_count; part++)
        *out++ = clipped(scaled[input_channel(rule, input, part)], LARGEST_FEATURE);
    return out;
}

/* An angle's series goes on past a whole turn, so that it never jumps. */
static void step_targets(const Outlook *outlook, double *state, const double *values)
{
    const Goal *goal = outlook->goal;
    for (size_t i = 0; i < goal->target_count; i++) {
        const Target *target = &goal->targets[i];
        if (target->input == NOT_AN_INPUT)
            continue;
        double *series = state + target_series_at(outlook, i);
        double value = values ? values[target->input] : NAN,
               last = series_back(&outlook->plan, series, 0);
        series_add(&outlook->plan, series,
                   target->angle ? last + angle_nearest(value - last) : value);
    }
}

void outlook_step(Outlook *outlook, double *state, const double *values, double local_time)
{
    const Spec *spec = outlook->spec;
    InputState *inputs = (InputState *)state;
    if (inputs->time == 0) /* starting sets it to NaN, and here it has no other use */
        input_state_start(spec, inputs);
    const double *scaled = input_stage_hold(&outlook->stage, inputs, values);
    double *out = outlook->channels;
    for (size_t i = 0; i < spec->input_count; i++)
        out = spec->inputs[i].known ? add_channels(outlook, i, scaled, out) : out;
    for (size_t i = 0; i < spec->input_count; i++)
        out = is_past(spec, outlook->goal, i) ? add_channels(outlook, i, scaled, out) : out;
    outlook_add(&outlook->plan, state + outlook->others_at, outlook->channels, local_time);
    step_targets(outlook, state, values);
}

void outlook_set_ahead(Outlook *outlook, const double *state, size_t ahead, const double *values)
{
    const Spec *spec = outlook->spec;
    const OutlookPlan *plan = &outlook->plan;
    Origin origin = {plan, .others = state + outlook->others_at, .path = outlook->path};
    for (size_t i = 0, known = 0; known < plan->known_count; i++) {
        const InputRule *rule = &outlook->stage.rules[i];
        for (unsigned part = 0; spec->inputs[i].known && part < rule->channel_count;
             part++, known++)
            outlook->path[(ahead - 1) * plan->known_count + known] =
                values && !isnan(values[i])
                    ? clipped(input_derive(rule, values[i], part), LARGEST_FEATURE)
                    : origin_known(&origin, known, ahead, 1);
    }
}

static void *vector_at(const Outlook *outlook, size_t feature)
{
    return (char *)outlook->vector + feature * precision_bytes(outlook->spec->recipe.precision);
}

static void narrow(const Outlook *outlook, void *to, const double *from, const double *end)
{
    if (outlook->spec->recipe.precision == PRECISION_F32)
        for (size_t i = 0; from + i < end; i++)
            element_narrow(PRECISION_F32, to, i, from[i]);
    else
        for (size_t i = 0; from + i < end; i++)
            element_narrow(PRECISION_F64, to, i, from[i]);
}

void outlook_begin(Outlook *outlook, const double *state, size_t target, const void *features)
{
    const Spec *spec = outlook->spec;
    uint32_t input = outlook->goal->targets[target].input;
    Origin *origin = &outlook->origin;
    *origin = (Origin){&outlook->plan, NULL, state + outlook->others_at, outlook->path, .unit = 1};
    if (input != NOT_AN_INPUT) {
        origin->series = state + target_series_at(outlook, target);
        origin->centre = spec->inputs[input].offset;
        origin->unit = spec->inputs[input].scale;
    }
    origin_settle(origin,
                  spec->outlook.scale == SCALE_RUNNING || outlook->goal->targets[target].angle);
    size_t first = outlook->blocks.at[BLOCK_OUTLOOK].first;
    outlook->kernel->move(outlook->vector, features, first);
    narrow(outlook, vector_at(outlook, first), outlook->wide,
           origin_features(origin, outlook->wide));
}

const void *outlook_features(Outlook *outlook, const Band *band, size_t horizon_index)
{
    const Origin *origin = &outlook->origin;
    size_t horizon = outlook->goal->horizons[horizon_index];
    size_t first = outlook->blocks.at[BLOCK_OUTLOOK].first + origin_width(&outlook->plan);
    narrow(outlook, vector_at(outlook, first), outlook->wide,
           due_features(origin, horizon, band->furthest, outlook->wide));
    narrow(outlook, outlook->mixer_inputs, outlook->mixed,
           due_mixed(origin, horizon, outlook->wide, outlook->mixed));
    void *mixers = vector_at(outlook, outlook->blocks.at[BLOCK_MIXERS].first);
    (void)outlook->kernel->expand(&outlook->mixers, outlook->mixer_inputs, 1,
                                  &mixers); /* its inputs are clipped */
    return outlook->vector;
}

double outlook_to_units(const Outlook *outlook, size_t target, double value)
{
    return target_miss(&outlook->goal->targets[target], value, outlook->origin.anchor) /
           outlook->origin.unit;
}

double outlook_from_units(const Outlook *outlook, size_t target, double units)
{
    const Target *of = &outlook->goal->targets[target];
    double value = outlook->origin.anchor + outlook->origin.unit * units;
    return of->angle ? angle_from(of->turn_start, value) : value;
}
