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

size_t outlook_state_size(const Spec *spec, const Goal *goal)
{
    OutlookPlan plan = outlook_plan(spec, goal);
    return others_at(spec) + target_series_at(&plan, goal->target_count);
}

size_t outlook_scratch_size(const OutlookPlan *plan)
{
    return max_size(max_size(plan->known_count + plan->past_count, origin_width(plan)),
                    due_width(plan) + mixed_width(plan));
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

static void make_rules(Outlook *outlook)
{
    const Spec *spec = outlook->spec;
    const Goal *goal = outlook->goal;
    for (size_t i = 0; i < spec->input_count; i++)
        outlook->uses[i] = spec->inputs[i].known    ? USE_KNOWN
                           : is_past(spec, goal, i) ? USE_PAST
                                                    : USE_AS_TARGET_ONLY;
    for (size_t i = 0; i < goal->target_count; i++) {
        const Target *target = &goal->targets[i];
        outlook->targets[i] =
            (TargetRule){target->turn_start, target->input, target->input != NOT_AN_INPUT,
                         target->angle, spec->outlook.scale == SCALE_RUNNING || target->angle};
    }
    const Block *mixers = &outlook->blocks.at[BLOCK_MIXERS];
    outlook->rules = (OutlookRules){&outlook->plan,
                                    spec->input_count,
                                    goal->target_count,
                                    outlook->stage.rules,
                                    outlook->uses,
                                    outlook->targets,
                                    outlook->blocks.at[BLOCK_OUTLOOK].first,
                                    mixers->first,
                                    {mixers->size.width, round_up(mixers->size.width, STEP_TILE),
                                     ACTIVATION_RELU, .inputs = mixed_width(&outlook->plan)}};
}

bool outlook_open(Outlook *outlook, const Spec *spec, const Goal *goal, Error *error)
{
    *outlook = (Outlook){spec,
                         goal,
                         outlook_plan(spec, goal),
                         goal_bands(goal),
                         outlook_blocks(spec, goal),
                         .others_at = others_at(spec)};
    if (!input_stage_open(&outlook->stage, spec, 0, 0, error) ||
        !(outlook->uses = allocate(spec->input_count, sizeof(InputUse), error)) ||
        !(outlook->targets = allocate(goal->target_count, sizeof(TargetRule), error)))
        return false;
    make_rules(outlook);
    const OutlookPlan *plan = &outlook->plan;
    size_t bytes = precision_bytes(spec->recipe.precision);
    Layer *layer = &outlook->rules.mixers;
    OutlookWork *work = &outlook->work;
    *work = (OutlookWork){&outlook->rules, step_kernel(cpu_kernel(), spec->recipe.precision),
                          .origin = &outlook->origin};
    char *weights = outlook->mixer_weights =
        allocate_vectors((1 + layer->inputs) * layer->stride, bytes, error);
    if (!weights ||
        !(work->path = allocate(goal_reach(goal), plan->known_count * sizeof(double), error)) ||
        !(work->scratch = allocate(outlook_scratch_size(plan), sizeof(double), error)) ||
        !(work->vector = allocate_vectors(outlook->blocks.features + layer->inputs, bytes, error)))
        return false;
    layer->bias = weights;
    layer->input_weights = weights + layer->stride * bytes;
    draw_mixers(spec, layer, weights, weights + layer->stride * bytes, work->scratch);
    return true;
}

void outlook_close(Outlook *outlook)
{
    input_stage_close(&outlook->stage);
    free(outlook->uses);
    free(outlook->targets);
    free(outlook->mixer_weights);
    free(outlook->work.path);
    free(outlook->work.scratch);
    free(outlook->work.vector);
    *outlook = (Outlook){0};
}

void outlook_step(Outlook *outlook, double *state, const double *values, double local_time)
{
    InputState *inputs = (InputState *)state;
    if (inputs->time == 0) /* starting sets it to NaN, and here it has no other use */
        input_state_start(outlook->spec, inputs);
    work_step(&outlook->work, state + outlook->others_at,
              input_stage_hold(&outlook->stage, inputs, values), values, local_time);
}

void outlook_set_ahead(Outlook *outlook, const double *state, size_t ahead, const double *values)
{
    work_set_ahead(&outlook->work, state + outlook->others_at, ahead, values);
}

void outlook_begin(Outlook *outlook, const double *state, size_t target, const void *features)
{
    work_begin(&outlook->work, state + outlook->others_at, target, features);
}

const void *outlook_features(Outlook *outlook, const Band *band, size_t horizon_index)
{
    work_features(&outlook->work, outlook->goal->horizons[horizon_index], band->furthest);
    return outlook->work.vector;
}

double outlook_predict(Outlook *outlook, const Readout *readout, size_t target,
                       size_t horizon_index)
{
    size_t band = band_of(&outlook->bands, horizon_index);
    double units;
    readout_weigh(&readout->bands[target * outlook->bands.count + band],
                  outlook_features(outlook, &outlook->bands.at[band], horizon_index), &units);
    return goal_limit(&readout->goal, target, outlook_from_units(outlook, target, units));
}

double outlook_to_units(const Outlook *outlook, size_t target, double value)
{
    return target_miss(&outlook->goal->targets[target], value, outlook->origin.anchor) /
           outlook->origin.unit;
}

double outlook_from_units(const Outlook *outlook, size_t target, double units)
{
    return work_from_units(&outlook->work, target, units);
}
